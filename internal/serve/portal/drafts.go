package portal

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// maxDraftBytes bounds all drafts together.
const maxDraftBytes = 64 << 20

// drafts keeps what has been typed into forms and not saved. They are in this
// process's memory, since a browser would write its own storage to disk unsealed.
// The zero value is ready.
type drafts struct {
	mu sync.Mutex
	// fields holds each form's fields as JSON. The key of a form that edits an
	// item is "KIND:ID".
	fields map[string]string
}

func (d *drafts) of(key string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.fields[key]
}

// keep stores a draft, or drops it if fields is empty.
func (d *drafts) keep(key, fields string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.fields, key); fields == "" {
		return nil
	}
	size := len(key) + len(fields)
	for other, text := range d.fields {
		size += len(other) + len(text)
	}
	if size > maxDraftBytes {
		return memory.Errorf(memory.TooLarge, "there is no room to keep this draft; save or discard some others")
	}
	if d.fields == nil {
		d.fields = map[string]string{}
	}
	d.fields[key] = fields
	return nil
}

// keepDraft receives a form's draft.
func (p *Portal) keepDraft(w http.ResponseWriter, r *http.Request) {
	var draft struct{ Key, Fields string }
	body, err := formFields(w, r)
	if err == nil && json.Unmarshal(body, &draft) != nil {
		err = memory.Errorf(memory.Invalid, "a draft needs a key and its fields")
	} else if err == nil {
		err = p.drafts.keep(draft.Key, draft.Fields)
	}
	p.answer(w, r, outcome{}, err)
}

// dropForgottenDrafts drops the drafts of items that are gone, whoever forgot them.
func (p *Portal) dropForgottenDrafts(ctx context.Context) error {
	p.drafts.mu.Lock()
	defer p.drafts.mu.Unlock()
	if len(p.drafts.fields) == 0 {
		return nil
	}
	return p.Read(ctx, func(r *vault.Reader) error {
		maps.DeleteFunc(p.drafts.fields, func(key, _ string) bool {
			_, err := r.Find(refOf(key))
			return memory.CodeOf(err) == memory.NotFound
		})
		return nil
	})
}

// refOf reads what [card.Key] writes.
func refOf(key string) memory.Ref {
	kind, id, _ := strings.Cut(key, ":")
	return memory.Ref{Kind: memory.Kind(kind), ID: id}
}
