package terms

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// kind is the part that a character plays in a text.
type kind uint8

const (
	gap      kind = iota // space and punctuation
	letter               // a letter or digit of a script with word breaks
	attached             // an accent or invisible joiner, which continues a word
	unspaced             // a character of a script matched without word breaks
	symbol               // an emoji or the like, which is a word by itself
)

var asciiKinds = func() (kinds [utf8.RuneSelf]kind) {
	for c := range kinds {
		if unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) {
			kinds[c] = letter
		}
	}
	return kinds
}()

// unspacedScripts have no spaces between words or, like Korean and the Indic
// scripts, glue endings to them. Indexing each character and each pair finds
// any part of such a text with no dictionary.
var unspacedScripts = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0900, Hi: 0x109F, Stride: 1}, // Indic, Thai, Lao, Tibetan, Myanmar
		{Lo: 0x1100, Hi: 0x11FF, Stride: 1}, // Hangul jamo
		{Lo: 0x1780, Hi: 0x17FF, Stride: 1}, // Khmer
		{Lo: 0x2E80, Hi: 0xA4CF, Stride: 1}, // Han, kana, Bopomofo, Yi
		{Lo: 0xAC00, Hi: 0xD7FF, Stride: 1}, // Hangul syllables
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1}, // compatibility Han
		{Lo: 0xFF66, Hi: 0xFFDC, Stride: 1}, // half-width kana and Hangul
	},
	R32: []unicode.Range32{{Lo: 0x20000, Hi: 0x3FFFF, Stride: 1}}, // rare Han
}

const (
	softHyphen      = '\u00ad'
	zeroWidthNoJoin = '\u200c'
	zeroWidthJoin   = '\u200d'
	wordJoiner      = '\u2060'
	tatweel         = '\u0640'
)

func kindOf(r rune) kind {
	switch {
	case r < utf8.RuneSelf:
		return asciiKinds[r]
	case isApostrophe(r) || r == utf8.RuneError:
		return gap
	case r == softHyphen || r == zeroWidthNoJoin || r == zeroWidthJoin || r == wordJoiner || r == tatweel:
		return attached
	case unicode.Is(unspacedScripts, r) && unicode.In(r, unicode.L, unicode.M, unicode.N):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return letter
	case unicode.IsMark(r):
		return attached
	case unicode.Is(unicode.So, r):
		return symbol
	}
	return gap
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' || r == 'ʼ' }

// scanUnspaced emits each character and pair of the run at start, and returns
// where the run ends.
func scanUnspaced(text string, start int, emit func(Token)) int {
	end := start
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if kind := kindOf(r); kind != unspaced && kind != attached {
			break
		}
		end += size
	}
	var previous Token
	for i := start; i < end; {
		// A character's composed and half-width forms must give the same terms.
		next := i + max(norm.NFKC.NextBoundaryInString(text[i:end], true), 1)
		for _, r := range norm.NFKC.String(text[i:next]) {
			if kindOf(r) != unspaced {
				continue
			}
			char := Token{string(r), Char, 0, i, next}
			emit(char)
			if previous.Term != "" {
				emit(Token{previous.Term + char.Term, CharPair, 0, previous.Start, next})
			}
			previous = char
		}
		i = next
	}
	return end
}
