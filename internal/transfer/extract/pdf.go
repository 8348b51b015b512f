package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"mycelium/internal/memory"
)

// IsPDF reports whether a file that begins with head is a PDF.
func IsPDF(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("%PDF-"))
}

// readPDF stops the engine when ctx ends, or when one step takes longer than stepTime.
func readPDF(ctx context.Context, data []byte, stepTime time.Duration) (Document, error) {
	engine, err := startEngine(ctx)
	if err != nil {
		return Document{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stalled := time.AfterFunc(stepTime, cancel)
	defer stalled.Stop()
	spare := context.AfterFunc(ctx, func() { _ = engine.Kill() }) // The interrupted call reports the failure.

	file := bytes.NewReader(data)
	defer file.Reset(nil) // The library keeps its hold on the reader of an engine that was killed.
	d, err := readPages(engine, file, func() { stalled.Reset(stepTime) })
	if !spare() {
		return Document{}, errTooSlow
	}
	_ = engine.Close() // The engine only read, and its memory is dropped either way.
	return d, err
}

// readPages calls progress before each page.
func readPages(engine pdfium.Pdfium, file *bytes.Reader, progress func()) (Document, error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{FileReader: file, FileReaderSize: file.Size()})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return Document{}, memory.Errorf(memory.Unsupported, "is locked with a password; save a copy without one")
	} else if err != nil {
		return Document{}, err
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return Document{}, err
	}
	if count.PageCount > MaxPages {
		return Document{}, tooLarge(fmt.Sprintf("%d pages", MaxPages))
	}
	var d Document
	var all writer
	var lastFailure error
	for i := range count.PageCount {
		progress()
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}
		text, err := pageText(engine, page)
		notes, notesErr := pageNotes(engine, page)
		lastFailure = cmp.Or(err, notesErr, lastFailure) // One broken page does not cost the others.
		if text == "" {
			d.PagesWithoutText++
		}
		if text += "\n" + notes; strings.TrimSpace(text) == "" {
			continue
		}
		all.heading(2)
		all.words("Page " + strconv.Itoa(i+1))
		all.separate(paragraphBreak)
		if all.lines(text); all.full() {
			return Document{}, errTooMuchText
		}
	}
	if d.Text = all.String(); d.Text == "" {
		return d, lastFailure
	}
	return d, nil
}

func pageText(engine pdfium.Pdfium, page requests.Page) (string, error) {
	loaded, err := engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	var text string
	if count.Count > 0 {
		got, err := engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: count.Count})
		if err != nil {
			return "", err
		}
		// PDFium puts U+FFFE where a word was hyphenated at the end of a line.
		text = strings.TrimSpace(strings.ReplaceAll(got.Text, "\ufffe", ""))
	}
	_, err = engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return text, err
}
