package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"mycelium/internal/memory"
	"mycelium/test/documents"
)

func read(t *testing.T, data []byte) (Document, error) {
	t.Helper()
	return Read(t.Context(), KindOf(data), data)
}

func wantDocument(t *testing.T, data []byte, want Document) {
	t.Helper()
	if got, err := read(t, data); err != nil || got != want {
		t.Errorf("got %#v, %v\nwant %#v", got, err, want)
	}
}

func wantRefusal(t *testing.T, data []byte, reason string) {
	t.Helper()
	if _, err := read(t, data); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got error %v, want %q", err, reason)
	}
}

func TestHTMLText(t *testing.T) {
	for markup, want := range map[string]string{
		"<p>Fish &amp; <b>chi</b>ps,\n  twice</p><p>a<br>b<br/><br>c":        "Fish & chips, twice\n\na\nb\n\nc",
		"<style>p{}</style><script>a<b</script><svg><svg></svg>x</svg>shown": "shown",
		"<h2></h2>plain<h2>Plan</h2><ul><li>one<li>two</ul>":                 "plain\n\n## Plan\n\n- one\n- two",
		"<table><tr><th>a<th>b<tr><td>1<td>2</table>":                        "a | b\n1 | 2",
		"yes<blockquote>you said<br>this</blockquote>no":                     "yes\n\n> you said\n> this\n\nno",
		"<pre>if a:\n    b</pre>":                                            "if a:\n    b",

		`<div style="display: none"><div>a</div>b</div>of&shy;` + "\ufb01ce&nbsp;day": "office day",
		"\u2f47\u672c \ufee3\ufeae":            "日本 مر",
		strings.Repeat("<div>", 5000) + "deep": "deep",
	} {
		if got := HTMLText(markup); got != want {
			t.Errorf("HTMLText(%.80q) = %q, want %q", markup, got, want)
		}
	}
}

func TestWebPagesInEachEncoding(t *testing.T) {
	want := Document{Title: "Menu", Text: "café"}
	padding := "<!-- saved" + strings.Repeat(" ", 2000) + "-->\n"
	wantDocument(t, []byte(padding+"<html><title> Menu </title>café"), want)
	wantDocument(t, []byte("\ufeff<!DOCTYPE HTML><title>Menu</title>café"), want)
	wantDocument(t, []byte("<html><meta charset=iso-8859-1><title>Menu</title>caf\xe9"), want)
	wantRefusal(t, []byte("<html><script>draw()</script>"), "has no text")
	for _, other := range []string{`<?xml version="1.0"?><HealthData>`, "Notes on <html>", "<div>A README</div>"} {
		if kind := KindOf([]byte(other)); kind != "" {
			t.Errorf("%q is taken for %s", other, kind)
		}
	}
}

var wordBody = `<w:p><w:pPr><w:pStyle w:val="berschrift2"/></w:pPr><w:r><w:t>Lease</w:t></w:r></w:p>` +
	`<w:p><w:r><w:t xml:space="preserve">Rent is </w:t></w:r><w:del><w:r><w:delText>800</w:delText></w:r></w:del>` +
	`<w:ins><w:r><w:t>9</w:t></w:r><w:r><w:t>00</w:t><w:instrText>PAGE</w:instrText></w:r></w:ins></w:p>` +
	`<w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>No</w:t><w:tab/><w:t>pets</w:t></w:r></w:p>` +
	`<mc:Choice>` + documents.Paragraph("Box") + `</mc:Choice><mc:Fallback>` + documents.Paragraph("Box") +
	`</mc:Fallback><w:tbl><w:tr><w:tc>` + documents.Paragraph("Keys") + `</w:tc><w:tc>` + documents.Paragraph("2") +
	`</w:tc></w:tr></w:tbl>`

func TestDOCX(t *testing.T) {
	wantDocument(t, documents.DOCX(wordBody,
		"word/styles.xml",
		`<w:styles><w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style></w:styles>`,
		"word/footnotes.xml", documents.Paragraph("Due monthly."),
		"word/header1.xml", documents.Paragraph("Flat 4"), "word/header2.xml", documents.Paragraph("Flat 4"),
	), Document{Text: "## Lease\n\nRent is 900\n\n- No pets\n\nBox\n\nKeys | 2\n\n" +
		"## Footnotes\n\nDue monthly.\n\n## Page header\n\nFlat 4"})
	wantRefusal(t, documents.DOCX("<w:p><w:drawing/></w:p>"), "has no text")
	wantRefusal(t, documents.DOCX("<w:p <"), "is a damaged DOCX file")
	if kind := KindOf(documents.Zip("[Content_Types].xml", "", "xl/workbook.xml", "")); kind != "" {
		t.Errorf("a spreadsheet is taken for %s", kind)
	}
}

func TestEPUB(t *testing.T) {
	chapters := []string{"<h1>One</h1><p>It began.</p>", "<h1>Two</h1><p>It ended.</p>"}
	encrypted := func(name string) []byte {
		return documents.EPUB("A Year", chapters, "META-INF/encryption.xml", `<encryption><EncryptedData><CipherData>`+
			`<CipherReference URI="`+name+`"/></CipherData></EncryptedData></encryption>`)
	}
	want := Document{Title: "A Year", Text: "# One\n\nIt began.\n\n# Two\n\nIt ended."}
	wantDocument(t, documents.EPUB("A Year", chapters), want)
	wantDocument(t, encrypted("book/font.otf"), want)
	wantRefusal(t, encrypted("book/part%201.xhtml"), "DRM")
}

func TestLimits(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	for _, name := range []string{"[Content_Types].xml", "word/document.xml"} {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: MaxUnpacked + 1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, bomb.Bytes(), "128 MiB when unpacked")
	if !testing.Short() {
		wantRefusal(t, []byte("<html>"+strings.Repeat("a", memory.MaxText+1)), "8 MiB of text")
	}
	if _, err := Load(nil, MaxFile+1); memory.CodeOf(err) != memory.TooLarge {
		t.Errorf("a file past the limit gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, DOCX, documents.DOCX(wordBody)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

func FuzzMarkup(f *testing.F) {
	f.Add(wordBody)
	f.Add("<html><title>a</title><h1>b<pre>\n c</blockquote><td>&#0;")
	f.Fuzz(func(t *testing.T, markup string) {
		for kind, data := range map[Kind][]byte{
			HTML: []byte(markup),
			DOCX: documents.DOCX(markup, "word/styles.xml", "<styles>"+markup+"</styles>"),
			EPUB: documents.EPUB(markup, []string{markup}),
		} {
			d, err := Read(t.Context(), kind, data)
			if memory.CodeOf(err) == memory.Internal || !utf8.ValidString(d.Text) || strings.Contains(d.Text, "\x00") {
				t.Errorf("%s gives %q, %v", kind, d.Text, err)
			}
		}
	})
}
