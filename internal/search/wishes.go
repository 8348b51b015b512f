package search

import (
	"slices"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// A lasting wish, such as "always give me metric units", bears on every later
// request about its subject. Yet it shares few words with them, and answers none.
const (
	// So the best placedWishes that are strong matches get one place in each wishSpacing.
	placedWishes, wishSpacing = 2, 5
)

// wishTerms flag the messages that may state one.
var wishTerms = sync.OnceValue(func() (wishes []index.Term) {
	for term := range termSet("always prefer favourite favorite") {
		wishes = append(wishes, index.Term{Text: term, Flags: wishFlag})
	}
	return wishes
})

func withWishes(kind memory.Kind, query []index.Term) []index.Term {
	if kind != memory.KindMessage {
		return query
	}
	return slices.Concat(query, wishTerms())
}

// isWish reports whether a message is a person's turn to an assistant, with a word of a lasting wish.
func (f *finder) isWish(num uint32) bool {
	return f.scores.Flags(num)&wishFlag != 0 && !f.scores.IsAssistant(num) && f.bestPartner(num) != 0
}

// placeWishes moves the best wishes up to where they are seen, but never ahead of the best hits.
func (f *finder) placeWishes() {
	placed := 0
	for i, hit := range f.leaders {
		opener := f.scores.Item(f.opener(hit.Num))
		if !f.isWish(opener.Num) || opener.Superseded || !f.keep(opener) {
			continue
		}
		if placed++; i >= placed*wishSpacing && f.strength(opener.Num) >= 1 {
			to := placed*wishSpacing - 1
			copy(f.leaders[to+1:], f.leaders[to:i])
			f.leaders[to] = index.Hit{Num: opener.Num, Score: hit.Score}
		}
		if placed == placedWishes {
			return
		}
	}
}
