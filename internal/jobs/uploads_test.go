package jobs

import (
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

func TestUploadsThatWereNotReadAreReadOnce(t *testing.T) {
	v, ctx := newSite(t).runner().Vault, t.Context()
	for _, file := range []string{"<html>The deposit is refundable.", "\x00 no document"} {
		a, _, err := v.Upload(ctx, memory.Owner, "../a.html", "", strings.NewReader(file), false)
		if err == nil {
			err = v.Write(ctx, memory.Owner, func(w *vault.Writer) error {
				h, err := w.Find(a.Ref())
				w.Mark(vault.MarkChange{Sensitive: new(true)}, h)
				return err
			})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	job := Uploads{v}
	for _, want := range []bool{true, false} {
		if due, err := job.Due(ctx); due != want || err != nil {
			t.Fatalf("due is %v, %v", due, err)
		}
		if err := job.Run(ctx, &Shift{}); err != nil {
			t.Fatal(err)
		}
	}
	var stored []memory.Document
	err := v.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		for _, h := range r.Documents("") {
			stored = append(stored, r.Document(h))
		}
		return nil
	})
	if err != nil || len(stored) != 1 || stored[0].Content != "The deposit is refundable." || !stored[0].Sensitive {
		t.Errorf("got %+v, %v", stored, err)
	}
}
