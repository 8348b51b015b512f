package search

import (
	"math"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// leadDepth is how many of the best items are ranked again, with what surrounds them.
const leadDepth = 200

// In a chat between people a message is rarely understood alone: an answer leans
// on its question's words, and a conversation keeps to its subject. An exchange
// with an assistant stands by itself.
const (
	adjacentShare     = 0.4  // of the score of the message before and after
	secondShare       = 0.15 // of the score of those two away
	conversationShare = 0.3  // of the best score, for being in the best conversation
)

// What a score is multiplied by.
const (
	authorBoost     = 1.5 // for being written by someone the query names
	periodBoost     = 2.5 // for being written at a time the query names
	supersededBoost = 0.3 // for having been edited away
)

// byWords ranks the items that have the most of the query's words, and those next to them.
func (f *finder) byWords() []index.Hit {
	best := f.scores.Best(leadDepth, f.keeps)
	if len(best) == 0 {
		return nil
	}
	f.bestOwn = best[0].Score
	if f.query.phrases == nil && f.query.related == nil {
		f.weighPairs(best)
		best = append(best, f.findQuoted()...)
	}
	if f.query.period.named() {
		from, to := f.query.period.from.UnixMilli(), f.query.period.to.UnixMilli()
		inPeriod := func(num uint32) bool {
			if at := f.scores.Time(num); f.kind != memory.KindDocument && (at < from || at >= to) {
				return false // without reading the rest of the item
			}
			return f.during(f.scores.Item(num)) && f.keeps(num)
		}
		best = append(best, f.scores.Best(leadDepth, inPeriod)...)
	}
	nums := make([]uint32, 0, 3*len(best))
	for _, hit := range best {
		nums = append(nums, hit.Num)
		f.bestThread = max(f.bestThread, f.scores.OfThread(f.scores.Item(hit.Num).Thread))
		for _, near := range [...]uint32{f.scores.Before(hit.Num), f.scores.After(hit.Num)} {
			if f.reaches(hit.Num, near) {
				nums = append(nums, near)
			}
		}
	}
	slices.Sort(nums)
	ranked := make([]index.Hit, 0, len(nums))
	for _, num := range slices.Compact(nums) {
		ranked = append(ranked, index.Hit{Num: num, Score: f.wordScore(num)})
	}
	slices.SortFunc(ranked, f.scores.Compare)
	return ranked
}

// reaches reports whether a message between people may be found through its
// neighbour alone. One word or a phrase asks only for the messages that hold it.
func (f *finder) reaches(from, to uint32) bool {
	if q := f.query; to == 0 || q.topics < 2 || q.phrases != nil || q.related != nil {
		return false
	}
	if f.scores.IsAssistant(from) || f.scores.IsAssistant(to) {
		return false
	}
	return f.keeps(to)
}

// own is the score of an item's own words.
func (f *finder) own(num uint32) float32 { return f.scores.Of(num) + f.closeness[num] }

// wordScore is the score of an item with what surrounds it.
func (f *finder) wordScore(num uint32) float32 {
	item, score, partner := f.scores.Item(num), f.own(num), f.bestPartner(num)
	switch {
	case f.kind != memory.KindMessage:
	case partner != 0 || item.Assistant || item.Thread == 0 || item.Sensitive:
		// It is its own conversation.
		score = (score + partnerShare*f.own(partner)) * (1 + conversationShare)
	default:
		before, after := f.scores.Before(num), f.scores.After(num)
		score += adjacentShare*(f.lent(before, num)+f.lent(after, num)) +
			secondShare*(f.lent(f.scores.Before(before), num)+f.lent(f.scores.After(after), num))
		if f.bestThread > 0 {
			score += conversationShare * f.bestOwn * f.scores.OfThread(item.Thread) / f.bestThread
		}
		score *= substance(item)
	}
	return score * f.boost(item)
}

const fullLength, lengthPower = 40, 0.2

// substance discounts a very short message between people. BM25 favours it for
// being short, but it is mostly a greeting or a reaction.
func substance(item index.Item) float32 {
	return float32(math.Pow(min(1, float64(item.Length+1)/float64(fullLength)), float64(lengthPower)))
}

func (f *finder) boost(item index.Item) float32 {
	boost, flags := float32(1), f.scores.Flags(item.Num)
	if flags&authorFlag != 0 {
		boost *= authorBoost
	}
	if f.during(item) {
		boost *= periodBoost
	}
	if item.Superseded {
		boost *= supersededBoost
	}
	return boost
}

// during reports whether an item is from the time that the query names.
func (f *finder) during(item index.Item) bool { return f.query.period.has(f.kind, item) }

// lent is the part of one message's score that comes from terms another lacks.
// Lending the rest too would rank a run of repeats above the one full match.
func (f *finder) lent(from, to uint32) float32 {
	held := f.scores.Flags(from) & anyTerm
	if held == 0 || !f.visible(f.scores.Item(from)) {
		return 0
	}
	return f.scores.Of(from) * f.worth.of(held&^f.scores.Flags(to)) / f.worth.of(held)
}
