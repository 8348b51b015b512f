package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mycelium/internal/search/models"
)

// Sizes in bytes. Fifty passages fit one reply.
const (
	shortText   = 480 // is shown whole
	passageSize = 360
	matchSpan   = 300 // of a passage, at most, lies between its first and last match
	wordSearch  = 24  // how far an edge moves to fall between words
)

// Span is a stretch of a text, in bytes.
type Span = models.Span

// Excerpt is the part of an item's text that matched.
type Excerpt struct {
	// Text is verbatim, with "…" where the item goes on.
	Text string
	// Offset is how many characters of the item come before it.
	Offset  int
	matcher *matcher
}

// Excerpt returns the part of a hit's text that best matches the query. A short
// text is returned whole. The text is the one that [vault.Wording] names.
func (m *matcher) Excerpt(hit Hit, text string) Excerpt {
	span := m.bestPassage(hit, text)
	if span == (Span{Start: 0, End: len(text)}) {
		return Excerpt{Text: text, matcher: m}
	}
	shown := strings.TrimSpace(text[span.Start:span.End])
	if span.Start > 0 {
		shown = "…" + shown
	}
	if span.End < len(text) {
		shown += "…"
	}
	return Excerpt{shown, utf8.RuneCountInString(text[:span.Start]), m}
}

// Matches returns where the query's terms are in the text, in order and apart.
func (e Excerpt) Matches() []Span {
	var spans []Span
	e.matcher.each(e.Text, func(o occurrence) {
		if o.feature >= len(e.matcher.terms) && o.feature < e.matcher.firstPhrase {
			return
		}
		for len(spans) > 0 && spans[len(spans)-1].End >= o.start {
			last := spans[len(spans)-1]
			o.start, o.end, spans = min(o.start, last.Start), max(o.end, last.End), spans[:len(spans)-1]
		}
		spans = append(spans, Span{Start: o.start, End: o.end})
	})
	return slices.Clip(spans)
}

// bestPassage prefers the passage nearest in meaning, unless another holds more
// of the query's words, and at least half their worth.
func (m *matcher) bestPassage(hit Hit, text string) Span {
	if len(text) <= shortText {
		return Span{Start: 0, End: len(text)}
	}
	first, last, gain := m.bestSpan(text, matchSpan, m.gains)
	if near := hit.nearest; fits(near, text) {
		nearFirst, nearLast, nearGain := m.bestSpan(text[near.Start:near.End], matchSpan, m.gains)
		if nearGain >= gain || gain < m.worth()/2 {
			if near.End-near.Start <= shortText {
				return near
			}
			first, last = near.Start+nearFirst, near.Start+nearLast
		}
	}
	return around(text, first, last, passageSize)
}

// fits reports whether a span is whole characters of text. Masking a credential moves what follows it.
func fits(span Span, text string) bool {
	return span.End > span.Start && span.End <= len(text) && utf8.ValidString(text[span.Start:span.End])
}

// around widens bytes first to last of a text into a passage of about size bytes.
func around(text string, first, last, size int) Span {
	last = min(last, first+shortText) // a phrase can be of any length
	spare := max(0, size-(last-first))
	start := max(0, min(first-spare/3, len(text)-(last-first)-spare))
	end := min(len(text), start+(last-first)+spare)
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	if start > 0 {
		start += strings.IndexAny(text[start:min(first, start+wordSearch)], " \n") + 1
	}
	if end < len(text) {
		from := max(last, end-wordSearch)
		if i := strings.LastIndexAny(text[from:end], " \n"); i >= 0 {
			end = from + i
		}
	}
	return Span{Start: start, End: end}
}

// bestSpan slides a window of size bytes over text, and returns the first
// whose distinct features gain most.
func (m *matcher) bestSpan(text string, size int, gains []float64) (first, last int, best float64) {
	window, oldest := make([]occurrence, 0, 128), 0 // it holds those from oldest on
	counts := make([]int, len(m.gains))
	var gain float64
	m.each(text, func(o occurrence) {
		if counts[o.feature]++; counts[o.feature] == 1 {
			gain += gains[o.feature]
		}
		if len(window) == cap(window) {
			window, oldest = slices.Delete(window, 0, oldest), 0
		}
		for window = append(window, o); oldest < len(window)-1 && o.end-window[oldest].start > size; oldest++ {
			if counts[window[oldest].feature]--; counts[window[oldest].feature] == 0 {
				gain -= gains[window[oldest].feature]
			}
		}
		if gain > best+stopGain/2 { // the margin absorbs rounding
			best, first, last = gain, min(window[oldest].start, o.start), o.end
		}
	})
	return first, last, best
}

// worth is the gain of a text that holds each of the query's terms.
func (m *matcher) worth() (sum float64) {
	for _, gain := range m.gains[:len(m.terms)] {
		sum += gain
	}
	return sum
}
