// Package markdown renders documents as HTML that runs nothing and loads nothing.
package markdown

import (
	"bytes"
	"errors"
	"html"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown can be built to cost far more than its size. A document past any of
// these limits is shown whole, as plain text.
const (
	maxMarkdown = 2 << 20 // bytes in
	maxHTML     = 16 << 20
	maxNesting  = 100
	parseTime   = 3 * time.Second
)

var errTooCostly = errors.New("too costly to render")

// tables aligns cells by attribute, since a strict Content Security Policy forbids styles.
var tables = extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))

// engine is built on first use, so that other commands do not pay for it.
var engine = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(
			tables, extension.Strikethrough, extension.Linkify, extension.TaskList, extension.Footnote),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
	)
})

// HTML renders a document without its front matter and comments, and returns the
// text of the top heading that opens it, if one does. Text that keeps its own
// line breaks has the class "verbatim", and a link to an image "picture".
func HTML(content string) (body, opening string) {
	content = withoutPrivateParts(content)
	body, opening, err := convert(engine(), content, nil)
	if err != nil {
		return Verbatim(withoutComments(content)), ""
	}
	return body, opening
}

// Verbatim shows a text as it is.
func Verbatim(text string) string {
	if text == "" {
		return ""
	}
	return `<p class="verbatim">` + html.EscapeString(text) + "</p>"
}

// convert renders content. Only an engine that reads wikilinks needs a resolver.
func convert(engine goldmark.Markdown, content string, resolve Resolver) (body, opening string, err error) {
	var out capped
	err = parsed(engine, content, resolve, func(document ast.Node, source []byte) error {
		if h, ok := document.FirstChild().(*ast.Heading); ok && h.Level == 1 {
			opening = plainText(h, source)
		}
		if resolve != nil {
			pointLinks(document, resolve)
		}
		return engine.Renderer().Render(&out, source, document)
	})
	return out.text.String(), opening, err
}

// parsed hands use the tree of a document, within the limits.
func parsed(engine goldmark.Markdown, content string, resolve Resolver,
	use func(document ast.Node, source []byte) error,
) (err error) {
	if len(content) > maxMarkdown {
		return errTooCostly
	}
	defer func() {
		if recover() != nil {
			err = errTooCostly
		}
	}()
	source := []byte(content)
	limits := &limited{Context: parser.NewContext(parser.WithIDs(anchors{})), deadline: time.Now().Add(parseTime)}
	limits.Set(resolverKey, resolve)
	return use(engine.Parser().Parse(text.NewReader(source), parser.WithContext(limits)), source)
}

// plainText returns what a node says, without its markup.
func plainText(node ast.Node, source []byte) string {
	var b bytes.Buffer
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // which returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Text:
			b.Write(util.UnescapePunctuations(n.Value(source)))
			if n.SoftLineBreak() {
				b.WriteByte(' ')
			}
		case *ast.AutoLink:
			b.Write(n.Label(source))
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimSpace(html.UnescapeString(b.String()))
}

// limited ends a parse that nests too deep or takes too long. The parser cannot
// be cancelled, but it asks its context for these at every block and bracket.
type limited struct {
	parser.Context
	deadline time.Time
}

func (l *limited) check() {
	if len(l.Context.OpenedBlocks()) > maxNesting || time.Now().After(l.deadline) {
		panic(errTooCostly)
	}
}

func (l *limited) OpenedBlocks() []parser.Block { l.check(); return l.Context.OpenedBlocks() }

func (l *limited) Get(key parser.ContextKey) any { l.check(); return l.Context.Get(key) }

func (l *limited) IsInLinkLabel() bool { l.check(); return l.Context.IsInLinkLabel() }

func (l *limited) RemoveDelimiter(d *parser.Delimiter) { l.check(); l.Context.RemoveDelimiter(d) }

// capped ends a rendering that outgrows maxHTML. An error would not, since the
// renderer looks for one only at its end.
type capped struct{ text strings.Builder }

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxHTML {
		panic(errTooCostly)
	}
	return c.text.Write(p)
}

// anchors names headings as GitHub does, in any script, and counts the repeats.
type anchors map[string]int

func (a anchors) Generate(heading []byte, _ ast.NodeKind) []byte {
	id := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, string(bytes.TrimSpace(heading)))
	if a[id]++; a[id] > 1 || id == "" {
		id += "-" + strconv.Itoa(a[id]-1)
	}
	return []byte(id)
}

func (a anchors) Put(id []byte) { a[string(id)]++ }
