package vault

import (
	"context"
	"slices"

	"mycelium/internal/memory"
)

// Forgetting reports what [Vault.Forget] did.
type Forgetting struct {
	// Gone names the items that were chosen, and With those that went with them.
	Gone, With []memory.Ref
	// FromOutside holds the ids of the messages among them that came from outside.
	FromOutside []string
	// Scrubbed is false if a reader kept old pages in the write-ahead log. They
	// are then destroyed as soon as it lets go.
	Scrubbed bool
}

// Forget destroys the items that choose returns and all that was made from them,
// and leaves tombstones so that no import brings them back.
func (v *Vault) Forget(
	ctx context.Context, viewer memory.Viewer, choose func(*Writer) ([]Handle, error),
) (Forgetting, error) {
	var result Forgetting
	err := v.Write(ctx, viewer, func(w *Writer) error {
		items, err := choose(w)
		if err != nil || len(items) == 0 {
			return err
		}
		all := append(items, w.Companions(items)...)
		if slices.ContainsFunc(all, func(h Handle) bool { return !w.reaches(h) }) {
			return errOutOfReach
		}
		for i, h := range all {
			if i < len(items) {
				result.Gone = append(result.Gone, w.Ref(h))
			} else {
				result.With = append(result.With, w.Ref(h))
			}
			if h.Kind == memory.KindMessage &&
				w.speaker(w.num("SELECT speaker FROM messages WHERE num = ?", h.Num)).outside {
				result.FromOutside = append(result.FromOutside, w.keyOf(h))
			}
		}
		for _, h := range w.FactsRestingOn(all) {
			if w.Shows(h) {
				result.With = append(result.With, w.Ref(h))
			}
		}
		w.addTombstones(all)
		w.destroy(all)
		return nil
	})
	if err != nil {
		return Forgetting{}, err
	}
	// The items are gone whatever happens now, so this must not look like a failure.
	result.Scrubbed = v.scrub(context.WithoutCancel(ctx), scrubPatience)
	return result, nil
}

// Named chooses for [Vault.Forget] the item that ref names, or nothing if that
// has been forgotten already.
func Named(ref memory.Ref) func(*Writer) ([]Handle, error) {
	return func(w *Writer) ([]Handle, error) {
		h, err := w.Find(ref)
		if memory.CodeOf(err) == memory.NotFound && w.WasForgotten(ref) {
			return nil, nil
		}
		return []Handle{h}, err
	}
}

// destroy deletes items with their index entries, vectors, links and other rows, and what
// facts have from them alone. Their old pages stay in the write-ahead log until the next scrub.
func (w *Writer) destroy(items []Handle) {
	for k, nums := range byKind(append(w.dropSources(items), items...)) {
		// Destroying messages may have taken their conversation along.
		nums = slices.DeleteFunc(nums, func(num uint32) bool {
			return w.int("SELECT 1 FROM "+k.table+" WHERE num = ?", num) == 0
		})
		after := func() {}
		if k.destroying != nil {
			after = k.destroying(w, nums)
		}
		w.unindexAll(k, nums)
		w.dropImportRecords(k, nums)
		for _, num := range nums {
			w.exec("DELETE FROM links WHERE kind = ? AND item = ?", k.Name, num)
			for _, rows := range k.owns {
				w.exec("DELETE FROM "+rows, num)
			}
			w.exec("DELETE FROM "+k.table+" WHERE num = ?", num)
		}
		after()
		w.exec("UPDATE vault SET forgets = forgets + 1")
	}
}
