// Package reply fits stored text into replies of a bounded size: listings whose
// lines cannot be forged by their content, and long texts read in parts.
package reply

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/memory"
)

const (
	// CutMark ends a line whose text goes on.
	CutMark = "… (cut; getItem has all)"
	// leastText is how much of its text a line is sure to keep.
	leastText = 480
)

// Fold puts text on one line, so that it cannot pose as a heading or a hit.
// Each line break or control character, with the space around it, becomes one space.
func Fold(text string) string {
	breaks := func(r rune) bool { return r != '\t' && memory.IsControl(r) }
	if !strings.ContainsFunc(text, breaks) {
		return strings.TrimSpace(text)
	}
	var b strings.Builder
	for part := range strings.FieldsFuncSeq(text, breaks) {
		if part = strings.TrimSpace(part); part != "" {
			b.WriteString(" " + part)
		}
	}
	return strings.TrimPrefix(b.String(), " ")
}

// Prefix returns the longest start of text that is at most size bytes and ends
// between characters.
func Prefix(text string, size int) string {
	if len(text) <= size {
		return text
	}
	size = max(size, 0)
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// Short folds a label and cuts it to about size bytes, with "…" if it goes on.
func Short(text string, size int) string {
	text = strings.TrimSpace(text)
	if start := Prefix(text, size); len(start) < len(text) {
		return Fold(start) + "…"
	}
	return Fold(text)
}

// Line is one entry of a listing: a head that is always shown whole, and a text
// that gives way when space is short.
type Line struct {
	head, text string
	cut        bool
}

// NewLine returns a line that shows at most size bytes of text, folded.
func NewLine(head, text string, size int) Line {
	text = strings.TrimSpace(text)
	start := Prefix(text, size)
	// The copy lets a large text be freed.
	return Line{head, strings.Clone(Fold(start)), len(start) < len(text)}
}

// size is how many bytes the line takes when its text may have room.
func (l Line) size(room int) int {
	size := len(l.head) + min(len(l.text), room) + len("\n")
	if l.cut || len(l.text) > room {
		size += len(CutMark)
	}
	return size
}

// Least is the size below which the line is never cut.
func (l Line) Least() int { return l.size(leastText) }

// Size is the size of lines when none is cut further.
func Size(lines []Line) int { return sizeAt(lines, memory.MaxReply) }

func sizeAt(lines []Line, room int) int {
	total := 0
	for _, l := range lines {
		total += l.size(room)
	}
	return total
}

// Render writes lines within budget bytes, cutting the longest texts first. The
// sum of their [Line.Least] must fit.
func Render(lines []Line, budget int) string {
	room := leastText
	for step := 1 << 15; step > 0; step /= 2 {
		if sizeAt(lines, room+step) <= budget {
			room += step
		}
	}
	var b strings.Builder
	for _, l := range lines {
		text := Prefix(l.text, room)
		if l.cut || len(text) < len(l.text) {
			text = strings.TrimRightFunc(text, unicode.IsSpace) + CutMark
		}
		b.WriteString(l.head + text + "\n")
	}
	return b.String()
}

// Share divides a budget among needs in proportion to their weights, and passes
// what one does not need on to the others.
func Share(budget int, needs, weights []int) []int {
	order, left := make([]int, len(needs)), 0
	for i := range needs {
		order[i], left = i, left+weights[i]
	}
	slices.SortFunc(order, func(a, b int) int { return needs[a]*weights[b] - needs[b]*weights[a] })
	shares := make([]int, len(needs))
	for _, i := range order {
		shares[i] = min(needs[i], budget*weights[i]/left)
		budget, left = budget-shares[i], left-weights[i]
	}
	return shares
}
