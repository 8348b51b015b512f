package search

import (
	"iter"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/vault"
)

// Counting stops after this many hits. It stops sooner for a phrase, which must be confirmed in each text.
const (
	countLimit       = 1000
	phraseCountLimit = 20
)

type itemTest = func(index.Item) bool

// finder is one search among the items of one kind.
type finder struct {
	*matcher
	r     *vault.Reader
	kind  memory.Kind
	group *Group
	// visible accepts the items that the reader may see, and keep those of them that the filter lets through.
	visible, keep itemTest

	scores *index.Scores
	worth  flagWorth
	// closeness is what items gain for having the query's words together.
	closeness map[uint32]float32
	// quoted holds the items that the query quotes.
	quoted map[uint32]bool
	// The scores of the best item and of the best conversation, by words.
	bestOwn, bestThread float32

	// These are nil in a search by keyword alone.
	probe      *vault.Probe
	scans      []func() []vault.Near
	likenesses map[uint32]likeness

	subject   subject
	strengths map[uint32]float32
	confirmed map[uint32]bool // whether items hold the query's phrases
	leaders   []index.Hit     // the best few, one for each exchange
	earlier   map[uint32]bool
}

// newFinder scores the items of a kind. The caller releases the scores.
func newFinder(r *vault.Reader, kind memory.Kind, q *Query, filter Filter, visible itemTest) (*finder, error) {
	if q.meaning != nil && !vault.KindOf(kind).Embedded() {
		byKeyword := *q
		byKeyword.meaning = nil
		q = &byKeyword
	}
	f := &finder{
		r: r, kind: kind, visible: visible, closeness: map[uint32]float32{},
		strengths: map[uint32]float32{}, confirmed: map[uint32]bool{}, quoted: map[uint32]bool{},
	}
	passes := filter.keep(r, kind)
	f.keep = func(item index.Item) bool {
		return passes(item) && (q.related == nil || !item.Superseded) && f.visible(item)
	}
	if q.meaning != nil {
		f.seek(q)
	}
	query, err := q.termsFor(r, kind)
	if err != nil {
		return nil, err
	}
	if f.scores, err = r.Score(kind, withWishes(kind, query)); err != nil {
		return nil, err
	}
	f.matcher, f.worth = newMatcher(q, query, f.scores.Rarity), newFlagWorth(query, f.scores.Rarity)
	f.subject = f.newSubject()
	f.group = &Group{Kind: kind, matcher: f.matcher}
	r.RequirePhrases(f.scores, q.phrases)
	return f, nil
}

// find fills the group with the first n hits, and at least those that are judged.
func (f *finder) find(sort Sort, n int) {
	ranked, all := f.byRelevance(n), f.matches()
	switch {
	case f.query.related != nil:
		ranked = slices.Values(f.relatives())
		all = ranked
	case f.query.onlyPeriod:
		ranked = f.inPeriod(sort)
		all = ranked
	case sort == Newest || sort == Oldest:
		ranked = slices.Values(f.byTime(sort))
		all = ranked
	}
	counted := f.newSet() // of exchanges
	g := f.group
	for num := range f.distinct(ranked, counted) {
		if g.Hits = append(g.Hits, f.hit(num)); len(g.Hits) >= max(n, judgedHits) {
			break
		}
	}
	limit := countLimit
	if f.query.phrases != nil {
		limit = phraseCountLimit
	}
	limit = max(limit, len(g.Hits))
	for range f.distinct(all, counted) {
		if g.Uncounted = counted.size > limit; g.Uncounted {
			break
		}
	}
	g.Total = min(counted.size, limit)
}

// distinct yields the first item of each exchange that is not yet seen, among those that hold the query's phrases.
func (f *finder) distinct(nums iter.Seq[uint32], seen *itemSet) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for num := range nums {
			if opener := f.opener(num); !seen.has(opener) && f.holdsPhrases(num) {
				if seen.add(opener); !yield(num) {
					return
				}
			}
		}
	}
}

// byRelevance yields the matches best first. It may yield one more than once.
func (f *finder) byRelevance(n int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		f.lead()
		for _, hit := range f.leaders {
			if !yield(hit.Num) {
				return
			}
		}
		// Past the leaders, items go by their own words alone. Each round reaches deeper.
		for depth := 2 * max(n, leadDepth); ; depth *= 8 {
			ranked := f.scores.Best(depth, f.keeps)
			for _, hit := range ranked {
				if !yield(hit.Num) {
					return
				}
			}
			if len(ranked) < depth {
				return
			}
		}
	}
}

// lead ranks the best items with all that the query's mode allows.
func (f *finder) lead() {
	f.leaders = f.byWords()
	if f.query.meaning != nil {
		f.leaders = f.blend(f.leaders)
	}
	if f.query.phrases == nil { // or else a half that lacks the phrase could hide the half that has it
		seen := f.newSet()
		f.leaders = slices.DeleteFunc(f.leaders, func(hit index.Hit) bool {
			opener := f.opener(hit.Num)
			repeated := seen.has(opener)
			seen.add(opener)
			return repeated
		})
	}
	// Where the very words were asked for and found, the reranker has nothing to add.
	if f.query.meaning != nil && f.query.ranking.Mode == Best && f.query.phrases == nil && len(f.quoted) == 0 {
		f.rerank()
	}
	f.orderInTime()
	if f.query.phrases == nil && len(f.quoted) == 0 {
		f.placeWishes()
	}
}

// matches yields everything that byRelevance does, in no order.
func (f *finder) matches() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, hit := range f.leaders {
			if !yield(hit.Num) {
				return
			}
		}
		for num := range f.scores.Matches(0) {
			if f.keeps(num) && !yield(num) {
				return
			}
		}
	}
}

func (f *finder) keeps(num uint32) bool { return f.keep(f.scores.Item(num)) }

func (f *finder) handle(num uint32) vault.Handle { return vault.Handle{Kind: f.kind, Num: num} }

// text returns an item's text, for ranking. Its credentials are not masked.
func (f *finder) text(num uint32) string {
	_, text := f.r.Indexed(f.handle(num))
	return text.Fields[0]
}

func (f *finder) hit(num uint32) Hit {
	hit := f.half(num)
	hit.Nearby = f.scores.Of(num) == 0 && !hit.Alike && !f.query.onlyPeriod
	hit.Earlier = f.earlier[num]
	if partner := f.bestPartner(num); partner != 0 && f.keeps(partner) {
		hit.Partner = new(f.half(partner))
	}
	return hit
}

// half describes an item by itself.
func (f *finder) half(num uint32) Hit {
	l := f.likenessOf(num)
	return Hit{Handle: f.handle(num), Alike: l.value >= foundLikeness, nearest: l.Span}
}

// holdsPhrases checks in an item's text what the index cannot.
func (f *finder) holdsPhrases(num uint32) bool {
	if f.query.phrases == nil {
		return true
	}
	holds, known := f.confirmed[num]
	if !known {
		_, text := f.r.Indexed(f.handle(num))
		holds = !slices.Contains(f.held(text.Fields)[f.firstPhrase:], false)
		f.confirmed[num] = holds
	}
	return holds
}
