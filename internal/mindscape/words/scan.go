// Package words reads the words of messages, to name clusters by them and, when
// there is no embedder, to place messages by them.
package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/store/index/terms"
)

const (
	// OpeningSize is how many bytes of a message are read, so that a pasted
	// file cannot outvote a conversation.
	OpeningSize = 2000
	longestWord = 40 // bytes
)

var addresses = regexp.MustCompile(`(?i)\S*(://|www\.|\w@\w)\S*`)

// use is one occurrence of a word that may name a topic.
type use struct {
	spelling string // in lower case
	stem     string
	// follows is set when only a space or hyphen parts it from the last use.
	follows bool
	// inner is set in the middle of a sentence, where a capital tells of a name.
	inner, capital bool
	// greeted is set when it comes straight after a word such as "hi" or "thanks".
	greeted bool
	// asNoun is set in a phrase that starts with a word such as "the", and asVerb after one such as "to".
	asNoun, asVerb bool
}

// scanner finds the words of texts. The zero value is ready.
type scanner struct{ terms terms.Scanner }

// scan calls emit for each use in the opening of text. Stop words, small talk,
// numbers and addresses are passed over.
func (s *scanner) scan(text string, emit func(use)) {
	text = opening(text)
	var (
		end, usedEnd = 0, -2 // of the last word, and of the last one emitted
		previous     string  // the last word
		inPhrase     bool    // the last one emitted was used as a noun
	)
	s.terms.Scan(text, func(t terms.Token) {
		if t.Class == terms.Char && t.Start >= end {
			end = scanUnspaced(text, t.Start, emit)
		}
		if t.Class != terms.Word && t.Class != terms.Stop {
			return
		}
		gap, raw := text[min(end, t.Start):t.Start], text[t.Start:t.End]
		if cut := strings.IndexAny(raw, "'’ʼ"); cut > 0 && !strings.HasSuffix(raw, "t") {
			raw = raw[:cut]
		}
		spelling, inner := strings.ToLower(raw), end > 0 && (gap == " " || gap == ", ")
		if t.Class == terms.Word && telling(raw, spelling, t.Term) {
			first, _ := utf8.DecodeRuneInString(raw)
			follows := usedEnd == end && (gap == " " || gap == "-")
			inPhrase = inner && beforeNouns[previous] || follows && inPhrase
			emit(use{
				spelling: spelling, stem: t.Term, follows: follows, inner: inner, capital: unicode.IsUpper(first),
				greeted: inner && greetings[previous], asNoun: inPhrase, asVerb: inner && beforeVerbs[previous],
			})
			usedEnd = t.Start + len(raw)
		}
		end, previous = t.End, spelling
	})
}

// opening returns the start of text, ending between words, without its addresses.
func opening(text string) string {
	if len(text) > OpeningSize {
		text = strings.ToValidUTF8(text[:OpeningSize], "")
		if cut := strings.LastIndexAny(text, " \n"); cut >= OpeningSize-longestWord {
			text = text[:cut]
		}
	}
	if strings.Contains(text, "://") || strings.Contains(text, "www.") || strings.Contains(text, "@") {
		return addresses.ReplaceAllString(text, "\n")
	}
	return text
}

// withoutCode returns the opening of text without its fenced blocks of code.
func withoutCode(text string) string {
	var prose []string
	for i, part := range strings.Split(opening(text), "```") {
		if i%2 == 0 {
			prose = append(prose, part)
		}
	}
	return strings.Join(prose, "\n")
}

// telling reports whether a word could name a topic.
func telling(raw, spelling, stem string) bool {
	first, _ := utf8.DecodeRuneInString(raw)
	length := utf8.RuneCountInString(raw)
	abbreviation := length == 2 && raw == strings.ToUpper(raw)
	return unicode.IsLetter(first) && (length > 2 || abbreviation) && len(raw) <= longestWord &&
		!strings.ContainsAny(raw, "'’ʼ") && !fillers[spelling] && !greetings[spelling] && !fillerStems[stem] &&
		!slices.ContainsFunc(adverbEndings, func(ending string) bool { return strings.HasSuffix(spelling, ending) })
}

// scanUnspaced emits the words of a run of one script that the index reads by
// character, and returns where it ends. Chinese is read in pairs of characters,
// and hiragana, which mostly spells grammar, not at all.
func scanUnspaced(text string, start int, emit func(use)) (end int) {
	first, size := utf8.DecodeRuneInString(text[start:])
	script := scriptOf(first)
	run := []rune{first}
	for _, r := range text[start+size:] {
		if r < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.M) || scriptOf(r) != script {
			break
		}
		run, size = append(run, r), size+utf8.RuneLen(r)
	}
	switch word := string(run); {
	case script == unicode.Han:
		for i := 1; i < len(run); i++ {
			if pair := string(run[i-1 : i+1]); !strings.ContainsAny(pair, hanFillers) {
				emit(use{spelling: pair, stem: pair})
			}
		}
	case script == nil && unicode.IsLetter(first) && len(run) > 1 && len(word) <= longestWord:
		emit(use{spelling: word, stem: word})
	}
	return start + size
}

func scriptOf(r rune) *unicode.RangeTable {
	for _, script := range []*unicode.RangeTable{unicode.Han, unicode.Hiragana} {
		if unicode.Is(script, r) {
			return script
		}
	}
	return nil
}

// Reader finds terms in texts. The zero value is ready; it is not safe for
// concurrent use.
type Reader struct{ scanner }

// Terms returns the words and word pairs of text that a name could hold.
func (r *Reader) Terms(text string) map[string]bool {
	found, last := map[string]bool{}, ""
	r.scan(text, func(u use) {
		if found[u.spelling] = true; u.follows {
			found[last+" "+u.spelling] = true
		}
		last = u.spelling
	})
	return found
}

// Stems returns the set of the stems of text, stop words aside.
func (r *Reader) Stems(text string) map[string]bool {
	found := map[string]bool{}
	r.terms.Scan(text, func(t terms.Token) {
		if t.Class == terms.Word || t.Class == terms.CharPair {
			found[t.Term] = true
		}
	})
	return found
}
