package vault

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// Section declares one type of record that leaves the vault in an export, and
// comes in from one.
type Section struct {
	// Plural names its records, and their file in an export.
	Plural string
	// New returns an empty record.
	New func() memory.Record

	dump func(*Reader) iter.Seq[memory.Record]
	plan func(*Reader, memory.Record) plan
}

// section declares how records of type T are all read, and how one is merged in.
func section[T any, P interface {
	*T
	memory.Record
}](plural string, dump func(*Reader) iter.Seq[P], merge func(*Reader, P) plan) Section {
	return Section{
		Plural: plural,
		New:    func() memory.Record { return P(new(T)) },
		dump: func(r *Reader) iter.Seq[memory.Record] {
			return func(yield func(memory.Record) bool) { dump(r)(func(p P) bool { return yield(p) }) }
		},
		plan: func(r *Reader, record memory.Record) plan { return merge(r, record.(P)) },
	}
}

// everyItem reads the items of a kind as records, in order of arrival.
func everyItem[P any](kind memory.Kind, record func(*Reader, Handle) P) func(*Reader) iter.Seq[P] {
	return func(r *Reader) iter.Seq[P] {
		return func(yield func(P) bool) {
			r.each(kind, "true ORDER BY num")(func(h Handle) bool { return yield(record(r, h)) })
		}
	}
}

// Sections returns the sections of an export, in the order that they are merged.
func Sections() []Section { return slices.Clone(sections) }

// SectionOf returns the section that a record belongs to.
func SectionOf(record memory.Record) Section { return sectionOfType[reflect.TypeOf(record)] }

// Dump hands put everything that the vault holds and cannot work out again. It
// is for the owner alone. A damaged page ends only the section that it holds: the
// others are still given, and the transaction then fails as damaged.
func (r *Reader) Dump(put func(memory.Record) error) error {
	if r.viewer.Audience != memory.AudienceOwner {
		return memory.Errorf(memory.Forbidden, "only the owner may export the vault")
	}
	var damage error
	for _, s := range sections {
		for record := range s.dump(r) {
			if r.err != nil { // the record was only partly read
				break
			}
			if err := put(record); err != nil && r.err == nil {
				return err
			}
		}
		if memory.CodeOf(sealedfs.Explain(r.err)) == memory.Damaged {
			damage, r.err = r.err, nil
		}
	}
	r.fail(damage)
	return r.err
}

// Outcome says what became of a record that was offered to the vault.
type Outcome int

// The outcomes of storing a record.
const (
	Added     Outcome = iota
	Duplicate         // it is already stored; nothing changed
	Forgotten         // it was forgotten, and stays so
	Updated           // it was already stored, and has changed
	Orphaned          // it belongs to an item that is neither there nor forgotten
	Undone            // an undo removed it, and this import is automatic
	Outdated          // a later value is stored, so it joined the history
)

// OutcomeOf returns a test of what would become of a new item of a kind, given its key.
func (r *Reader) OutcomeOf(kind memory.Kind) func(key string) Outcome {
	forgotten := r.tombstones(kind)
	return func(key string) Outcome {
		if _, exists := r.stored(kind, key); exists {
			return Duplicate
		} else if forgotten(key) {
			return Forgotten
		}
		return Added
	}
}

// Merge stores a record of another vault, which has passed its Check, with its
// ids, times and history. Of two versions the later becomes current, and the
// other its history. It never removes text, and never brings back what was
// forgotten. Many messages are stored faster by [Writer.MergeMessages].
func (w *Writer) Merge(record memory.Record) (Outcome, error) {
	p := SectionOf(record).plan(&w.Reader, record)
	if p.store == nil {
		return p.outcome, w.err
	}
	return p.outcome, cmp.Or(p.store(w), w.err)
}

// plan is an outcome, with the step that brings it about if there is one.
type plan struct {
	outcome Outcome
	store   func(*Writer) error
}

// step is a plan's step that can fail only as storage does.
func step(fn func(*Writer)) func(*Writer) error {
	return func(w *Writer) error {
		fn(w)
		return nil
	}
}

// planAdding plans store for an item that is neither there nor forgotten.
func (r *Reader) planAdding(kind memory.Kind, key string, store func(*Writer) error) plan {
	if outcome := r.OutcomeOf(kind)(key); outcome != Added {
		return plan{outcome: outcome}
	}
	return plan{Added, store}
}

// planUpdating plans store, and the adding of marks, for a stored item. If its
// key was once forgotten, the record may hold the very words that were.
func (r *Reader) planUpdating(h Handle, marks memory.Marks, store func(*Writer)) plan {
	if r.tombstones(h.Kind)(r.keyOf(h)) {
		return plan{outcome: Forgotten}
	}
	return planMeeting(h, Updated, func(w *Writer) {
		store(w)
		w.addMarks(h, marks)
	})
}

// planMarking plans for an item that the vault has already, but perhaps not as marked.
func (r *Reader) planMarking(h Handle, marks memory.Marks) plan {
	if held := r.Marks(h); (held.Pinned || !marks.Pinned) && (held.Sensitive || !marks.Sensitive) {
		return planMeeting(h, Duplicate, nil)
	}
	return planMeeting(h, Updated, func(w *Writer) { w.addMarks(h, marks) })
}

// planMeeting plans change, which may be nil, for a stored item, so that an undo can take it back.
func planMeeting(h Handle, outcome Outcome, change func(*Writer)) plan {
	return plan{outcome, step(func(w *Writer) {
		if w.noteMet(h, change != nil); change == nil {
			w.tracking(h, mergedAspects(h.Kind), nil)
		} else {
			w.tracking(h, mergedAspects(h.Kind), func() { change(w) })
		}
	})}
}

// planRow plans to run SQL that adds a row unless it is there, so that an undo can take it back.
func planRow(outcome Outcome, h Handle, aspect, sql string, args ...any) plan {
	return plan{outcome, step(func(w *Writer) { w.tracking(h, []string{aspect}, func() { w.exec(sql, args...) }) })}
}
