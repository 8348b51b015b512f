package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// HTMLText returns the words that a page or a piece of HTML shows. Scripts,
// styles and hidden elements are left out. Headings, list items and quotations
// begin with their Markdown marks.
func HTMLText(markup string) string {
	var page htmlPage
	// Reading stops only just past the limit of text, and the caller sees that by the length.
	_ = page.read(strings.NewReader(markup))
	return page.String()
}

// IsHTML reports whether a file that begins with head is a web page.
func IsHTML(head []byte) bool {
	head = bytes.TrimLeft(head[:min(len(head), 16<<10)], "\ufeff \t\r\n")
	if !bytes.HasPrefix(head, []byte("<")) {
		return false
	}
	for tokens := html.NewTokenizer(bytes.NewReader(head)); ; {
		switch kind := tokens.Next(); {
		case kind == html.DoctypeToken:
			return bytes.HasPrefix(bytes.ToLower(tokens.Text()), []byte("html"))
		case kind == html.StartTagToken:
			name, _ := tokens.TagName()
			return atom.Lookup(name) == atom.Html || atom.Lookup(name) == atom.Head || atom.Lookup(name) == atom.Body
		case kind != html.CommentToken && (kind != html.TextToken || len(bytes.TrimSpace(tokens.Text())) > 0):
			return false
		}
	}
}

func readHTML(ctx context.Context, data []byte) (Document, error) {
	var page htmlPage
	err := page.read(cancellableReader{ctx, decodeHTML(data)})
	return Document{Title: page.title.String(), Text: page.String()}, err
}

// decodeHTML returns a page as UTF-8. The library judges by the first
// kilobyte alone, so it is asked only about pages that are not UTF-8.
func decodeHTML(data []byte) io.Reader {
	if utf8.Valid(data) {
		return bytes.NewReader(data)
	}
	encoding, _, _ := charset.DetermineEncoding(data, "")
	return encoding.NewDecoder().Reader(bytes.NewReader(data))
}

// An htmlPage gathers text from a stream of tags. It builds no tree, so its
// time and memory do not depend on how the elements nest.
type htmlPage struct {
	writer
	title   writer
	inTitle bool
	inPre   bool
	inCell  bool // A table's cell has just begun, and its first block stays on the row's line.
	// hidden names the element whose content is being left out, and depth counts the open elements of that name.
	hidden string
	depth  int
}

func (p *htmlPage) read(r io.Reader) error {
	tokens := html.NewTokenizer(r)
	for !p.full() {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			if errors.Is(tokens.Err(), io.EOF) {
				return nil
			}
			return tokens.Err()
		case html.TextToken:
			if p.depth == 0 {
				p.text(string(tokens.Text()))
			}
		case html.StartTagToken:
			p.open(tokens.Token())
		case html.EndTagToken:
			p.close(tokens.Token())
		case html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // In XHTML, <title/> and <script/> are complete.
			tag := tokens.Token()
			p.open(tag)
			p.close(tag)
		case html.CommentToken, html.DoctypeToken:
		}
	}
	return errTooMuchText
}

func (p *htmlPage) text(text string) {
	switch {
	case p.inTitle:
		p.title.words(text)
	case p.inPre:
		p.lines(text)
	default:
		p.words(text)
		p.inCell = p.inCell && strings.TrimSpace(text) == ""
	}
}

func (p *htmlPage) open(tag html.Token) {
	if p.depth == 0 && isHidden(tag) {
		p.hidden = tag.Data
	} else if p.depth == 0 {
		p.layOut(tag.DataAtom, true)
		return
	}
	if tag.Data == p.hidden {
		p.depth++
	}
}

func (p *htmlPage) close(tag html.Token) {
	if p.depth == 0 {
		p.layOut(tag.DataAtom, false)
	} else if tag.Data == p.hidden {
		p.depth--
	}
}

// layOut handles the start or the end of an element that is shown.
func (p *htmlPage) layOut(element atom.Atom, start bool) {
	switch element { // All other elements run on in their line.
	case atom.Title:
		p.inTitle = start
	case atom.Br:
		if start {
			p.newline()
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		p.separate(paragraphBreak)
		if p.marker = ""; start {
			p.heading(int(element.String()[1] - '0'))
		}
	case atom.Li:
		p.separate(lineBreak)
		if p.marker = ""; start {
			p.marker = "- "
		}
	case atom.Td, atom.Th:
		if p.inCell = start; start {
			p.cell()
		}
	case atom.Blockquote:
		p.separate(paragraphBreak)
		if start {
			p.quotes++
		} else {
			p.quotes = max(0, p.quotes-1)
		}
	case atom.Pre:
		p.separate(paragraphBreak)
		p.inPre = start
	case atom.P:
		if !p.inCell {
			p.separate(paragraphBreak)
		}
	case atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Hr, atom.Section, atom.Article, atom.Figure, atom.Body:
		p.separate(paragraphBreak)
	case atom.Div, atom.Tr, atom.Dt, atom.Dd, atom.Header, atom.Footer, atom.Nav, atom.Aside, atom.Main, atom.Form,
		atom.Address, atom.Caption, atom.Figcaption, atom.Details, atom.Summary, atom.Option, atom.Center:
		p.separate(lineBreak)
	case atom.Button, atom.Label, atom.Img:
		p.words(" ")
	}
}

// isHidden reports whether a reader of the page would not see the element's content.
func isHidden(tag html.Token) bool {
	switch tag.DataAtom { // All other elements are shown.
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Iframe, atom.Noframes, atom.Noembed:
		return true
	case atom.Div, atom.Span, atom.Table: // These always have an end tag, so it is known where the hidden part stops.
		for _, a := range tag.Attr {
			if a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none") {
				return true
			}
		}
	}
	return false
}
