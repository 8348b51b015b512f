package vault

import (
	"cmp"
	"strings"

	"mycelium/internal/memory"
)

// DocumentOutcome says what [Writer.ReviseDocument] would do with d.
func (r *Reader) DocumentOutcome(d memory.Document, otherPaths ...string) Outcome {
	return r.placed(&d, otherPaths)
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
	h, exists := r.DocumentAt(path)
	if !exists {
		return r.Admission(memory.KindDocument)(path)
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

// ReviseDocument stores an imported document, as a new revision if its path is
// taken and its text has changed. A path that was forgotten stays so. If its
// path is new, it is looked for at otherPaths.
func (w *Writer) ReviseDocument(d memory.Document, otherPaths ...string) (Outcome, error) {
	outcome := w.placed(&d, otherPaths)
	if outcome == Duplicate || outcome == Forgotten {
		return outcome, nil
	}
	if h, exists := w.DocumentAt(d.Path); exists && !d.Updated.After(w.storedDocument(h).Updated) {
		d.Updated = w.Now // revisions stay in order of time
	}
	_, err := w.SaveDocument(d)
	return outcome, err
}

// untyped is the type of an imported entity that came without one.
const untyped = "thing"

// EntityOutcome says what [Writer.MergeEntity] would do with e.
func (r *Reader) EntityOutcome(e memory.Entity) Outcome { return r.merged(&e) }

// MergeEntity stores an imported entity. One already there keeps its summary,
// and gains the lines that this lacks.
func (w *Writer) MergeEntity(e memory.Entity) (Outcome, error) {
	outcome := w.merged(&e)
	if outcome == Duplicate || outcome == Forgotten {
		return outcome, nil
	}
	_, _, err := w.SaveEntity(cmp.Or(e.Type, untyped), e.Name, e.Summary, e.Aliases)
	return outcome, err
}

// merged changes e into what would be stored.
func (r *Reader) merged(e *memory.Entity) Outcome {
	h, err := r.EntityNamed(e.Name, e.Type)
	if err != nil && e.Type == "" {
		h, err = r.EntityNamed(e.Name, untyped)
	}
	forgotten := func() bool { return r.WasForgotten(memory.Ref{Kind: memory.KindEntity, ID: e.Name}) }
	if err != nil {
		if forgotten() {
			return Forgotten
		}
		return Added
	}
	stored := r.Entity(h)
	lines := strings.Split(stored.Summary, "\n")
	known := map[string]bool{"": true}
	for _, line := range lines {
		known[line] = true
	}
	outcome := Duplicate
	for line := range strings.SplitSeq(e.Summary, "\n") {
		if !known[line] {
			known[line], lines, outcome = true, append(lines, line), Updated
		}
	}
	if outcome == Updated && forgotten() { // the new lines may be those of its namesake
		return Forgotten
	}
	e.Type, e.Summary = stored.Type, strings.TrimSpace(strings.Join(lines, "\n"))
	return outcome
}
