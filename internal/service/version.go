package service

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// The operations that take an [Opened] are for a person at a form. They change an
// item only if it is still as that person saw it, and never make one anew.

// Version returns a fingerprint of what a form can edit in an item. Marks are not
// part of it. An item that is forgotten and made again has another.
func Version(r *vault.Reader, h vault.Handle) string {
	var state []any
	switch h.Kind { //nolint:exhaustive // the other kinds cannot be edited
	case memory.KindDocument:
		d := r.Document(h)
		state = []any{d.Created.UnixMilli(), d.Revision, d.Title, d.Summary, d.Content}
	case memory.KindFact:
		f := r.Fact(h)
		state = []any{f.Since.UnixMilli(), f.Value, f.Confidence}
	case memory.KindEntity:
		e := r.Entity(h)
		state = []any{e.Name, e.Aliases, e.Summary}
	case memory.KindTask:
		t := r.Task(h)
		state = []any{t.Content, t.Status, t.Priority, t.Project, t.Deadline.Text(), t.Repeat, t.Closed.UnixMilli()}
	case memory.KindMindFile:
		m := r.MindFile(h)
		state = []any{m.Updated.UnixMilli(), m.Content}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", state))
	return hex.EncodeToString(sum[:12])
}

// ErrChanged refuses a change to something that is no longer as it was shown.
var ErrChanged = memory.Errorf(memory.Conflict, "this has changed since you opened it, so it was left as it is")

// Opened names an item, and the [Version] of it that was shown.
type Opened struct {
	ID      string `arg:"id,required"`
	Version string `arg:"version,required"`
}

// find returns the item if it has not changed. Call it inside the write.
func (o Opened) find(r *vault.Reader, kind memory.Kind) (vault.Handle, error) {
	h, err := r.Find(memory.Ref{Kind: kind, ID: o.ID})
	switch {
	case memory.CodeOf(err) == memory.NotFound:
		return h, memory.Errorf(memory.NotFound, "this has been forgotten since you opened it, so nothing was saved")
	case err == nil && Version(r, h) != o.Version:
		return h, ErrChanged
	}
	return h, err
}

// ExistsError refuses to add an item in the place of another.
type ExistsError struct {
	Ref   memory.Ref
	Cause error
}

func (e *ExistsError) Error() string { return e.Cause.Error() }

func (e *ExistsError) Unwrap() error { return e.Cause }

func existsAlready(r *vault.Reader, h vault.Handle, message string) error {
	return &ExistsError{r.Ref(h), memory.Errorf(memory.Conflict, "%s", message)}
}
