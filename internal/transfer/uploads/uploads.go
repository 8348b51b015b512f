// Package uploads makes uploaded documents searchable by their words.
package uploads

import (
	"bytes"
	"context"
	"errors"
	"io"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/extract"
)

// Examine stores the words of an upload, if it is a document. The result says
// where they are, or why a document gave none; neither is an error.
func Examine(ctx context.Context, v *vault.Vault, viewer memory.Viewer, id string) (memory.UploadText, error) {
	var result memory.UploadText
	var file documentBuffer
	err := v.Download(ctx, viewer, id, func(a memory.Attachment) io.Writer {
		file.size = int(a.Size)
		return &file
	})
	if err != nil && !errors.Is(err, errNoDocument) {
		return result, err
	}
	var d extract.Document
	if kind := extract.KindOf(file.data); kind != "" {
		d, err = extract.Read(ctx, kind, file.data)
		if ctx.Err() != nil || memory.CodeOf(err) == memory.Unavailable {
			return result, errors.Join(err, ctx.Err()) // The fault is not the file's, so it is read again later.
		} else if err != nil {
			result.Note = "The file is stored, but it " + err.Error() + "."
		} else if gaps := d.Gaps(); gaps != "" {
			result.Note = "The file " + gaps + "."
		}
	}
	err = v.Write(ctx, viewer, func(w *vault.Writer) (err error) {
		result.Path, err = w.SaveUploadText(id, d.Title, d.Text)
		return err
	})
	return result, err
}

var errNoDocument = errors.New("the file is not a document")

// A documentBuffer gathers a file, but refuses it at once if it opens as no
// document does. A large film or archive is thus never held in memory.
type documentBuffer struct {
	size int
	data []byte
}

func (b *documentBuffer) Write(part []byte) (int, error) {
	if b.data == nil {
		if !mayBeDocument(part) {
			return 0, errNoDocument
		}
		b.data = make([]byte, 0, b.size)
	}
	b.data = append(b.data, part...)
	return len(part), nil
}

func mayBeDocument(head []byte) bool {
	if !bytes.HasPrefix(head, []byte("PK")) {
		return extract.IsPDF(head) || extract.IsHTML(head)
	}
	for _, name := range []string{"[Content_Types].xml", "word/", "_rels/", "mimetype", "META-INF/", ".xhtml"} {
		if bytes.Contains(head, []byte(name)) {
			return true
		}
	}
	return false
}
