package vault

import (
	"slices"
	"time"

	"mycelium/internal/memory"
)

func (r *Reader) documentRecord(h Handle) *memory.Document {
	d := r.storedDocument(h)
	if d.Publication = r.Publication(h); d.Publication.Revision == d.Revision && d.Publication.Title == d.Title {
		d.Publication.Revision, d.Publication.Title = 0, ""
	}
	const text = "SELECT content FROM revisions WHERE document = ? AND revision = ?"
	for stored := range r.rows("SELECT revision, saved, size, content IS NOT NULL FROM revisions WHERE document = ? ORDER BY revision", h.Num) {
		past := memory.Revision{Number: stored.int(), Saved: stored.time(time.UTC), Size: stored.int()}
		if stored.bool() {
			past.Text = func() (string, error) { return must(r, scanned(r.rows(text, h.Num, past.Number), (*row).text)), r.err }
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
	if r.outcomeAt(d.Path, d) == Duplicate {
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
	h := w.add(memory.KindDocument, documentColumns(d))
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

// placed gives d the path that an earlier import stored it under, if any did.
func (r *Reader) placed(d *memory.Document, otherPaths []string) Outcome {
	outcome := r.outcomeAt(d.Path, d)
	for i := 0; i < len(otherPaths) && outcome == Added; i++ {
		// A shorter path tells less of where its file was, so other words there may be a namesake's.
		if there := r.outcomeAt(otherPaths[i], d); there != Added && (there != Updated || len(otherPaths[i]) > len(d.Path)) {
			d.Path, outcome = otherPaths[i], there
		}
	}
	return outcome
}

func (r *Reader) outcomeAt(path string, d *memory.Document) Outcome {
	h, exists := r.stored(memory.KindDocument, path)
	if !exists {
		return r.OutcomeOf(memory.KindDocument)(path)
	}
	stored := r.storedDocument(h)
	if stored.Content == d.Content {
		return Duplicate
	}
	// A text that the vault has since moved on from must not undo the change.
	if d.Updated.UnixMilli() <= stored.Updated.UnixMilli() {
		for revision := range r.Revisions(h) {
			if revision.Size != len(d.Content) {
				continue
			}
			if old, err := r.DocumentRevision(h, revision.Number); err == nil && old.Content == d.Content {
				return Duplicate
			}
		}
	}
	// The path has been used again, but d may hold the very words that were forgotten.
	if r.tombstones(memory.KindDocument)(path) {
		return Forgotten
	}
	return Updated
}

// ImportedDocument is a document as a reader found it.
type ImportedDocument struct {
	memory.Document
	OtherPaths []string
}

// ImportDocuments stores imported documents, each as a new revision if its path is
// taken and its text has changed. A path that was forgotten stays so.
func (w *Writer) ImportDocuments(documents []ImportedDocument) (outcomes []Outcome, err error) {
	for _, d := range documents {
		outcome := w.placed(&d.Document, d.OtherPaths)
		h, exists := w.stored(memory.KindDocument, d.Path)
		save := func() { _, err = w.SaveDocument(d.Document) }
		if exists && !d.Updated.After(w.storedDocument(h).Updated) {
			d.Updated = w.Now // revisions stay in order of time
		}
		if outcome == Added {
			save()
		} else if outcome == Updated {
			w.noteMet(h, true)
			w.tracking(h, []string{aspectText}, save)
		} else if outcome == Duplicate {
			w.noteMet(h, false)
		}
		if outcomes = append(outcomes, outcome); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}
