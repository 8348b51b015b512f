package vault

import (
	"cmp"
	"strings"

	"mycelium/internal/memory"
)

// uploadTextFolder holds the words of uploaded files, each as a document in a
// folder that is named by its attachment's id. That path is the only tie
// between the two, so the tie survives an export.
const uploadTextFolder = uploadSource + "/attachments/"

// UnexaminedUploads returns the uploads that [Writer.SaveUploadText] has not been called for.
func (r *Reader) UnexaminedUploads() []Handle {
	return r.list(memory.KindAttachment, "NOT examined")
}

// SaveUploadText records that an upload was examined, and stores its words
// unless there are none or they are stored already. It returns the path of
// their document, or "" if there is none.
func (w *Writer) SaveUploadText(id, title, text string) (path string, err error) {
	h, ok := w.stored(memory.KindAttachment, id)
	if !ok {
		return "", nil // It was forgotten while it was being read.
	}
	w.exec("UPDATE attachments SET examined = 1 WHERE num = ?", h.Num)
	if stored := w.uploadText(id); len(stored) > 0 {
		return w.keyOf(stored[0]), nil
	}
	a := w.Attachment(h)
	path = uploadTextFolder + id + "/text"
	if named := uploadTextFolder + id + "/" + a.Filename; memory.CheckPath("path", named) == nil {
		path = named
	}
	if text == "" || memory.CheckPath("path", path) != nil {
		return "", nil
	}
	d := memory.Document{Path: path, Title: cmp.Or(title, a.Filename), Content: text, Created: a.Created}
	if _, err := w.SaveDocument(d); err != nil {
		return "", err
	}
	w.matchTwins(h)
	return path, nil
}

// uploadText returns the document that holds an upload's words, if there is one.
func (r *Reader) uploadText(id string) []Handle {
	// "0" is the character after "/", so this range is the folder.
	const query = "SELECT num FROM documents WHERE path > ?1 || '/' AND path < ?1 || '0'"
	return r.handles(memory.KindDocument, query, uploadTextFolder+id)
}

// withUploadTexts adds to attachments the documents of their words.
func (r *Reader) withUploadTexts(attachments []Handle) []Handle {
	for _, h := range attachments {
		attachments = append(attachments, r.uploadText(r.keyOf(h))...)
	}
	return attachments
}

// announcement returns the message that tells of an attachment, if there is one.
func (r *Reader) announcement(h Handle) []Handle {
	const query = "SELECT message FROM attachments WHERE num = ? AND message IS NOT NULL"
	return r.handles(memory.KindMessage, query, h.Num)
}

// uploadOf returns the attachment whose words are at a path, and its message.
func (r *Reader) uploadOf(path string) []Handle {
	if rest, ok := strings.CutPrefix(path, uploadTextFolder); ok {
		id, _, inFolder := strings.Cut(rest, "/")
		if h, ok := r.stored(memory.KindAttachment, id); ok && inFolder {
			return append(r.announcement(h), h)
		}
	}
	return nil
}
