package extract

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"mycelium/test/documents"
)

func TestPDF(t *testing.T) {
	if testing.Short() {
		t.Skip("compiling the PDF engine takes seconds")
	}
	folder := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, folder)
	}
	t.Run("a page that never ends is given up", func(t *testing.T) {
		if _, err := readPDF(t.Context(), endlessPDF(), 100*time.Millisecond); !errors.Is(err, errTooSlow) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("pages are numbered", func(t *testing.T) {
		wantDocument(t, documents.PDF("The boiler was ser-\nviced in May.\nIt works.", "", "Signed"), Document{
			Text:             "## Page 1\n\nThe boiler was serviced in May.\nIt works.\n\n## Page 3\n\nSigned",
			PagesWithoutText: 1,
		})
	})
	t.Run("comments and filled fields are read", func(t *testing.T) {
		wantDocument(t, documents.PDFOf("<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
			"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Annots[<</Subtype/Text/Contents(Ask Bo)>>"+
				"<</Subtype/Widget/T(Name)/V(Ada)>><</Subtype/Widget/T(Box)/V/Off>><</Subtype/Link/Contents(x)>>]>>",
		), Document{Text: "## Page 1\n\nComment: Ask Bo\nName: Ada", PagesWithoutText: 1})
	})
	t.Run("refusals say why", func(t *testing.T) {
		wantRefusal(t, documents.PDF("", ""), "if it is a scan")
		wantRefusal(t, []byte("%PDF-1.7\nand nothing more"), "is a damaged PDF file")
		wantRefusal(t, documents.PDF(make([]string, MaxPages+1)...), "10000 pages")
		lock := fmt.Sprintf("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%[1]s)>>/Root", strings.Repeat("k", 32))
		wantRefusal(t, bytes.Replace(documents.PDF("Secret"), []byte("/Root"), []byte(lock), 1), "password")
	})
}

// endlessPDF has one page, which draws a form that draws the next one ten times, and so on.
func endlessPDF() []byte {
	const uses = "/Resources<</XObject<</X %d 0 R>>>>"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R"+uses+">>", 5),
	}
	for range 12 {
		entries := fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]"+uses, len(objects)+2)
		objects = append(objects, documents.Stream(entries, strings.Repeat("/X Do ", 10)))
	}
	return documents.PDFOf(objects...)
}
