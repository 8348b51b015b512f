package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"mycelium/internal/memory"
)

const (
	// partSize is how much of a file one transaction stores or reads, so that a
	// slow sender or receiver never holds a lock.
	partSize = 1 << 20
	// abandonedAfter is when the parts of an unfinished upload are cleared away.
	abandonedAfter = 24 * time.Hour
	uploadSource   = "upload"
)

// Upload stores a file. With asMessage it also captures a message that names
// the file and, if it is a short text, holds that text, so that search finds it.
// Nothing of the file shows until all of it is stored.
func (v *Vault) Upload(ctx context.Context, viewer memory.Viewer, filename, mediaType string, body io.Reader,
	asMessage bool,
) (a memory.Attachment, messageID string, err error) {
	if err := cmp.Or(memory.CheckName("filename", filename), memory.CheckName("type", mediaType)); err != nil {
		return a, "", err
	}
	a = memory.Attachment{ID: memory.NewID(), Filename: filename, Type: mediaType, Created: v.Now()}
	defer func() {
		if err != nil && a.Size > 0 {
			// If this fails too, a later upload clears the parts away.
			_ = v.Write(context.WithoutCancel(ctx), viewer, func(w *Writer) error {
				w.destroy(w.handles(memory.KindAttachment, "SELECT num FROM attachments WHERE id = ?", a.ID))
				return nil
			})
		}
	}()
	buffer := make([]byte, partSize)
	for last := false; !last; {
		var part []byte
		if part, last, err = readPart(body, buffer); err != nil {
			return a, "", fmt.Errorf("reading the upload: %w", err)
		}
		size := a.Size + int64(len(part))
		if size == 0 {
			return a, "", memory.Errorf(memory.Invalid,
				"the upload is empty; send the file's bytes as the request body")
		}
		if size > memory.MaxAttachment {
			return a, "", memory.Errorf(memory.TooLarge, "the upload is over the limit of %s; send a smaller file",
				memory.Size(memory.MaxAttachment))
		}
		err = v.Write(ctx, viewer, func(w *Writer) (err error) {
			h, err := w.addPart(&a, part)
			if err == nil && last {
				messageID, err = w.finishUpload(h, a, size, part, asMessage)
			}
			return err
		})
		if err != nil {
			return a, "", err
		}
		a.Size = size
	}
	return a, messageID, nil
}

// readPart fills buffer, and reports whether the body has ended. Unlike
// [io.ReadFull], it tells a body that ends from one that is cut off.
func readPart(body io.Reader, buffer []byte) (part []byte, last bool, err error) {
	n := 0
	for n < len(buffer) && err == nil {
		var more int
		more, err = body.Read(buffer[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return buffer[:n], true, nil
	}
	return buffer[:n], false, err
}

// addPart stores the bytes that follow the first a.Size.
func (w *Writer) addPart(a *memory.Attachment, part []byte) (Handle, error) {
	if a.Size == 0 {
		const abandoned = "SELECT num FROM attachments WHERE size IS NULL AND created < ?"
		w.destroy(w.handles(memory.KindAttachment, abandoned, w.Now.Add(-abandonedAfter)))
		w.exec("INSERT INTO attachments (id, filename, type, created) VALUES (?, ?, ?, ?)", a.ID, a.Filename,
			a.Type, a.Created)
	}
	h, ok := w.stored(memory.KindAttachment, a.ID)
	if !ok {
		return h, memory.Errorf(memory.Unavailable, "the upload took more than a day and was dropped; send it again")
	}
	w.checkPlace(h)
	_, err := (&partWriter{w, h, a.Size}).Write(part)
	return h, err
}

func (w *Writer) finishUpload(
	h Handle, a memory.Attachment, size int64, lastPart []byte, asMessage bool,
) (messageID string, err error) {
	w.exec("UPDATE attachments SET size = ? WHERE num = ?", size, h.Num)
	if !asMessage {
		return "", nil
	}
	content := fmt.Sprintf("Uploaded %s (%s, %d bytes)", cmp.Or(a.Filename, "a file"),
		cmp.Or(a.Type, "unknown type"), size)
	if text := string(lastPart); a.Size == 0 && utf8.ValidString(text) && !strings.ContainsRune(text, 0) {
		content += "\n\n" + text
	}
	m := memory.Message{ID: memory.NewID(), Role: memory.RoleUser, Source: uploadSource, Time: w.Now, Content: content}
	_, err = w.AddMessages([]memory.Message{m})
	w.announce(h, m.ID)
	return m.ID, err
}

// Download copies an uploaded file to the writer that open returns for it.
func (v *Vault) Download(
	ctx context.Context, viewer memory.Viewer, id string, open func(memory.Attachment) io.Writer,
) error {
	var a memory.Attachment
	var out io.Writer
	for sent := int64(0); out == nil || sent < a.Size; {
		var part []byte
		err := v.Read(ctx, viewer, func(r *Reader) error {
			h, err := r.Find(memory.Ref{Kind: memory.KindAttachment, ID: id})
			if err != nil {
				return err
			}
			const query = "SELECT data FROM attachment_parts WHERE attachment = ? AND start = ?"
			a, part = r.Attachment(h), must(r, scanned(r.rows(query, h.Num, sent), (*row).bytes))
			return nil
		})
		if err != nil {
			return err
		}
		if out == nil {
			out = open(a)
		}
		if _, err := out.Write(part); err != nil {
			return err
		}
		sent += int64(len(part))
	}
	return nil
}
