package search

import (
	"math/bits"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/vault"
)

// A message is rarely understood alone: an answer leans on its question's
// words, and a conversation keeps to its subject.
const (
	adjacentShare     = 0.4  // of the score of the message before and after
	secondShare       = 0.15 // of the score of those two away
	conversationShare = 0.3  // of the best score, for being in the best conversation
	authorBoost       = 1.5  // for being written by someone the query names
	periodBoost       = 1.5  // for being written at a time the query names

	// authorWeight lets a name alone find what that person wrote.
	authorWeight = 0.05
	// mentionWeight is for an author's name inside a message, when the query has
	// other words: there it is mostly someone else's greeting.
	mentionWeight = 0.3

	// contextDepth is how many of the best messages are ranked again in context.
	contextDepth = 200
)

// Each message is flagged with the query's terms that it holds, which share
// flags if there are more than termFlags, and with whether the query names its author.
const (
	termFlags  = 15
	authorFlag = 1 << termFlags
)

// withAuthors flags the terms of a query, and adds the author terms for those
// that name one.
func withAuthors(r *vault.Reader, query []index.Term) ([]index.Term, error) {
	names := make([]string, len(query))
	for i, term := range query {
		names[i], query[i].Flags = index.AuthorTerm(term.Text), 1<<(i%termFlags)
	}
	rarities, err := r.Rarity(memory.KindMessage, names)
	hasOtherWords := slices.Contains(rarities, 0)
	for i, rarity := range rarities {
		if rarity == 0 {
			continue
		}
		if hasOtherWords {
			query[i].Weight *= mentionWeight
		}
		query = append(query, index.Term{Text: names[i], Weight: authorWeight, Flags: authorFlag})
	}
	return query, err
}

// surroundings ranks messages by their own score and by what surrounds them. A
// sensitive message neither lends its score nor is found through another's.
type surroundings struct {
	*index.Scores
	keep func(index.Item) bool
	// widen lets a message be found through its neighbours alone.
	widen  bool
	period period
	worth  [termFlags + 1]float32 // of the terms behind each flag

	bestOwn, bestThread float32 // set by best
}

func newSurroundings(scores *index.Scores, q *Query, query []index.Term, keep func(index.Item) bool) *surroundings {
	s := &surroundings{Scores: scores, keep: keep, widen: q.topics > 1 && q.phrases == nil && q.related == nil, period: q.period}
	for i, term := range query {
		if term.Flags != 0 {
			s.worth[bits.TrailingZeros16(term.Flags)] += float32(term.Weight * scores.Rarity[i])
		}
	}
	return s
}

// best returns the n best messages.
func (s *surroundings) best(n int) []index.Hit {
	own := s.Best(max(n, contextDepth), s.keep)
	if len(own) == 0 {
		return nil
	}
	leaders := slices.Clip(own[:min(len(own), contextDepth)])
	rest := own[len(leaders):]
	if s.period.named() {
		leaders = append(leaders, s.Best(contextDepth, func(item index.Item) bool { return s.period.holds(item.Time) && s.keep(item) })...)
	}
	chosen := make(map[uint32]bool, 3*len(leaders))
	s.bestOwn = own[0].Score
	for _, hit := range leaders {
		chosen[hit.Num] = true
		s.bestThread = max(s.bestThread, s.OfThread(s.Item(hit.Num).Thread))
		for _, near := range [...]uint32{s.Before(hit.Num), s.After(hit.Num)} {
			if s.reaches(hit.Num, near) {
				chosen[near] = true
			}
		}
	}
	ranked := make([]index.Hit, 0, len(chosen)+len(rest))
	for num := range chosen {
		ranked = append(ranked, index.Hit{Num: num, Score: s.score(num)})
	}
	slices.SortFunc(ranked, s.Compare)
	for _, hit := range rest {
		if !chosen[hit.Num] {
			ranked = append(ranked, hit)
		}
	}
	return ranked[:min(n, len(ranked))]
}

// reaches reports whether a message may be found through its neighbour alone.
func (s *surroundings) reaches(from, to uint32) bool {
	return s.widen && to != 0 && !s.Item(from).Sensitive && !s.Item(to).Sensitive && s.keep(s.Item(to))
}

func (s *surroundings) score(num uint32) float32 {
	before, after := s.Before(num), s.After(num)
	score := s.Of(num) +
		adjacentShare*(s.lent(before, num)+s.lent(after, num)) +
		secondShare*(s.lent(s.Before(before), num)+s.lent(s.After(after), num))
	item := s.Item(num)
	if item.Thread == 0 || item.Sensitive {
		score += conversationShare * s.Of(num) // it is its own conversation
	} else if s.bestThread > 0 {
		score += conversationShare * s.bestOwn * s.OfThread(item.Thread) / s.bestThread
	}
	return score * s.boost(num)
}

func (s *surroundings) boost(num uint32) float32 {
	boost := float32(1)
	if s.Flags(num)&authorFlag != 0 {
		boost *= authorBoost
	}
	if s.period.holds(s.Item(num).Time) {
		boost *= periodBoost
	}
	return boost
}

// likenessInContext is score's counterpart for meaning. A message gains from the
// one it answers, and from the nearest of its conversation, as far as they are known.
func (s *surroundings) likenessInContext(nums []uint32, known map[uint32]likeness) []float32 {
	threads := map[uint32]float32{}
	for num, l := range known {
		if item := s.Item(num); item.Thread != 0 && !item.Sensitive {
			threads[item.Thread] = max(threads[item.Thread], l.value)
		}
	}
	values := make([]float32, len(nums))
	for i, num := range nums {
		own, item, before := known[num].value, s.Item(num), s.Before(num)
		asked, thread := own, own
		if !item.Sensitive {
			if thread = max(own, threads[item.Thread]); !s.Item(before).Sensitive {
				asked = max(own, known[before].value)
			}
		}
		values[i] = (own + adjacentShare*(asked-own) + conversationShare*thread) * s.boost(num)
	}
	return values
}

// lent is the part of one message's score that comes from terms another lacks.
// Lending the rest too would rank a run of repeats above the one full match.
func (s *surroundings) lent(from, to uint32) float32 {
	held := s.Flags(from) &^ authorFlag
	if held == 0 || s.Item(from).Sensitive {
		return 0
	}
	return s.Of(from) * s.worthOf(held&^s.Flags(to)) / s.worthOf(held)
}

func (s *surroundings) worthOf(flags uint16) (worth float32) {
	for ; flags != 0; flags &= flags - 1 {
		worth += s.worth[bits.TrailingZeros16(flags)]
	}
	return worth
}
