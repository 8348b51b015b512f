package search

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// The ways in which an English question asks for the first or the latest word on a subject.
var (
	asksFirst = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)\b(?:(?:i|we|you) (first)|(first time|at first|earliest|originally|initially))\b`)
	})
	asksLatest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:(?:i|we|you) (last|still)|((?:right )?now|nowadays|current(?:ly)?|` +
			`these days|at the moment|at present|latest|most recent(?:ly)?|last time|anymore))\b`)
	})
)

// orderIn returns the order that a question asks for, if any, and the question without the words that do.
func orderIn(text string) (order Sort, rest string) {
	for _, way := range []struct {
		order   Sort
		pattern *regexp.Regexp
	}{{Oldest, asksFirst()}, {Newest, asksLatest()}} {
		if at := way.pattern.FindStringSubmatchIndex(text); at != nil {
			start := max(at[2], at[4]) // of whichever group matched
			return way.order, text[:start] + text[at[1]:]
		}
	}
	return "", text
}

const (
	// rivalDepth is how many of the leaders may be moved for their dates.
	rivalDepth = 30
	// A rival has this share of the most words, or of the greatest likeness, that a leader has.
	rivalShare = 0.7
	// movedRivals is how many go to the front. The rest keep their places, in case the first is a false match.
	movedRivals = 3
)

// orderInTime answers "now" and "first". Among the messages that speak to the
// question about as well as the best, the latest or the earliest go to the front.
func (f *finder) orderInTime() {
	order := f.query.order
	if order == "" || f.kind != memory.KindMessage || f.query.phrases != nil {
		return
	}
	rivals := f.rivals(f.leaders[:min(len(f.leaders), rivalDepth)])
	f.sortByTime(rivals, order)
	if order == Newest {
		f.earlier = map[uint32]bool{}
		for _, num := range rivals {
			f.earlier[num] = f.scores.Item(num).Time < f.scores.Item(rivals[0]).Time
		}
	}
	front := rivals[:min(len(rivals), movedRivals)]
	place := func(hit index.Hit) uint { return uint(slices.Index(front, hit.Num)) } // the greatest, if absent
	slices.SortStableFunc(f.leaders, func(a, b index.Hit) int { return cmp.Compare(place(a), place(b)) })
}

// rivals returns the statements that speak to the query about as well as the best
// one. What people said is preferred to an assistant's general advice.
func (f *finder) rivals(leaders []index.Hit) (nums []uint32) {
	for _, hit := range leaders {
		if !f.scores.Item(hit.Num).Superseded {
			nums = append(nums, hit.Num)
		}
	}
	if len(nums) > 0 && !f.scores.IsAssistant(nums[0]) {
		nums = slices.DeleteFunc(nums, f.scores.IsAssistant)
	}
	nums = slices.DeleteFunc(nums, f.onlyAsks)
	var mostWords, mostAlike float32
	for _, num := range nums {
		mostWords, mostAlike = max(mostWords, f.heldCover(num)), max(mostAlike, f.likenessOf(num).value)
	}
	return slices.DeleteFunc(nums, func(num uint32) bool {
		words, l := f.heldCover(num), f.likenessOf(num)
		if l.embedded && mostAlike >= foundLikeness {
			// A later statement may share no word, and a shared word may have another sense.
			return l.value < max(rivalShare*mostAlike, foundLikeness)
		}
		return words == 0 || words < rivalShare*mostWords
	})
}

// onlyAsks reports whether a message is one short question, which says nothing of how things are.
func (f *finder) onlyAsks(num uint32) bool {
	const longest = 12 // terms
	if f.scores.Item(num).Length > longest {
		return false
	}
	text, asks := strings.CutSuffix(strings.TrimSpace(f.text(num)), "?")
	return asks && !strings.ContainsAny(text, ".,;!\n")
}

// sortedShare is the part of the best match's words that an item needs, to be listed by time.
const sortedShare = 0.7

// byTime returns the matches in order of time. Rank no longer sinks those that
// share a stray word with the query, so they are left out.
func (f *finder) byTime(order Sort) (nums []uint32) {
	var most float32
	for num := range f.matches() {
		if cover := f.heldCover(num); cover >= sortedShare*most {
			nums, most = append(nums, num), max(most, cover)
		}
	}
	nums = slices.DeleteFunc(nums, func(num uint32) bool { return f.heldCover(num) < sortedShare*most })
	for _, nearest := range f.scans {
		for _, near := range nearest() {
			if f.measure(near).value >= f.likenessBar() {
				nums = append(nums, near.Num)
			}
		}
	}
	// A time that the query names narrows the list, if anything is from then.
	if outside := func(num uint32) bool { return !f.during(f.scores.Item(num)) }; f.query.period.named() {
		if during := slices.DeleteFunc(slices.Clone(nums), outside); len(during) > 0 {
			nums = during
		}
	}
	f.sortByTime(nums, order)
	return nums
}

// inPeriod answers a query that names a time and no subject, with all that is from then.
func (f *finder) inPeriod(order Sort) iter.Seq[uint32] {
	var nums []uint32
	for num, item := range f.scores.Items().All() {
		if f.during(item) && !item.Superseded && f.keep(item) {
			if opener := f.opener(num); f.keeps(opener) {
				num = opener
			}
			nums = append(nums, num)
		}
	}
	f.sortByTime(nums, order)
	return slices.Values(nums)
}

// sortByTime puts the newest first, unless the order is [Oldest].
func (f *finder) sortByTime(nums []uint32, order Sort) {
	slices.SortFunc(nums, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(f.scores.Time(a), f.scores.Time(b)), cmp.Compare(a, b))
	})
	if order != Oldest {
		slices.Reverse(nums)
	}
}
