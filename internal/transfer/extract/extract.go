// Package extract reads the words of PDF, DOCX, HTML and EPUB files.
//
// The result is plain text with Markdown headings: the document's own, or one
// for each page of a PDF. Nothing of a document is ever written to disk.
package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// A Kind is a type of document. The empty Kind is any other file.
type Kind string

// The kinds that Read understands.
const (
	PDF  Kind = "pdf"
	DOCX Kind = "docx"
	HTML Kind = "html"
	EPUB Kind = "epub"
)

// A document past one of these limits is refused whole. So is one with more than [memory.MaxText] of text.
const (
	MaxFile     = memory.MaxAttachment // Bytes in the file.
	MaxPages    = 10_000               // Pages in a PDF.
	MaxUnpacked = 128 << 20            // Bytes of markup in a DOCX or EPUB. Pictures are not unpacked.
	MaxTime     = 2 * time.Minute      // Time for the whole document.
	MaxPageTime = 10 * time.Second     // Time to open a PDF, and for each of its pages.
)

// A Document is what was read from a file.
type Document struct {
	Title string // The title that a web page or a book gives itself, if any.
	Text  string
	// PagesWithoutText counts the pages of a PDF that gave no words, such as scanned ones.
	PagesWithoutText int
}

// Gaps says what of the file gave no words, or is "". It completes a sentence as the errors below do.
func (d Document) Gaps() string {
	if d.PagesWithoutText == 0 {
		return ""
	}
	return fmt.Sprintf("has no text on %d of its pages, which may be scans or pictures", d.PagesWithoutText)
}

// The errors of this package complete a sentence that begins with the file's name.
var (
	// ErrNoText is the error for a sound document that has no words.
	ErrNoText = memory.Errorf(memory.Unsupported,
		"has no text to search; if it is a scan, run it through text recognition (OCR) first")

	errTooMuchText = tooLarge(memory.Size(memory.MaxText) + " of text")
	errTooSlow     = memory.Errorf(memory.TooLarge, "takes too long to read; save a new copy of it, or split it")
)

func tooLarge(limit string) error {
	return memory.Errorf(memory.TooLarge, "is over the limit of %s; split it", limit)
}

func damaged(kind Kind) error {
	return memory.Errorf(memory.Invalid, "is a damaged %s file; save a new copy of it", strings.ToUpper(string(kind)))
}

// KindOf tells what a whole file is by its content.
func KindOf(data []byte) Kind {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			return KindOfZip(archive)
		}
	case IsPDF(data):
		return PDF
	case IsHTML(data):
		return HTML
	}
	return ""
}

// Load reads a file into memory, as Read needs it. The size is the file's, or 0 if that is unknown.
func Load(r io.Reader, size int64) ([]byte, error) {
	if size <= MaxFile {
		data := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(r, MaxFile+1)); err != nil || data.Len() <= MaxFile {
			return data.Bytes(), err
		}
	}
	return nil, tooLarge(memory.Size(MaxFile) + " for a document")
}

// Read returns the words of a document. The error is ctx's, or else a
// [memory.Error] that says what is wrong with the file.
func Read(ctx context.Context, kind Kind, data []byte) (Document, error) {
	limited, cancel := context.WithTimeout(ctx, MaxTime)
	defer cancel()
	var d Document
	var err error
	switch kind {
	case PDF:
		d, err = readPDF(limited, data, MaxPageTime)
	case DOCX:
		d, err = readDOCX(limited, data)
	case HTML:
		d, err = readHTML(limited, data)
	case EPUB:
		d, err = readEPUB(limited, data)
	default:
		err = memory.Errorf(memory.Unsupported, "is not a PDF, DOCX, HTML or EPUB file")
	}
	_, explained := errors.AsType[*memory.Error](err)
	switch {
	case ctx.Err() != nil:
		return Document{}, ctx.Err()
	case err != nil && limited.Err() != nil:
		return Document{}, errTooSlow
	case explained:
		return Document{}, err
	case err != nil:
		return Document{}, damaged(kind)
	case len(d.Text) > memory.MaxText:
		return Document{}, errTooMuchText
	case d.Text == "":
		return Document{}, ErrNoText
	}
	return d, nil
}

// A cancellableReader fails once its context ends.
type cancellableReader struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellableReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
