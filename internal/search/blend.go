package search

import (
	"slices"

	"mycelium/internal/index"
	"mycelium/internal/vault"
)

// Likeness is a similarity in standard deviations above that of unrelated texts,
// so that one threshold serves every model.
const (
	// foundLikeness is enough to find an item that has no word of the query.
	foundLikeness = 2.5
	// blendDepth is how many of the best by words, and by meaning, are blended.
	blendDepth = 100
	// meaningShare is the weight of meaning, where that of words is 1.
	meaningShare = 1.0
)

// likeness is how near an item's nearest passage is to the query.
type likeness struct {
	Span
	value    float32
	embedded bool
}

// likenessOf compares an item with the query, at most once.
func (f *finder) likenessOf(num uint32) likeness {
	l, known := f.likenesses[num]
	if !known && f.probe != nil {
		if near, ok := f.probe.To(num); ok {
			l = f.measure(near)
		}
		f.likenesses[num] = l
	}
	return l
}

func (f *finder) measure(near vault.Near) likeness {
	space := f.query.meaning.space
	value := (float64(near.Similarity) - space.Chance) / max(space.Spread, 1e-3)
	return likeness{Span{Start: near.Start, End: near.End}, float32(value), true}
}

// blend ranks the leaders by words and by meaning together.
func (f *finder) blend() []index.Hit {
	f.probe, f.likenesses = f.r.Probe(f.kind, f.query.meaning.vector), map[uint32]likeness{}
	byWords := map[uint32]float32{}
	var bestWords, bestLikeness float32
	for _, hit := range f.byWords(blendDepth) {
		byWords[hit.Num], bestWords = hit.Score, max(bestWords, hit.Score)
	}
	if f.query.phrases == nil {
		for i, near := range f.probe.Nearest(f.keep) {
			l := f.measure(near)
			f.likenesses[near.Num] = l
			if _, held := byWords[near.Num]; !held && i < blendDepth && l.value >= foundLikeness {
				byWords[near.Num] = f.scores.Of(near.Num)
			}
		}
	}
	for num := range byWords {
		bestLikeness = max(bestLikeness, f.likenessOf(num).value)
	}
	ranked := make([]index.Hit, 0, len(byWords))
	for num, score := range byWords {
		words := score / max(bestWords, 1e-9)
		meaning := words
		if l := f.likenessOf(num); l.embedded {
			meaning = max(0, l.value) / max(bestLikeness, foundLikeness)
		}
		ranked = append(ranked, index.Hit{Num: num, Score: words + meaningShare*meaning})
	}
	slices.SortFunc(ranked, f.scores.Compare)
	return ranked
}
