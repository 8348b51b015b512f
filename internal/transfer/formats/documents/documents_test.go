package documents_test

import (
	"archive/zip"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/test/documents"
)

var lease = string(documents.DOCX(documents.Paragraph("Rent is 900.")))

func TestDocumentsAreKnownByContent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Papers")
	Write(t, dir, "a lease.bin", lease)
	Write(t, dir, "book", string(documents.EPUB("A Year", []string{"<h1>One</h1>It began."})))
	Write(t, dir, "clip.htm", "<p>Only a <b>piece</b>")
	Write(t, dir, "note.md", "<html>is a tag")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	Write(t, dir, "page", Recode(t, utf16, "<html><title>Menu</title>café"))
	Write(t, dir, "sheet.xlsx", string(documents.Zip("[Content_Types].xml", "", "xl/workbook.xml", "")))
	got := MustRead(t, dir)
	got.WantDocuments(t, "a lease: Rent is 900.",
		"A Year: # One\n\nIt began.", "clip: Only a piece", "note: <html>is a tag", "Menu: café")
	if path := got.Documents[0].Path; path != "notes/Papers/a lease.bin" {
		t.Errorf("got path %q", path)
	}
}

func TestTheRestGoesInBesideABadDocument(t *testing.T) {
	broken, picture := string(documents.DOCX("<w:p <")), string(documents.DOCX("<w:drawing/>"))
	got := ReadText(t, ZipOf(t, zip.Deflate, "a.docx", broken, "b.docx", picture, "c.docx", lease))
	got.WantDocuments(t, "c: Rent is 900.")
	got.WantDamage(t, "is a damaged DOCX file")
	if report := Encode(t, got.Report); !strings.Contains(report, "has no text to search") {
		t.Errorf("the report does not say that a file has no text: %s", report)
	}
}

func TestAChatExportInHTMLIsNoDocument(t *testing.T) {
	page := Write(t, t.TempDir(), "messages.html", "<!DOCTYPE html><title>Exported Data</title><div>Ada: hello</div>")
	Refused(t, page, "choose JSON")
}
