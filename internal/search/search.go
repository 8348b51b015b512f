// Package search ranks a vault's items against a query, and finds the passage
// of each that matched.
package search

import (
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Sort is an order of hits. The zero value is [ByRelevance].
type Sort string

// The orders. Those by time leave out the items that match only a little.
const (
	ByRelevance Sort = "relevance"
	Newest      Sort = "newest"
	Oldest      Sort = "oldest"
)

// Request says where to search, and for how much.
type Request struct {
	Kinds []memory.Kind
	Filter
	Sort Sort
	// Limit is the most hits of each kind. Raising it never changes the order of those before.
	Limit int
}

// Answer is what a search found.
type Answer struct {
	// Groups holds each kind that has hits, in the order of the request.
	Groups []*Group
	// Weak is set if nothing bears on the query. Groups then holds only the few nearest items.
	Weak bool
	// LeftOut lists the kinds with matches that were too weak to show beside the rest.
	LeftOut []memory.Kind
}

// Group is the hits of one kind, in order.
type Group struct {
	Kind memory.Kind
	Hits []Hit
	// Total is how many hits there are, those past the limit included. If
	// Uncounted is set, counting stopped there.
	Total     int
	Uncounted bool
	*matcher
}

// Hit is one item found. A person's turn and its answer make one hit.
type Hit struct {
	vault.Handle
	// Partner is the other half of a message's exchange, if that may be shown.
	Partner *Hit
	// Nearby is set for a message that matched only through its neighbours.
	Nearby bool
	// Alike is set for an item that is near the query in meaning.
	Alike bool
	// Earlier is set if the query asks how things are now, and a later hit speaks of the same.
	Earlier bool

	nearest Span // the passage that is nearest, if the item was compared
}

const (
	// nearMisses is how many items a search shows when none bears on the query.
	nearMisses = 3
	// paddingShare is the part of the best hit's strength that a hit of another kind needs.
	paddingShare = 0.5
)

// Find searches the items that r may see, and has it count those that it withholds.
func Find(r *vault.Reader, q *Query, request Request) (Answer, error) {
	if q.meaning != nil && q.meaning.space.Generation != r.Embedding().Generation {
		q.meaning, q.ranking = nil, Ranking{Mode: Keyword, Shortfall: "the embedder has just changed"}
	}
	if q.related != nil && len(q.terms) == 0 { // small talk is like other small talk, but has no subject
		return Answer{}, nil
	}
	if err := q.respell(r, request.Kinds); err != nil {
		return Answer{}, err
	}
	var finders []*finder
	for _, kind := range request.Kinds {
		if !request.allows(kind) {
			continue
		}
		if err := countWithheld(r, kind, q, request); err != nil {
			return Answer{}, err
		}
		f, err := newFinder(r, kind, q, request.Filter, r.Sees(kind))
		if err != nil {
			return Answer{}, err
		}
		defer f.scores.Release()
		if f.find(request.Sort, request.Limit); len(f.group.Hits) > 0 {
			finders = append(finders, f)
		}
	}
	var answer Answer
	if q.related == nil {
		answer = sift(finders)
	}
	for _, f := range finders {
		if f.group.Hits = f.group.Hits[:min(len(f.group.Hits), request.Limit)]; len(f.group.Hits) > 0 {
			answer.Groups = append(answer.Groups, f.group)
		}
	}
	return answer, nil
}

// countWithheld tells r of the strong matches that its viewer would see by asking for sensitive items.
func countWithheld(r *vault.Reader, kind memory.Kind, q *Query, request Request) error {
	withheld := r.Withholds(kind)
	if withheld == nil {
		return nil
	}
	unreranked := *q
	unreranked.ranking.Mode = Hybrid
	f, err := newFinder(r, kind, &unreranked, request.Filter, withheld)
	if err != nil {
		return err
	}
	defer f.scores.Release()
	f.find(ByRelevance, request.Limit)
	for _, hit := range f.group.Hits {
		if q.related != nil || !hit.Nearby && f.strength(hit.Num) >= 1 {
			r.Withhold(hit.Handle)
		}
	}
	return nil
}

// sift takes out the hits that would only pad an answer or, if no hit is strong, all but the nearest few.
func sift(finders []*finder) (answer Answer) {
	var best float32
	strengths := make([]float32, len(finders))
	for i, f := range finders {
		strengths[i] = f.bestStrength(len(finders) == 1)
		best = max(best, strengths[i])
	}
	if answer.Weak = best < 1; answer.Weak {
		keepNearest(finders)
		return answer
	}
	if len(finders) == 1 {
		return answer
	}
	for i, f := range finders {
		bar := max(1, paddingShare*best)
		if f.kind == memory.KindFact || f.kind == memory.KindEntity { // they are short, and say much in few words
			bar = 1
		}
		g, weak := f.group, func(hit Hit) bool { return f.strength(hit.Num) < bar }
		// Messages are the bulk of a vault, and the one that is wanted is often far down their list.
		if strengths[i] >= bar && f.kind == memory.KindMessage {
			continue
		}
		end := 0
		if strengths[i] >= bar {
			if end = f.lastStrong(weak); end == len(g.Hits) {
				continue
			}
		}
		g.cutTo(end)
		answer.LeftOut = append(answer.LeftOut, f.kind)
	}
	return answer
}

// lastStrong returns how many hits to keep: the leaders up to the last that is
// strong, and after a strong last leader, those up to the first that is weak.
func (f *finder) lastStrong(weak func(Hit) bool) int {
	hits := f.group.Hits
	end := min(len(hits), judgedHits)
	for end > 0 && weak(hits[end-1]) {
		end--
	}
	if end < judgedHits {
		return end
	}
	if first := slices.IndexFunc(hits[end:], weak); first >= 0 {
		return end + first
	}
	return len(hits)
}

// keepNearest cuts the hits of all kinds to the few that are least weak.
func keepNearest(finders []*finder) {
	kept := make([]int, len(finders))
	for range nearMisses {
		next, best := -1, float32(-1)
		for i, f := range finders {
			if hits := f.group.Hits; kept[i] < len(hits) && f.strength(hits[kept[i]].Num) > best {
				next, best = i, f.strength(hits[kept[i]].Num)
			}
		}
		if next >= 0 {
			kept[next]++
		}
	}
	for i, f := range finders {
		f.group.cutTo(kept[i])
	}
}

func (g *Group) cutTo(n int) { g.Hits, g.Total, g.Uncounted = g.Hits[:n], n, false }
