// Package terms cuts text into the terms that the index stores and queries
// name. Stored indexes depend on its output: a change to it needs a migration
// that indexes the vault again.
package terms

import (
	"strings"
	"unicode/utf8"
)

// Class says how a term was made.
type Class uint8

// The classes of term. Word, Stop and Char tokens, in order, spell out the
// text; the others overlap them.
const (
	Word     Class = iota // a word, folded and stemmed; or an emoji
	Stop                  // a word too common to tell texts apart
	Char                  // one character of a script that is matched without word breaks
	CharPair              // two adjacent such characters
	Joined                // two words tied by punctuation, as in DEC-0054; or C++
	Part                  // one part of a camelCase word
)

// Token is one occurrence of a term, at bytes Start to End of the text.
type Token struct {
	Term  string
	Class Class
	// Spelling is a small number that, unless 0, the scanner gives only to tokens
	// of this term.
	Spelling   uint32
	Start, End int
}

// Spells reports whether the token is one of those that spell out the text.
func (t Token) Spells() bool { return t.Class <= Char }

// Scanner cuts text into tokens. It remembers the words it has stemmed, so
// reuse one; it is not safe for concurrent use. The zero value is ready.
type Scanner struct {
	words      map[string]*word
	shortWords map[uint64]*word // most words, under a key that is quick to look up
	spellings  uint32
	// Only, if set, lets the scanner pass over words that cannot give one of its
	// terms. Each gives one token with no term instead.
	Only *Sieve
}

// Scan calls emit for each token of text, in order of their ends.
func (s *Scanner) Scan(text string, emit func(Token)) {
	var previous Token // the last word, with its unstemmed spelling as Term
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf && asciiKinds[c] == gap {
			i++
			continue
		} else if c < utf8.RuneSelf {
			s.scanWord(text, i, &previous, emit)
			i = previous.End
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch kindOf(r) {
		case letter:
			s.scanWord(text, i, &previous, emit)
			i = previous.End
		case unspaced:
			i = scanUnspaced(text, i, emit)
		case symbol:
			emit(Token{string(r), Word, 0, i, i + size})
			i += size
		default:
			i += size
		}
	}
}

// scanWord emits the tokens of the word at start, and leaves it, unstemmed, in previous.
func (s *Scanner) scanWord(text string, start int, previous *Token, emit func(Token)) {
	end, camel := wordEnd(text, start)
	raw := text[start:end]
	passed := s.Only != nil && !camel && s.Only.rulesOut(raw)
	if end < len(text) && text[end] != ' ' {
		suffix, length := contraction(text[end:])
		if end += length; suffix == "t" {
			raw += suffix
		}
	}
	if passed {
		emit(Token{Start: start, End: end})
		*previous = Token{Start: start, End: end}
		return
	}
	w := s.word(raw)
	if w.term == "" {
		*previous = Token{Start: start, End: end}
		return
	}
	emit(Token{w.term, w.class, w.spelling, start, end})
	if camel {
		s.scanCamel(text, start, emit)
	}
	if previous.Term != "" && text[start-1] != ' ' && isJoiner(text[previous.End:start]) {
		emit(Token{previous.Term + "-" + w.folded, Joined, 0, previous.Start, end})
	}
	if end-start == 1 {
		for _, sign := range []string{"++", "#"} {
			if strings.HasPrefix(text[end:], sign) {
				emit(Token{w.folded + sign, Joined, 0, start, end + len(sign)})
			}
		}
	}
	previous.Term, previous.Start, previous.End = w.folded, start, end
}

// wordEnd returns where the word at i ends, and whether it is in camelCase.
func wordEnd(text string, i int) (end int, camel bool) {
	for start := i; i < len(text); {
		if c := text[i]; c-'a' < 26 {
			i++
			continue
		} else if c < utf8.RuneSelf {
			if asciiKinds[c] == gap {
				break
			}
			camel = camel || i > start && isHump(text, i)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if kind := kindOf(r); kind != letter && kind != attached {
			break
		}
		i += size
	}
	return i, camel
}

// isHump reports whether a capital at i follows a small letter.
func isHump(text string, i int) bool {
	return text[i]-'A' < 26 && text[i-1]-'a' < 26
}

func (s *Scanner) scanCamel(text string, start int, emit func(Token)) {
	end, _ := wordEnd(text, start)
	if end-start > maxTermBytes {
		return // encoded data, not a name
	}
	for i := start + 1; i <= end; i++ {
		if i < end && !isHump(text, i) {
			continue
		}
		if w := s.word(text[start:i]); i-start > 2 && w.class == Word {
			emit(Token{w.term, Part, 0, start, i})
		}
		start = i
	}
}

// contraction finds an English ending such as 's or 't at the start of rest.
func contraction(rest string) (suffix string, length int) {
	r, size := utf8.DecodeRuneInString(rest)
	if !isApostrophe(r) {
		return "", 0
	}
	end, _ := wordEnd(rest, size)
	if end-size > 2 {
		return "", 0
	}
	switch suffix = strings.ToLower(rest[size:end]); suffix {
	case "s", "t", "d", "m", "ll", "re", "ve":
		return suffix, end
	}
	return "", 0
}

// isJoiner reports whether the text between two words makes them one name.
func isJoiner(between string) bool {
	switch between {
	case "-", "_", ".", "/", "\\", "@", ":", "'", "’", "‐", "‑", "::", "__":
		return true
	}
	return false
}
