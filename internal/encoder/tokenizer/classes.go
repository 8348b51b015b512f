package tokenizer

import (
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// ideographs are the characters that BERT takes as a word each.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

// classified holds the characters that the reference library has a class for. Its
// tables are those of Unicode 8, and the few characters named below have changed since.
var classified = rangetable.Assigned("8.0.0")

func isOther(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(classified, r)
}

func isAccent(r rune) bool {
	changed := r == 0x1885 || r == 0x1886 || r == 0xA9BD || r == 0x111C9
	return r == 0x1734 || !changed && unicode.Is(unicode.Mn, r) && unicode.Is(classified, r)
}

// isPunctuation counts ASCII's symbols too.
func isPunctuation(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return r == 0x166D || r == 0x111C9 || unicode.IsPunct(r) && unicode.Is(classified, r)
}
