package search

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// now is a Wednesday.
var now = time.Date(2026, time.June, 17, 15, 0, 0, 0, time.UTC)

type fixture struct {
	*testing.T
	vault *vault.Vault
	added int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	v, err := vault.Open(t.Context(), filepath.Join(t.TempDir(), "vault.db"),
		vault.Options{Keys: sealedfs.Keys{Master: [32]byte{1}}, Now: func() time.Time { return now }})
	f := &fixture{T: t, vault: v}
	f.ok(err)
	t.Cleanup(func() { f.ok(v.Close()) })
	return f
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

type message = memory.Message

// add stores messages, each a minute later than the last unless it has a time.
func (f *fixture) add(messages ...message) {
	f.Helper()
	for i := range messages {
		m := &messages[i]
		f.added++
		m.ID, m.Role = cmp.Or(m.ID, fmt.Sprint("m", f.added)), cmp.Or(m.Role, memory.RoleUser)
		m.Time = cmp.Or(m.Time, now.Add(time.Duration(f.added-10_000)*time.Minute))
	}
	f.ok(f.vault.Write(f.Context(), memory.Owner, func(w *vault.Writer) error {
		_, err := w.AddMessages(messages)
		return err
	}))
}

// find returns the ids of the n best messages.
func (f *fixture) find(q *Query, filter Filter, n int) (ids []string) {
	f.Helper()
	f.ok(f.vault.Read(f.Context(), memory.Assistant, func(r *vault.Reader) error {
		if q.related != nil {
			r = r.Unasked()
		}
		answer, err := Find(r, q, Request{Kinds: []memory.Kind{memory.KindMessage}, Filter: filter, Limit: n})
		for _, group := range answer.Groups {
			for _, hit := range group.Hits {
				ids = append(ids, r.Ref(hit.Handle).ID)
			}
		}
		return err
	}))
	return ids
}

// expect checks every hit of a query, in order.
func (f *fixture) expect(q *Query, want ...string) {
	f.Helper()
	if got := f.find(q, Filter{}, 10); !slices.Equal(got, want) {
		f.Errorf("%q found %v, want %v", q.text, got, want)
	}
}

func (f *fixture) expectFirst(q *Query, want string) {
	f.Helper()
	if got := f.find(q, Filter{}, 10); len(got) == 0 || got[0] != want {
		f.Errorf("%q found %v, want %s first", q.text, got, want)
	}
}

func parse(text string) *Query { return Parse(text, now) }
