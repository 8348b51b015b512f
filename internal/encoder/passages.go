package encoder

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Passage is the bytes of a text from Start up to End.
type Passage struct{ Start, End int }

// Passages splits text into parts that [Model.Embed] reads whole as a
// [Document]. They are in order, do not overlap, and leave out only white space,
// so a blank text has none. A part ends with a paragraph, a sentence or a word
// where it can.
func (m *Model) Passages(text string) (passages []Passage) {
	for start := 0; ; {
		rest := strings.TrimLeftFunc(text[start:], unicode.IsSpace)
		if rest == "" {
			return passages
		}
		start = len(text) - len(rest)
		end := m.reach(rest)
		if end < len(rest) {
			// Part of a word can take more tokens than the whole of it.
			if cut := lastBreak(rest, end); m.fits(rest[:cut]) {
				end = cut
			}
		}
		passages = append(passages, Passage{start, start + len(strings.TrimRightFunc(rest[:end], unicode.IsSpace))})
		start += end
	}
}

func (m *Model) fits(text string) bool {
	room := m.Limit - m.tokenizer.Markers()
	return len(m.tokenizer.Tokens(m.prepare(m.Prefixes[Document], text), room+1)) <= room
}

// reach returns the length of a start of text that fits, and is within a few
// percent of the longest. It is at least one character.
func (m *Model) reach(text string) int {
	_, good := utf8.DecodeRuneInString(text)
	bad := 0
	for good < len(text) && (bad == 0 || bad-good > max(utf8.UTFMax, good/16)) {
		next := (good + bad) / 2
		if bad == 0 {
			next = min(len(text), max(good+good/2, 4*m.Limit))
		}
		for i := 1; i < utf8.UTFMax && next < len(text) && !utf8.RuneStart(text[next]); i++ {
			next++
		}
		if next == bad {
			break
		}
		if m.fits(text[:next]) {
			good = next
		} else {
			bad = next
		}
	}
	return good
}

// breaks lists what may end a passage, best first.
var breaks = [][]string{
	{"\n\n", "\n\r\n"},
	{"\n", ". ", "? ", "! ", "。", "？", "！", "। "},
	{" ", "\t", "，", "、"},
}

// lastBreak returns the best place to cut in the second half of text[:end].
func lastBreak(text string, end int) int {
	for _, marks := range breaks {
		cut := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text[end/2:end], mark); i >= 0 {
				cut = max(cut, end/2+i+len(mark))
			}
		}
		if cut > 0 {
			return cut
		}
	}
	return end
}
