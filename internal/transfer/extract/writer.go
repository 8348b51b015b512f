package extract

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

// The breaks that can separate two pieces of text, as counts of newlines.
const (
	lineBreak      = 1
	paragraphBreak = 2
)

// A writer lays text out. It holds breaks and markers back until a word
// follows them, so that empty paragraphs, headings and cells leave no trace.
type writer struct {
	out    strings.Builder
	breaks int    // The newlines that come before the next word.
	gap    string // What comes before the next word if it stays on the line.
	marker string // What begins the next line that has a word, such as "## ".
	quotes int    // How many quotations are open.
}

func (w *writer) String() string { return w.out.String() }

// full reports whether there is more text than can be stored.
func (w *writer) full() bool { return w.out.Len() > memory.MaxText }

// separate asks for at least this many newlines before the next word.
func (w *writer) separate(breaks int) { w.breaks = max(w.breaks, breaks) }

// newline adds a line break to those asked for, up to one empty line.
func (w *writer) newline() { w.breaks = min(w.breaks+1, paragraphBreak) }

func (w *writer) heading(level int) {
	w.separate(paragraphBreak)
	w.marker = strings.Repeat("#", min(level, 6)) + " "
}

// cell begins a cell of a table's row.
func (w *writer) cell() { w.gap = " | " }

// words adds text, with each run of white space as one space.
func (w *writer) words(text string) {
	for _, r := range text {
		if !unicode.IsSpace(r) {
			w.character(r)
		} else if w.gap == "" {
			w.gap = " "
		}
	}
}

// lines adds text whose line breaks and indentation matter.
func (w *writer) lines(text string) {
	for _, r := range text {
		if r == '\n' {
			w.newline()
		} else {
			w.character(r)
		}
	}
}

// isTypesetForm reports whether r is a shape that typesetting puts in place of ordinary letters, and that no one
// types into a search: a Chinese radical, a ligature such as "ﬁ", or a joined form of an Arabic letter.
func isTypesetForm(r rune) bool {
	return r >= 0x2f00 && r <= 0x2fd5 || r >= 0xfb00 && r <= 0xfdef || r >= 0xfe70 && r <= 0xfefc
}

func (w *writer) character(r rune) {
	const softHyphen, zeroWidthSpace, byteOrderMark = '\u00ad', '\u200b', '\ufeff'
	if unicode.IsControl(r) && r != '\t' || r == softHyphen || r == zeroWidthSpace || r == byteOrderMark {
		return
	}
	if w.breaks == 0 && w.out.Len() > 0 {
		w.out.WriteString(w.gap)
	} else {
		if w.out.Len() > 0 {
			w.out.WriteString("\n\n"[:w.breaks])
		}
		const deepestQuote = 3
		w.out.WriteString(strings.Repeat("> ", min(w.quotes, deepestQuote)) + w.marker)
	}
	w.breaks, w.gap, w.marker = 0, "", ""
	if isTypesetForm(r) {
		w.out.WriteString(norm.NFKC.String(string(r)))
	} else {
		w.out.WriteRune(r)
	}
}
