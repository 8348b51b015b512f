package public

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/public/markdown"
)

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	styleFile string

	// A browser hashes the style with its line ends made plain, whatever a
	// checkout has done to the file.
	style     = strings.ReplaceAll(styleFile, "\r\n", "\n")
	styleHash = func() string {
		sum := sha256.Sum256([]byte(style))
		return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
	}()
)

// render returns a document's page.
func render(d memory.Document) []byte {
	body, opening := markdown.HTML(d.Content)
	title := cmp.Or(d.Title, opening, d.Path)
	// A document that opens with its title keeps that heading, markup and all.
	if title != opening {
		body = heading(title) + body
	}
	footer := `<footer>Updated <time datetime="` + d.Updated.Format(time.DateOnly) + `">` +
		d.Updated.Format("2 January 2006") + "</time></footer>"
	return framed(title, body+footer)
}

// notice returns a page that says one thing.
func notice(title, text string) []byte {
	return framed(title, heading(title)+"<p>"+html.EscapeString(text)+"</p>")
}

func heading(title string) string { return "<h1>" + html.EscapeString(title) + "</h1>\n" }

// framed makes a page of a title, which is text, and a body, which is HTML.
func framed(title, body string) []byte {
	page := bytes.NewBuffer(make([]byte, 0, len(frame)+len(style)+2*len(title)+len(body)))
	_, _ = strings.NewReplacer("{{title}}", html.EscapeString(title), "{{style}}", style, "{{body}}",
		body).WriteString(page, frame) // a buffer never fails
	return page.Bytes()
}
