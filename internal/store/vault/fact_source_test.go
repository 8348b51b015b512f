package vault

import (
	"testing"

	"mycelium/internal/memory"
)

func TestOnlyTheOwnersWordMakesAValueOutlastItsSource(t *testing.T) {
	for _, c := range []struct {
		viewer memory.Viewer
		left   int
	}{{memory.Owner, 1}, {memory.Assistant, 0}} {
		v, turn := open(t, newPath(t)), memory.Message{ID: "m", Content: "I drink tea."}
		write(t, v, func(w *Writer) {
			addMessage(t, w, turn)
			source, _ := w.Exactly(turn.Ref())
			_, _, err := w.SaveFactFrom([]Handle{source}, "food", "drink", "tea", "inferred")
			ok(t, err)
		})
		ok(t, v.Write(t.Context(), c.viewer, func(w *Writer) error {
			_, _, err := w.SaveFact("food", "drink", "tea", "stated")
			return err
		}))
		_, err := v.Forget(t.Context(), memory.Owner, Named(turn.Ref()))
		if ok(t, err); count(t, v, memory.KindFact) != c.left {
			t.Errorf("want %d facts after audience %d has repeated it", c.left, c.viewer.Audience)
		}
	}
}
