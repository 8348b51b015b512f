package search

import (
	"slices"

	"mycelium/internal/index"
	"mycelium/internal/memory"
	"mycelium/internal/vault"
)

// A message is rarely understood alone: an answer leans on its question's
// words, and a conversation keeps to its subject. docs/search.md gives what
// each of these adds.
const (
	adjacentShare     = 0.3 // of the score of the message before and after
	secondShare       = 0.1 // of the score of those two away
	conversationShare = 0.3 // of the best score, for being in the best conversation
	authorBoost       = 1.5 // for being written by someone the query names

	// authorWeight lets a name alone find what that person wrote.
	authorWeight = 0.05
	// mentionWeight is for an author's name inside a message, when the query has
	// other words: there it is mostly someone else's greeting.
	mentionWeight = 0.3

	// contextDepth is how many of the best messages are ranked again in context.
	contextDepth = 200
)

// withAuthors adds the author terms for the words of a query that name one.
func withAuthors(r *vault.Reader, query []index.Term) ([]index.Term, error) {
	names := make([]string, len(query))
	for i, term := range query {
		names[i] = index.AuthorTerm(term.Text)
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
		query = append(query, index.Term{Text: names[i], Weight: authorWeight, Flag: true})
	}
	return query, err
}

// inContext returns the n best messages, counting what surrounds each. With
// widen, a message may be found through its neighbours alone. A sensitive
// message neither lends its score nor is found that way.
func inContext(s *index.Scores, n int, keep func(*index.Item) bool, widen bool) []index.Hit {
	own := s.Best(max(n, contextDepth), keep)
	if len(own) == 0 {
		return nil
	}
	leaders := own[:min(len(own), contextDepth)]
	chosen := make(map[uint32]bool, 3*len(leaders))
	var bestThread float32
	for _, hit := range leaders {
		chosen[hit.Num] = true
		item := s.Item(hit.Num)
		bestThread = max(bestThread, s.OfThread(item.Thread))
		if !widen || item.Sensitive {
			continue
		}
		for _, near := range [...]uint32{s.Before(hit.Num), s.After(hit.Num)} {
			if near != 0 && !s.Item(near).Sensitive && keep(s.Item(near)) {
				chosen[near] = true
			}
		}
	}

	lent := func(num uint32) float32 {
		if s.Item(num).Sensitive {
			return 0
		}
		return s.Of(num)
	}
	ranked := make([]index.Hit, 0, len(chosen)+len(own)-len(leaders))
	for num := range chosen {
		before, after := s.Before(num), s.After(num)
		score := s.Of(num) + adjacentShare*(lent(before)+lent(after)) + secondShare*(lent(s.Before(before))+lent(s.After(after)))
		if item := s.Item(num); item.Thread == 0 || item.Sensitive {
			score += conversationShare * s.Of(num) // it is its own conversation
		} else if bestThread > 0 {
			score += conversationShare * leaders[0].Score * s.OfThread(item.Thread) / bestThread
		}
		if s.Flagged(num) {
			score *= authorBoost
		}
		ranked = append(ranked, index.Hit{Num: num, Score: score})
	}
	slices.SortFunc(ranked, s.Compare)
	for _, hit := range own[len(leaders):] {
		if !chosen[hit.Num] {
			ranked = append(ranked, hit)
		}
	}
	return ranked[:min(n, len(ranked))]
}
