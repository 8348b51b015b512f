package vault

import (
	"slices"

	"mycelium/internal/memory"
)

// The bits of the column "sensitive".
const (
	ownMark       = 1
	inheritedMark = 2 // from other items, such as its conversation
)

// Marks returns the marks of an item.
func (r *Reader) Marks(h Handle) (marks memory.Marks) {
	r.load(h, withMarks(&marks))
	return marks
}

func (r *Reader) sensitivity(h Handle) (bits int) {
	r.load(h, []column{{"sensitive", &bits}})
	return bits
}

// MarkChange sets the marks that are not nil, and leaves the others.
type MarkChange struct{ Pinned, Sensitive *bool }

// Mark changes the marks of items. The sensitive mark also goes to their twins
// and members. Clearing it leaves an item sensitive if it inherits the mark.
func (w *Writer) Mark(change MarkChange, items ...Handle) {
	w.noteMarked(change, items)
	if change.Pinned != nil {
		for _, h := range items {
			w.exec("UPDATE "+h.kind().table+" SET pinned = ?1 WHERE num = ?2 AND pinned != ?1", *change.Pinned, h.Num)
		}
	}
	if change.Sensitive != nil {
		items = w.withTwins(items)
		w.setSensitive(items, ownMark, *change.Sensitive)
		w.setSensitive(w.withTwins(w.membersOf(items)), inheritedMark, *change.Sensitive)
	}
}

// setSensitive sets or clears one bit of items' sensitive mark.
func (w *Writer) setSensitive(items []Handle, bit int, on bool) {
	for k, nums := range byKind(items) {
		changed := slices.DeleteFunc(nums, func(num uint32) bool {
			old := w.sensitivity(Handle{k.Name, num})
			bits := old &^ bit
			if on {
				bits |= bit
			}
			if bits != old {
				w.exec("UPDATE "+k.table+" SET sensitive = ? WHERE num = ?", bits, num)
			}
			return (bits == 0) == (old == 0)
		})
		if len(changed) == 0 {
			continue
		}
		if k.Searched() {
			w.fail(w.vault.indexes[k.Name].SetSensitive(w.store(), changed, on))
		}
		if k.Embedded() && !on {
			for _, num := range changed { // it may have been kept from an outside embedder
				w.Requeue(Handle{k.Name, num})
			}
		}
		w.inheritFromSources(w.factsCiting(k.Name, changed))
		if k.marked != nil {
			k.marked(w, changed, on)
		}
	}
}

func (r *Reader) withTwins(items []Handle) []Handle {
	all := slices.Clone(items)
	for _, h := range items {
		if k := h.kind(); k.twins != nil {
			all = append(all, k.twins(r, h)...)
		}
	}
	return all
}

func (r *Reader) membersOf(items []Handle) (members []Handle) {
	for _, h := range items {
		if k := h.kind(); k.members != nil {
			members = append(members, k.members(r, h)...)
		}
	}
	return members
}

// matchTwins makes an item and its twins sensitive if any of them is.
func (w *Writer) matchTwins(h Handle) {
	all := w.withTwins([]Handle{h})
	if len(all) > 1 && slices.ContainsFunc(all, func(h Handle) bool { return w.sensitivity(h) != 0 }) {
		w.setSensitive(all, ownMark, true)
	}
}

// addMarks sets the marks that another version of an item has, and clears none.
func (w *Writer) addMarks(h Handle, marks memory.Marks) {
	var change MarkChange
	if marks.Pinned {
		change.Pinned = &marks.Pinned
	}
	if marks.Sensitive {
		change.Sensitive = &marks.Sensitive
	}
	w.Mark(change, h)
}
