package search

import (
	"math"
	"slices"

	"mycelium/internal/store/index"
	"mycelium/internal/store/vault"
)

const (
	// foundLikeness is enough to find an item that has no word of the query.
	foundLikeness = 2.5
	// blendDepth is how many of the best by words, and by meaning, are blended.
	blendDepth = 100
	// meaningShare is what the nearest item gains, where one that holds every
	// word of the query gains 1. So an exact match stays ahead of a paraphrase.
	meaningShare = 0.75
	// answered is how many of the nearest messages bring in the reply to them.
	answered = 20
)

// likeness says how near an item's nearest passage is to the query.
type likeness struct {
	Span
	// value is in standard deviations above the similarity of unrelated texts, so
	// that one threshold serves every model.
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
	return likeness{Span{Start: near.Start, End: near.End}, float32(max(0, value)), true}
}

// seek starts the search by meaning, which needs nothing from the one by words.
func (f *finder) seek(q *Query) {
	f.probe, f.likenesses = f.r.Probe(f.kind, q.meaning.vectorFor(f.kind)), map[uint32]likeness{}
	if q.phrases != nil { // an item that holds a phrase is found by its words
		return
	}
	keep := f.keep
	f.scans = append(f.scans, f.probe.Seek(keep))
	if period := q.period; period.named() {
		f.scans = append(f.scans, f.probe.Seek(func(item index.Item) bool { return period.holds(item.Time) && keep(item) }))
	}
}

// blend ranks the leaders by words and by meaning together.
func (f *finder) blend() []index.Hit {
	var nums []uint32
	for _, hit := range f.byWords(blendDepth) {
		nums = append(nums, hit.Num)
	}
	for _, nearest := range f.scans {
		nums = append(nums, f.byMeaning(nearest())...)
	}
	slices.Sort(nums)
	nums = slices.Compact(nums)

	words, meaning := make([]float32, len(nums)), make([]float32, len(nums))
	for i, num := range nums {
		words[i], meaning[i] = f.scores.Of(num), f.likenessOf(num).value
	}
	coverage := f.coverage(words)
	if f.around != nil {
		meaning = f.around.likenessInContext(nums, f.likenesses)
		for i, num := range nums {
			words[i] = f.around.score(num)
		}
	}
	// In a vault with nothing like the query, the nearest item earns less than the full share.
	scaleToOne(words, math.SmallestNonzeroFloat32)
	scaleToOne(meaning, foundLikeness)
	ranked := make([]index.Hit, len(nums))
	for i, num := range nums {
		if !f.likenesses[num].embedded { // it must not sink for being new
			meaning[i] = coverage * words[i]
		}
		ranked[i] = index.Hit{Num: num, Score: coverage*words[i] + meaningShare*meaning[i]}
	}
	slices.SortFunc(ranked, f.scores.Compare)
	return ranked
}

// byMeaning returns the items that are like the query, and the replies to the nearest.
func (f *finder) byMeaning(nearest []vault.Near) (nums []uint32) {
	for i, near := range nearest {
		l := f.measure(near)
		if f.likenesses[near.Num] = l; i >= blendDepth || l.value < foundLikeness {
			continue
		}
		nums = append(nums, near.Num)
		if f.around != nil && i < answered {
			if reply := f.scores.After(near.Num); f.around.reaches(near.Num, reply) {
				nums = append(nums, reply)
			}
		}
	}
	return nums
}

// coverage says how much of the query the best of some keyword scores accounts
// for. A stray shared word must not count as much as a full match.
func (f *finder) coverage(scores []float32) float32 {
	unseen := math.Log(2 * float64(f.r.Stored(f.kind)+1)) // the rarity of a term that no item holds
	var full, best float32
	for i, term := range f.terms {
		if rarity := f.scores.Rarity[i]; rarity > 0 {
			full += float32(term.Weight * rarity)
		} else {
			full += float32(term.Weight * unseen)
		}
	}
	for _, score := range scores {
		best = max(best, score)
	}
	if best >= full {
		return 1
	}
	return best / full
}

// scaleToOne divides values by the greatest of them, or by least if that is greater.
func scaleToOne(values []float32, least float32) {
	for _, value := range values {
		least = max(least, value)
	}
	for i := range values {
		values[i] /= least
	}
}
