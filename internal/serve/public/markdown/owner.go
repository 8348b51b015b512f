package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// This file renders text for its owner, who must see all that an assistant would
// read. Comments and link definitions are shown, and line breaks are kept.
//
// Code is wrapped in an element whose data-code names its language, and a formula
// in one whose data-math holds its TeX, for the page's script to finish.

func ownerEngine(options ...goldmark.Option) goldmark.Markdown {
	return goldmark.New(append(options,
		goldmark.WithExtensions(tables, extension.Strikethrough, extension.Linkify, extension.TaskList),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(mathBlockParser{}, 0)),
			parser.WithInlineParsers(util.Prioritized(mathParser{}, 0), util.Prioritized(timesParser{}, 0))),
		goldmark.WithRendererOptions(htmlrenderer.WithHardWraps(), renderer.WithNodeRenderers(
			util.Prioritized(inert{showComments: true}, 0), util.Prioritized(forOwner{}, 0))),
	)...)
}

var (
	answerEngine = sync.OnceValue(func() goldmark.Markdown { return ownerEngine() })
	noteEngine   = sync.OnceValue(func() goldmark.Markdown {
		return ownerEngine(goldmark.WithExtensions(extension.Footnote), goldmark.WithParserOptions(
			parser.WithAutoHeadingID(), parser.WithInlineParsers(util.Prioritized(noteParser{}, 0))))
	})
)

// Answer renders an assistant's message.
func Answer(content string) string {
	body, _, err := convert(answerEngine(), content, nil)
	if err != nil {
		return Verbatim(content)
	}
	return labelled.Replace(body)
}

// Note renders a note, given without its front matter, as Obsidian would. It also
// returns the text of the top heading that opens it, if one does.
func Note(content string, resolve Resolver) (body, opening string) {
	body, opening, err := convert(noteEngine(), content, resolve)
	if err != nil {
		return Verbatim(content), ""
	}
	return withCallouts(labelled.Replace(body)), opening
}

// Stored angle brackets are escaped by the time this runs, so these are the renderer's own.
var labelled = strings.NewReplacer("<input ", `<input aria-label="Done" `, "<table>", `<table tabindex="0">`)

var fence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?ms)^```([\\w+#.-]*)[ \t]*\r?\n(.*?)^```[ \t]*\r?$")
})

// Typed renders what a person typed. Fenced code is set apart, and nothing else is markup.
func Typed(content string) string {
	if !strings.Contains(content, "```") || len(content) > maxMarkdown {
		return Verbatim(content)
	}
	var body strings.Builder
	end := 0
	for _, at := range fence().FindAllStringSubmatchIndex(content, -1) {
		body.WriteString(Verbatim(strings.Trim(content[end:at[0]], "\r\n")))
		body.WriteString(codeBlock(content[at[2]:at[3]], content[at[4]:at[5]]))
		end = at[1]
	}
	return body.String() + Verbatim(strings.Trim(content[end:], "\r\n"))
}

func codeBlock(language, code string) string {
	return `<div class="code" data-code="` + html.EscapeString(language) + `"><pre tabindex="0"><code>` +
		html.EscapeString(code) + "</code></pre></div>\n"
}

// forOwner renders the nodes that differ from a published page's.
type forOwner struct{}

func (forOwner) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindRendered, replacedBy(func(n *rendered, _ []byte) string { return n.html }))
	r.Register(kindMathBlock, replacedBy((*mathBlock).render))
	r.Register(ast.KindCodeBlock, replacedBy(func(n *ast.CodeBlock, source []byte) string {
		return codeBlock("", string(n.Lines().Value(source)))
	}))
	r.Register(ast.KindFencedCodeBlock, replacedBy(func(n *ast.FencedCodeBlock, source []byte) string {
		var info []byte
		if n.Info != nil {
			info = n.Info.Value(source)
		}
		return codeBlock(string(info), string(n.Lines().Value(source)))
	}))
	r.Register(ast.KindLinkReferenceDefinition, replacedBy(func(n *ast.LinkReferenceDefinition, _ []byte) string {
		definition := "[" + string(n.Label) + "]: " + string(n.Destination) + " " + string(n.Title)
		return `<p class="definition">` + html.EscapeString(strings.TrimSpace(definition)) + "</p>\n"
	}))
}

// rendered is an inline node whose HTML its parser has made.
type rendered struct {
	ast.BaseInline
	html string
}

var kindRendered = ast.NewNodeKind("Rendered")

func (*rendered) Kind() ast.NodeKind { return kindRendered }

func (n *rendered) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// Marked returns rendered HTML with the matches that find gives for each stretch
// of its text in <mark>. Formulas are left alone.
func Marked(body string, find func(text string) [][2]int) string {
	var out strings.Builder
	for tag := ""; body != ""; {
		escaped, rest, more := strings.Cut(body, "<")
		text, end := html.UnescapeString(escaped), 0
		if strings.TrimSpace(text) != "" && !strings.Contains(tag, " data-math=") {
			for _, match := range find(text) {
				out.WriteString(html.EscapeString(text[end:match[0]]))
				out.WriteString("<mark>" + html.EscapeString(text[match[0]:match[1]]) + "</mark>")
				end = match[1]
			}
		}
		out.WriteString(html.EscapeString(text[end:]))
		if tag, body, _ = strings.Cut(rest, ">"); more {
			out.WriteString("<" + tag + ">")
		}
	}
	return out.String()
}
