// Package documents writes small PDF, DOCX and EPUB files for tests.
package documents

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
)

// PDF returns a file with one page for each text. An empty text gives a page with only a drawing, like a scan.
func PDF(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids strings.Builder
	for _, text := range pages {
		content := "10 10 100 100 re f"
		if text != "" {
			content = "BT /F 12 Tf 14 TL 72 720 Td (" + strings.ReplaceAll(text, "\n", ") Tj T* (") + ") Tj ET"
		}
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf(
			"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>",
			len(objects)+2), Stream("", content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids.String())
	return PDFOf(objects...)
}

// Stream returns a PDF stream object with further entries in its dictionary.
func Stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// PDFOf returns a file of objects, which are numbered from 1. The first is the catalog.
func PDFOf(objects ...string) []byte {
	file := []byte("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n",
		table, len(objects)+1, len(file))
}

// Zip returns an archive of names, each followed by its content.
func Zip(files ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		// Writing to memory cannot fail.
		file, _ := archive.Create(files[i])
		_, _ = io.WriteString(file, files[i+1])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Paragraph returns the DOCX markup of a plain paragraph.
func Paragraph(text string) string { return "<w:p><w:r><w:t>" + text + "</w:t></w:r></w:p>" }

// DOCX returns a file with the given markup as its body, and further files as for Zip.
func DOCX(body string, files ...string) []byte {
	return Zip(append([]string{
		"[Content_Types].xml", "<Types/>",
		"word/document.xml", `<?xml version="1.0" encoding="UTF-8"?><w:document ` +
			`xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>` + body +
			"</w:body></w:document>",
	}, files...)...)
}

// EPUB returns a book of chapters in HTML. They are stored in the reverse of their reading order.
func EPUB(title string, chapters []string, files ...string) []byte {
	var items, spine string
	for i, chapter := range chapters {
		items = fmt.Sprintf(`<item id="c%d" href="part%%20%d.xhtml" media-type="application/xhtml+xml"/>`, i, i) + items
		spine += fmt.Sprintf(`<itemref idref="c%d"/>`, i)
		files = append([]string{
			fmt.Sprintf("book/part %d.xhtml", i), "<html><head><title/></head><body>" + chapter + "</body></html>",
		}, files...)
	}
	return Zip(append([]string{
		"mimetype", "application/epub+zip",
		"META-INF/container.xml", `<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>`,
		"book/all.opf", `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>` + title +
			"</dc:title></metadata><manifest>" + items + "</manifest><spine>" + spine + "</spine></package>",
	}, files...)...)
}
