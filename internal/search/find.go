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
	From, To time.Time // a half-open range; a zero end is open
	// These three accept only messages.
	Source       string // a prefix
	Agent        string // an author or agent id
	Conversation string
	// Withheld searches the sensitive items that the viewer has not asked for, in place of the others.
	Withheld bool
}

// MessagesOnly reports whether only a message can pass the filter.
func (f Filter) MessagesOnly() bool { return f.Source != "" || f.Agent != "" || f.Conversation != "" }

// keep returns the filter as a test on indexed items.
func (f Filter) keep(r *vault.Reader, kind memory.Kind) func(index.Item) bool {
	visible := r.Sees(kind)
	if f.Withheld {
		visible = r.Withholds(kind)
	}
	from, to := f.From.UnixMilli(), f.To.UnixMilli()
	bounded := !f.To.IsZero()
	speakers := r.Speakers(f.Source, f.Agent)
	var thread uint32
	if f.Conversation != "" {
		if thread = r.Thread(f.Conversation); thread == 0 {
			return func(index.Item) bool { return false }
		}
	}
	return func(item index.Item) bool {
		return item.Time >= from && (!bounded || item.Time < to) &&
			visible(item) &&
			(thread == 0 || item.Thread == thread) &&
			(speakers == nil || speakers[item.Speaker])
	}
}

// Hit is one item found.
type Hit struct {
	vault.Handle
	// Nearby is set for a message that matched only through its neighbours.
	Nearby bool
	// Alike is set for an item that is near the query in meaning.
	Alike bool

	nearest Span // the passage that is nearest, if the item was compared
}

// Results are the hits of one kind, best first.
type Results struct {
	Hits []Hit
	*matcher
}

// finder is one search among the items of one kind.
type finder struct {
	*matcher
	r      *vault.Reader
	kind   memory.Kind
	keep   func(index.Item) bool
	scores *index.Scores
	around *surroundings // nil except for messages

	// These are nil in a search by keyword alone.
	probe      *vault.Probe
	scans      []func() []vault.Near
	likenesses map[uint32]likeness
}

// Find returns the n best items of one kind. Asking for more never changes the
// order of the first n.
func Find(r *vault.Reader, kind memory.Kind, q *Query, filter Filter, n int) (Results, error) {
	if filter.MessagesOnly() && kind != memory.KindMessage && kind != memory.KindConversation {
		return Results{}, nil
	}
	if q.meaning != nil && q.meaning.space.Generation != r.Embedding().Generation {
		q.meaning, q.ranking = nil, Ranking{Mode: Keyword, Shortfall: "the embedder has just changed"}
	}
	if q.related != nil && len(q.terms) == 0 { // small talk is like other small talk, but has no subject
		return Results{}, nil
	}
	if q.meaning != nil && (filter.Withheld || !vault.KindOf(kind).Embedded()) {
		plain := *q
		if plain.ranking.Mode = Hybrid; !vault.KindOf(kind).Embedded() {
			plain.meaning = nil
		}
		q = &plain
	}
	f := &finder{r: r, kind: kind, keep: filter.keep(r, kind)}
	if q.meaning != nil {
		f.seek(q)
	}
	query, err := q.termsFor(r, kind)
	if err != nil {
		return Results{}, err
	}
	if f.scores, err = r.Score(kind, query); err != nil {
		return Results{}, err
	}
	defer f.scores.Release()

	f.matcher = newMatcher(q, query, f.scores.Rarity)
	if kind == memory.KindMessage {
		f.around = newSurroundings(f.scores, q, query, f.keep)
	}
	if q.related != nil {
		return Results{f.relatives(n), f.matcher}, nil
	}
	return Results{f.best(n), f.matcher}, nil
}

func (f *finder) byWords(n int) []index.Hit {
	if f.around != nil {
		return f.around.best(n)
	}
	return f.scores.Best(n, f.keep)
}

func (f *finder) best(n int) (hits []Hit) {
	seen := map[uint32]bool{}
	// fill reports whether the page is full.
	fill := func(ranked []index.Hit) bool {
		for _, hit := range ranked {
			if len(hits) < n && !seen[hit.Num] && f.holdsPhrases(hit.Num) {
				hits = append(hits, f.hit(hit.Num))
			}
			seen[hit.Num] = true
		}
		return len(hits) == n
	}
	if f.query.meaning != nil {
		leaders := f.blend()
		if f.query.ranking.Mode == Best {
			leaders = slices.DeleteFunc(leaders, func(hit index.Hit) bool { return !f.holdsPhrases(hit.Num) })
			f.rerank(leaders)
		}
		if fill(leaders) {
			return hits
		}
	}
	// Phrases are confirmed in the text, so it may take several rounds, each
	// reaching deeper, to fill the page.
	for depth := n; ; depth *= 8 {
		if ranked := f.byWords(depth); fill(ranked) || len(ranked) < depth {
			return hits
		}
	}
}

func (f *finder) hit(num uint32) Hit {
	l := f.likenessOf(num)
	alike := l.value >= foundLikeness
	return Hit{Handle: vault.Handle{Kind: f.kind, Num: num}, Nearby: f.scores.Of(num) == 0 && !alike, Alike: alike, nearest: l.Span}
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

// holdsPhrases checks in an item's text what the index cannot.
func (f *finder) holdsPhrases(num uint32) bool {
	if f.query.phrases == nil {
		return true
	}
	_, text := f.r.Indexed(vault.Handle{Kind: f.kind, Num: num})
	return !slices.Contains(f.held(text.Fields)[f.firstPhrase:], false)
}

// Within returns the items that lie in the filter's range of time.
func (f Filter) Within(r *vault.Reader, items []vault.Handle) []vault.Handle {
	if f.From.IsZero() && f.To.IsZero() || len(items) == 0 {
		return items
	}
	keep := f.keep(r, items[0].Kind)
	return slices.DeleteFunc(items, func(h vault.Handle) bool {
		item, _ := r.Indexed(h)
		return !keep(item)
	})
}
