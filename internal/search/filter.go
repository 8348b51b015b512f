package search

import (
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/vault"
)

// Filter narrows a search. The zero value accepts everything.
type Filter struct {
	// From and To are a half-open range, and a zero end is open. A document is
	// in it if its own date is, or the time of its last change.
	From, To time.Time

	// The rest accept only messages, and the conversations that such a message opens.
	Source       string // a source's name or, if none has that name, the start of some
	Agent        string // an author or agent id
	Role         string
	Conversation string
}

// MessagesOnly reports whether only a message can pass the filter.
func (f Filter) MessagesOnly() bool {
	return f.Source != "" || f.Agent != "" || f.Role != "" || f.Conversation != ""
}

// allows reports whether any item of a kind could pass the filter.
func (f Filter) allows(kind memory.Kind) bool {
	return !f.MessagesOnly() || kind == memory.KindMessage || kind == memory.KindConversation && f.Role == ""
}

// keep returns the filter as a test on the indexed items of a kind.
func (f Filter) keep(r *vault.Reader, kind memory.Kind) func(index.Item) bool {
	from, to := f.From.UnixMilli(), f.To.UnixMilli()
	bounded := !f.To.IsZero()
	inRange := func(time int64) bool { return time >= from && (!bounded || time < to) }
	speakers, inRole := r.Speakers(f.Source, f.Agent), r.SpeakersInRole(f.Role)
	var thread uint32
	if f.Conversation != "" {
		if thread = r.Thread(f.Conversation); thread == 0 {
			return func(index.Item) bool { return false }
		}
	}
	hasOwnDate := kind == memory.KindDocument
	return func(item index.Item) bool {
		return (inRange(item.Time) || hasOwnDate && inRange(item.Position)) &&
			(thread == 0 || item.Thread == thread) &&
			(speakers == nil || speakers[item.Speaker]) &&
			(inRole == nil || inRole[item.Speaker])
	}
}

// Within returns the items that lie in the filter's range of time.
func (f Filter) Within(r *vault.Reader, items []vault.Handle) []vault.Handle {
	if len(items) == 0 || f.From.IsZero() && f.To.IsZero() {
		return items
	}
	keep := f.keep(r, items[0].Kind)
	return slices.DeleteFunc(items, func(h vault.Handle) bool {
		item, _ := r.Indexed(h)
		return !keep(item)
	})
}
