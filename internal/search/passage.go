package search

import (
	"strings"
	"unicode/utf8"
)

// Sizes in bytes. Fifty passages fit one reply.
const (
	shortText   = 480 // is shown whole
	passageSize = 360
	matchSpan   = 300 // of a passage, at most, lies between its first and last match
	wordSearch  = 24  // how far an edge moves to fall between words
)

// Passage returns the part of text that best matches the query, verbatim, with
// "…" where it goes on. A short text is returned whole.
func (m *matcher) Passage(text string) string {
	if len(text) <= shortText {
		return text
	}
	first, last := m.bestSpan(text)
	last = min(last, first+shortText) // a phrase can be of any length
	spare := max(0, passageSize-(last-first))
	start := max(0, min(first-spare/3, len(text)-(last-first)-spare))
	end := min(len(text), start+(last-first)+spare)
	for !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}

	var before, after string
	if start > 0 {
		before = "…"
		start += strings.IndexAny(text[start:min(first, start+wordSearch)], " \n") + 1
	}
	if end < len(text) {
		after = "…"
		from := max(last, end-wordSearch)
		if i := strings.LastIndexAny(text[from:end], " \n"); i >= 0 {
			end = from + i
		}
	}
	return before + strings.TrimSpace(text[start:end]) + after
}

// bestSpan slides a window over the occurrences in text, and returns the first
// whose distinct features gain most.
func (m *matcher) bestSpan(text string) (first, last int) {
	var window []occurrence
	counts := make([]int, len(m.gains))
	var gain, best float64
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
	return first, last
}
