package search

import (
	"slices"
	"time"

	"mycelium/internal/index"
	"mycelium/internal/memory"
	"mycelium/internal/vault"
)

// Filter narrows a search. The zero value accepts everything.
type Filter struct {
	From, To time.Time // a half-open range; a zero end is open
	// These three accept only messages.
	Source       string // a prefix
	Agent        string // an author or agent id
	Conversation string
}

// MessagesOnly reports whether only a message can pass the filter.
func (f Filter) MessagesOnly() bool { return f.Source != "" || f.Agent != "" || f.Conversation != "" }

// keep returns the filter as a test on indexed items.
func (f Filter) keep(r *vault.Reader, withSensitive bool) func(*index.Item) bool {
	from, to := f.From.UnixMilli(), f.To.UnixMilli()
	bounded := !f.To.IsZero()
	speakers := r.Speakers(f.Source, f.Agent)
	var thread uint32
	if f.Conversation != "" {
		if thread = r.Thread(f.Conversation); thread == 0 {
			return func(*index.Item) bool { return false }
		}
	}
	return func(item *index.Item) bool {
		return item.Time >= from && (!bounded || item.Time < to) &&
			(withSensitive || !item.Sensitive) &&
			(thread == 0 || item.Thread == thread) &&
			(speakers == nil || speakers[item.Speaker])
	}
}

// Hit is one item found.
type Hit struct {
	vault.Handle
	// Nearby is set for a message that matched only through its neighbours.
	Nearby bool
}

// Results are the hits of one kind, best first.
type Results struct {
	Hits []Hit
	*matcher
}

// Find returns the n best items of one kind. Asking for more never changes the
// order of the first n.
func Find(r *vault.Reader, kind memory.Kind, q *Query, f Filter, n int) (Results, error) {
	if f.MessagesOnly() && kind != memory.KindMessage {
		return Results{}, nil
	}
	query, err := q.termsFor(r, kind)
	if err != nil {
		return Results{}, err
	}
	scores, err := r.Score(kind, query)
	if err != nil {
		return Results{}, err
	}
	defer scores.Release()

	results := Results{matcher: newMatcher(q, query, scores.Rarity)}
	keep := f.keep(r, q.related == nil)
	rank := func(depth int) []index.Hit { return scores.Best(depth, keep) }
	if kind == memory.KindMessage {
		rank = newSurroundings(scores, q, query, keep).best
	}
	// Phrases and relatives are confirmed in the text, so it may take several
	// rounds, each reaching deeper, to fill the page.
	for depth, seen := n, 0; ; depth *= 8 {
		ranked := rank(depth)
		for _, hit := range ranked[seen:] {
			h := vault.Handle{Kind: kind, Num: hit.Num}
			if q.related != nil && (seen >= relatedDepth || hit.Score < relatedShare*ranked[0].Score) {
				return results, nil
			}
			if seen++; !results.confirms(r, h) {
				continue
			}
			if results.Hits = append(results.Hits, Hit{h, scores.Of(hit.Num) == 0}); len(results.Hits) == n {
				return results, nil
			}
		}
		if len(ranked) < depth {
			return results, nil
		}
	}
}

// termsFor returns the terms to score among the items of a kind.
func (q *Query) termsFor(r *vault.Reader, kind memory.Kind) ([]index.Term, error) {
	switch {
	case q.related != nil:
		return mostTelling(r, kind, q.terms)
	case kind == memory.KindMessage:
		return withAuthors(r, slices.Clone(q.terms))
	}
	return q.terms, nil
}

// confirms reports whether an item's text meets what the index cannot check.
func (m *matcher) confirms(r *vault.Reader, h vault.Handle) bool {
	if m.query.phrases == nil && m.query.related == nil {
		return true
	}
	_, text := r.Indexed(h)
	held := m.held(text.Fields)
	if m.query.related != nil {
		return r.Unprompted(h) && m.query.related.accepts(text.Fields[0], m.termsIn(held))
	}
	return !slices.Contains(held[m.firstPhrase:], false)
}

// Within returns the items that lie in the filter's range of time.
func (f Filter) Within(r *vault.Reader, items []vault.Handle) []vault.Handle {
	if f.From.IsZero() && f.To.IsZero() {
		return items
	}
	keep := f.keep(r, true)
	return slices.DeleteFunc(items, func(h vault.Handle) bool {
		item, _ := r.Indexed(h)
		return !keep(&item)
	})
}
