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
	Text    string
	matcher *matcher
}

// Excerpt returns the part of a hit's text that best matches the query. A short
// text is returned whole. The text is the one that [vault.Wording] names.
func (m *matcher) Excerpt(hit Hit, text string) Excerpt {
	span := m.bestPassage(hit, text)
	if span == (Span{Start: 0, End: len(text)}) {
		return Excerpt{text, m}
	}
	shown := strings.TrimSpace(text[span.Start:span.End])
	if span.Start > 0 {
		shown = "…" + shown
	}
	if span.End < len(text) {
		shown += "…"
	}
	return Excerpt{shown, m}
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
	first, last, gain := m.bestSpan(text)
	if near := hit.nearest; near.End > near.Start && near.End <= len(text) {
		nearFirst, nearLast, nearGain := m.bestSpan(text[near.Start:near.End])
		if nearGain >= gain || gain < m.worth()/2 {
			if near.End-near.Start <= shortText {
				return near
			}
			first, last = near.Start+nearFirst, near.Start+nearLast
		}
	}
	return around(text, first, last)
}

// around widens bytes first to last of a text into a passage.
func around(text string, first, last int) Span {
	last = min(last, first+shortText) // a phrase can be of any length
	spare := max(0, passageSize-(last-first))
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

// bestSpan slides a window over the occurrences in text, and returns the first
// whose distinct features gain most.
func (m *matcher) bestSpan(text string) (first, last int, best float64) {
	var window []occurrence
	counts := make([]int, len(m.gains))
	var gain float64
	m.each(text, func(o occurrence) {
		if counts[o.feature]++; counts[o.feature] == 1 {
			gain += m.gains[o.feature]
		}
		window = append(window, o)
		for len(window) > 1 && o.end-window[0].start > matchSpan {
			if counts[window[0].feature]--; counts[window[0].feature] == 0 {
				gain -= m.gains[window[0].feature]
			}
			window = window[1:]
		}
		if gain > best+stopGain/2 { // the margin absorbs rounding
			best, first, last = gain, min(window[0].start, o.start), o.end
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
