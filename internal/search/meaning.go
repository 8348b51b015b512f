package search

import (
	"math"
	"slices"

	"mycelium/internal/memory"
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
	// answerLikeness discounts an assistant's likeness. It has many passages, so one is near by chance.
	answerLikeness = 0.8
	// answered is how many of the nearest messages bring in the reply to them.
	answered = 20
	// A message between people gains these parts of the lead that the one before it, and after it, has over it.
	askedShare, repliedShare = 0.5, 0.2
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

// likeness turns a cosine into the value of a [likeness].
func (m *meaning) likeness(similarity float32) float32 {
	return float32((float64(similarity) - m.space.Chance) / max(m.space.Spread, 1e-3))
}

func (f *finder) measure(near vault.Near) likeness {
	value := f.query.meaning.likeness(near.Similarity)
	if f.scores.IsAssistant(near.Num) {
		value *= answerLikeness
	}
	return likeness{Span{Start: near.Start, End: near.End}, max(0, value), true}
}

// seek starts the search by meaning, which needs nothing from the one by words.
func (f *finder) seek(q *Query) {
	f.probe, f.likenesses = f.r.Probe(f.kind, q.meaning.vectorFor(f.kind)), map[uint32]likeness{}
	if q.phrases != nil || q.onlyPeriod { // those are found by their words or their dates
		return
	}
	keep, kind := f.keep, f.kind
	f.scans = append(f.scans, f.probe.Seek(keep))
	if period := q.period; period.named() {
		f.scans = append(f.scans, f.probe.Seek(func(item index.Item) bool {
			return period.has(kind, item) && keep(item)
		}))
	}
}

// blend ranks the leaders by words together with those by meaning.
func (f *finder) blend(byWords []index.Hit) []index.Hit {
	var nums []uint32
	for _, hit := range byWords[:min(len(byWords), blendDepth)] {
		nums = append(nums, hit.Num)
	}
	for _, nearest := range f.scans {
		nums = append(nums, f.byMeaning(nearest())...)
	}
	for _, num := range nums {
		f.likenessOf(f.opener(num))
		f.likenessOf(num)
	}
	slices.Sort(nums)
	nums = slices.Compact(nums)

	words, meaning, threads := make([]float32, len(nums)), make([]float32, len(nums)), f.threadLikenesses()
	var cover float32
	for i, num := range nums {
		words[i], meaning[i] = f.wordScore(num), f.meaningScore(num, threads)
		cover = max(cover, f.heldCover(num))
	}
	// A stray shared word must not count as much as a full match. Nor must the
	// nearest item earn the full share, in a vault with nothing like the query.
	wordShare := float32(math.Sqrt(float64(cover)))
	scaleToOne(words, math.SmallestNonzeroFloat32)
	scaleToOne(meaning, foundLikeness)
	ranked := make([]index.Hit, len(nums))
	for i, num := range nums {
		if !f.likenesses[num].embedded { // it must not sink for being new
			meaning[i] = max(meaning[i], wordShare*words[i]*f.unembeddedShare(num))
		}
		ranked[i] = index.Hit{Num: num, Score: wordShare*words[i] + meaningShare*meaning[i]}
	}
	slices.SortFunc(ranked, f.scores.Compare)
	return ranked
}

// unembeddedShare is how far an item's words stand in for its vectors. An answer
// has no need of that once its turn has vectors, which it gets first.
func (f *finder) unembeddedShare(num uint32) float32 {
	if f.likenesses[f.opener(num)].embedded {
		return 0
	}
	return 1
}

// byMeaning returns the items that are like the query, and the replies to the nearest.
func (f *finder) byMeaning(nearest []vault.Near) (nums []uint32) {
	var found [2]int // of people's items, and of assistants'
	for _, near := range nearest {
		l, count := f.measure(near), &found[0]
		if f.scores.IsAssistant(near.Num) {
			count = &found[1]
		}
		if f.likenesses[near.Num] = l; *count >= blendDepth || l.value < foundLikeness {
			continue
		}
		nums = append(nums, near.Num)
		if reply := f.scores.After(near.Num); *count < answered && f.reaches(near.Num, reply) {
			nums = append(nums, reply)
		}
		*count++
	}
	return nums
}

// threadLikenesses returns the greatest likeness that is known in each conversation.
func (f *finder) threadLikenesses() map[uint32]float32 {
	threads := map[uint32]float32{}
	for num, l := range f.likenesses {
		if item := f.scores.Item(num); item.Thread != 0 && f.visible(item) {
			threads[item.Thread] = max(threads[item.Thread], l.value)
		}
	}
	return threads
}

// meaningScore is wordScore's counterpart for meaning. It uses only the likenesses that are known already.
func (f *finder) meaningScore(num uint32, threads map[uint32]float32) float32 {
	item, own, inExchange := f.scores.Item(num), f.likenesses[num].value, false
	for partner := range f.partners(num) {
		own, inExchange = max(own, partnerShare*f.likenesses[partner].value), true
	}
	score := own
	switch {
	case f.kind != memory.KindMessage:
	case inExchange || item.Assistant:
		score += conversationShare * own
	default:
		lead := func(other uint32) float32 {
			if value := f.likenesses[other].value; value > own && f.visible(f.scores.Item(other)) {
				return value - own
			}
			return 0
		}
		score += askedShare*lead(f.scores.Before(num)) + repliedShare*lead(f.scores.After(num)) +
			conversationShare*max(own, threads[item.Thread])
		if item.Thread != 0 {
			score *= substance(item)
		}
	}
	return score * f.boost(item)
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
