package vault

import (
	"slices"
	"time"

	"mycelium/internal/memory"
)

func (r *Reader) documentRecord(h Handle) *memory.Document {
	d := r.storedDocument(h)
	d.Origin = r.origin(h)
	if d.Publication = r.Publication(h); d.Publication.Revision == d.Revision && d.Publication.Title == d.Title {
		d.Publication.Revision, d.Publication.Title = 0, ""
	}
	const text = "SELECT content FROM revisions WHERE document = ? AND revision = ?"
	for stored := range r.rows(
		"SELECT revision, saved, size, content IS NOT NULL FROM revisions WHERE document = ? ORDER BY revision",
		h.Num) {
		past := memory.Revision{Number: stored.int(), Saved: stored.time(time.UTC), Size: stored.int()}
		if stored.bool() {
			past.Text = func() (string, error) {
				return must(r, scanned(r.rows(text, h.Num, past.Number), (*row).text)), r.err
			}
		}
		d.Past = append(d.Past, past)
	}
	return &d
}

func (r *Reader) planDocument(d *memory.Document) plan {
	h, exists := r.stored(memory.KindDocument, d.Path)
	if !exists {
		return r.planAdding(memory.KindDocument, d.Path, func(w *Writer) error { return w.addDocument(d) })
	}
	// A text that the vault has since moved on from must not undo the change.
	if held := r.storedDocument(h); held.Content == d.Content ||
		d.Updated.UnixMilli() <= held.Updated.UnixMilli() && r.hasHeld(h, d.Content) {
		return r.planMarking(h, d.Marks)
	}
	return r.planUpdating(h, d.Marks, func(w *Writer) {
		held := w.storedDocument(h)
		if w.revise(h, held, *d); !d.Updated.After(held.Updated) {
			w.revise(h, w.storedDocument(h), held)
		}
	})
}

// addDocument stores a document with its past. It leaves the document's mind
// file alone, since that is a record of its own.
func (w *Writer) addDocument(d *memory.Document) error {
	h := w.insertRow(memory.KindDocument, documentColumns(d))
	if d.Origin.Hash != "" {
		w.addOrigin(h, d.Origin)
	}
	w.index(h)
	w.matchTwins(h)
	w.inheritFromCarrier(h)
	for _, past := range slices.Clone(d.Past) {
		var content any
		if past.Text != nil {
			text, err := past.Text()
			if err != nil {
				return err
			}
			content, past.Size = text, len(text)
		}
		w.exec(insertRevision, h.Num, past.Number, past.Saved, past.Size, content)
	}
	w.addPublication(h, d)
	return nil
}
