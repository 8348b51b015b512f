package vault

import (
	"testing"

	"mycelium/internal/memory"
)

func forget(t *testing.T, v *Vault, ref memory.Ref) {
	t.Helper()
	_, err := v.Forget(t.Context(), memory.Owner, Named(ref))
	ok(t, err)
}

func TestImportLeavesForgottenWordsOutOfANamesake(t *testing.T) {
	document := func(text string) func(*Writer) (Outcome, error) {
		return func(w *Writer) (Outcome, error) {
			w.beginImporting(&ImportRun{}, 0)
			d := memory.Document{Path: "notes/diary", Content: text}
			outcomes, err := w.ImportDocuments([]ImportedDocument{{Document: d}}, nil)
			return outcomes[0], err
		}
	}
	for name, c := range map[string]struct {
		ref      memory.Ref
		imported func(*Writer) (Outcome, error)
		saveAnew func(*Writer) error
	}{
		"document": {memory.Ref{Kind: memory.KindDocument, ID: "notes/diary"}, document(secret), func(w *Writer) error {
			_, err := w.SaveDocument(memory.Document{Path: "notes/diary", Content: "a fresh start"})
			return err
		}},
		"entity": {memory.Ref{Kind: memory.KindEntity, ID: "Ada"}, func(w *Writer) (Outcome, error) {
			return w.MergeEntity(memory.Entity{Type: "person", Name: "Ada", Summary: secret})
		}, func(w *Writer) error {
			_, _, err := w.SaveEntity("person", "Ada", "a fresh start", nil)
			return err
		}},
	} {
		t.Run(name, func(t *testing.T) {
			v := open(t, newPath(t))
			importGives := func(want Outcome) {
				write(t, v, func(w *Writer) {
					if got, err := c.imported(w); got != want || err != nil {
						t.Errorf("the import gave outcome %d, %v; want %d", got, err, want)
					}
				})
			}
			importGives(Added)
			forget(t, v, c.ref)
			ok(t, v.Write(t.Context(), memory.Owner, c.saveAnew))
			importGives(Forgotten)
			if n := traces(t, v, secret); n != 0 {
				t.Errorf("the forgotten words are back in %d pages", n)
			}
		})
	}
}

func TestForgottenMindFileDoesNotReturnFromItsDocument(t *testing.T) {
	v := open(t, newPath(t))
	secretDocument(t, v, "states/dreams", secret)
	forget(t, v, memory.Ref{Kind: memory.KindMindFile, ID: "dreams.md"})
	if n := traces(t, v, secret); n != 0 {
		t.Errorf("%d pages still hold it, for the next addition to copy back", n)
	}
}
