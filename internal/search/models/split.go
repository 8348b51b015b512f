package models

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// passageBytes is about 100 tokens of English. One vector can stand for that
// much, a reply can show it, and no embedder's context is too short for it.
const passageBytes = 480

// breaks lists where a passage may end, best first.
var breaks = [][]string{{"\n\n"}, {"\n", ". ", "? ", "! ", "。", "？", "！"}, {" ", "\t", "，", "、"}}

// splitBytes cuts a text into passages of similar sizes, between paragraphs or
// sentences where it can.
func splitBytes(text string) []Span {
	var spans []Span
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	for start := 0; ; {
		rest := strings.TrimLeftFunc(text[start:], unicode.IsSpace)
		if start = len(text) - len(rest); rest == "" {
			return spans
		}
		size := len(rest)
		if size > passageBytes {
			// Stop short if that keeps the last passage from being a scrap.
			size = breakIn(clip(rest, min(passageBytes, size-passageBytes/4)))
		}
		spans = append(spans, Span{start, start + size})
		start += size
	}
}

// breakIn returns the best place to end in the second half of text.
func breakIn(text string) int {
	for _, marks := range breaks {
		end := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text, mark); i >= len(text)/2 {
				end = max(end, i+len(mark))
			}
		}
		if end > 0 {
			return end
		}
	}
	return len(text)
}

// clip returns at most size bytes of text, in whole characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for back := 0; back < utf8.UTFMax-1 && size > 1 && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}
