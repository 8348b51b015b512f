package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// inert renders the parts of Markdown that could run or load something. Raw HTML
// is shown as text, where goldmark would drop it and the words inside, and an
// image that is not embedded becomes a link.
type inert struct{ showComments bool }

func (i inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHTMLBlock, replacedBy(i.htmlBlock))
	r.Register(ast.KindRawHTML, replacedBy(i.inlineHTML))
	r.Register(ast.KindImage, replacedBy(image))
}

// replacedBy adapts a function that renders a node and all its children.
func replacedBy[N ast.Node](render func(N, []byte) string) renderer.NodeRendererFunc {
	return func(w util.BufWriter, source []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if entering {
			_, err = w.WriteString(render(node.(N), source))
		}
		return ast.WalkSkipChildren, err
	}
}

var (
	comment       = regexp.MustCompile(`(?s)<!--.*?(-->|\z)`)
	lineBreak     = regexp.MustCompile(`(?i)^<br ?/?>$`)
	embeddedImage = regexp.MustCompile(`(?i)^data:image/(png|jpeg|gif|webp|avif)[;,]`)
	webAddress    = regexp.MustCompile(`(?i)^https?://`)
)

// withoutComments drops HTML comments, which authors expect to stay unseen.
func withoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	return comment.ReplaceAllString(text, "")
}

func (i inert) htmlBlock(n *ast.HTMLBlock, source []byte) string {
	raw := string(n.Lines().Value(source))
	if n.HasClosure() {
		raw += string(n.ClosureLine.Value(source))
	}
	if !i.showComments {
		raw = withoutComments(raw)
	}
	if raw = strings.TrimSpace(raw); lineBreak.MatchString(raw) {
		return ""
	}
	return Verbatim(raw)
}

func (i inert) inlineHTML(n *ast.RawHTML, source []byte) string {
	raw := n.Segments.Value(source)
	if lineBreak.Match(raw) {
		return "<br>" // the only way to break a line in a table
	}
	if !i.showComments && bytes.HasPrefix(raw, []byte("<!--")) {
		return ""
	}
	return html.EscapeString(string(raw))
}

func image(n *ast.Image, source []byte) string {
	address := html.EscapeString(string(util.URLEscape(n.Destination, true)))
	label := html.EscapeString(plainText(n, source))
	switch {
	case embeddedImage.MatchString(address):
		return `<img src="` + address + `" alt="` + label + `">`
	case !webAddress.MatchString(address) || insideLink(n):
		return label
	case label == "":
		label = address
	}
	return `<a class="picture" href="` + address + `">` + label + "</a>"
}

func insideLink(n ast.Node) bool {
	for n != nil && n.Kind() != ast.KindLink {
		n = n.Parent()
	}
	return n != nil
}
