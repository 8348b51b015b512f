package markdown

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"mycelium/internal/note"
)

// Resolver returns the address of the note that a link's target means. If there is
// no such note, it may return an address at which to write it.
type Resolver func(target string) (address string, exists bool)

var resolverKey = parser.NewContextKey()

// address returns where a link leads, down to its heading.
func (resolve Resolver) address(link note.Link) (address string, exists bool) {
	if exists = true; link.Target != "" {
		address, exists = resolve(link.Target)
	}
	if exists && link.Heading != "" {
		address += "#" + string(anchors{}.Generate([]byte(link.Heading), ast.KindHeading))
	}
	return address, exists
}

// Wikilink renders what stands between "[[" and "]]".
func Wikilink(inner string, resolve Resolver) string {
	link := note.ParseWikilink(inner)
	label := html.EscapeString(cmp.Or(link.Label, strings.Trim(link.Target+" › "+link.Heading, " ›"), "[["+inner+"]]"))
	switch address, exists := resolve.address(link); {
	case address == "":
		return `<span class="missing">` + label + "</span>"
	case !exists:
		return `<a class="missing" title="Not written yet" href="` + html.EscapeString(address) + `">` + label + "</a>"
	default:
		return `<a href="` + html.EscapeString(address) + `">` + label + "</a>"
	}
}

// pointLinks makes Markdown's own links to other notes lead to their pages.
func pointLinks(document ast.Node, resolve Resolver) {
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // which returns no error
		if a, ok := n.(*ast.Link); ok && entering {
			if link, local := note.ParseMarkdownLink(string(a.Destination)); local && link.Target != "" {
				address, _ := resolve.address(link)
				a.Destination = []byte(address)
			}
		}
		return ast.WalkContinue, nil
	})
}

// noteParser reads [[wikilinks]], ![[embeds]], which it shows as links, and ==highlights==.
type noteParser struct{}

func (noteParser) Trigger() []byte { return []byte{'[', '!', '='} }

func (noteParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	line = line[:min(len(line), maxSpan)]
	for _, marks := range [][2]string{{"[[", "]]"}, {"![[", "]]"}, {"==", "=="}} {
		rest, opens := bytes.CutPrefix(line, []byte(marks[0]))
		if !opens || pc.IsInLinkLabel() {
			continue
		}
		inner, _, closes := bytes.Cut(rest, []byte(marks[1]))
		plain := len(bytes.TrimSpace(inner)) == len(inner) && !bytes.ContainsAny(inner, "`*=")
		if !closes || len(inner) == 0 || bytes.ContainsRune(inner, '[') || marks[0] == "==" && !plain {
			return nil
		}
		block.Advance(len(marks[0]) + len(inner) + len(marks[1]))
		if marks[0] == "==" {
			return &rendered{html: `<span class="highlight">` + html.EscapeString(string(inner)) + "</span>"}
		}
		return &rendered{html: Wikilink(string(inner), pc.Get(resolverKey).(Resolver))}
	}
	return nil
}

var calloutStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<blockquote>\n<p>\[!([A-Za-z][\w-]*)\][+-]?[ \t]*(.*?)(<br>\n|</p>)`)
})

// withCallouts gives a title and a kind to each quotation that opens with [!kind].
func withCallouts(body string) string {
	if !strings.Contains(body, "<p>[!") {
		return body
	}
	return calloutStart().ReplaceAllStringFunc(body, func(start string) string {
		parts := calloutStart().FindStringSubmatch(start)
		kind := strings.ToLower(parts[1])
		title := cmp.Or(parts[2], strings.ToUpper(kind[:1])+kind[1:])
		start = `<blockquote class="callout" data-callout="` + kind + `">` + "\n" + `<p class="title">` + title + "</p>"
		if parts[3] != "</p>" {
			start += "\n<p>"
		}
		return start
	})
}
