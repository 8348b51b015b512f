package terms

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// endings are the usual English endings that stemming takes off.
var endings = sync.OnceValue(func() []string {
	return strings.Fields(`s e es ed ing ings er ers ly ely al ally ion ions ation ations ate ated ating ator ment ments
		ement ness ity ities ence ance ent ant able ible ive ative ize ized izing ization ous ful ic ical ism`)
})

// anyWordOf reports whether test accepts a word, real or not, that is indexed as term.
func anyWordOf(term string, test func(word string) bool) bool {
	last := term[len(term)-1]
	if last < 'a' || last > 'z' {
		return false
	}
	bases := []string{term, term + string(last)} // as in "running"
	if last == 'i' {
		if bases[1] = term[:len(term)-1] + "y"; test(bases[1]) {
			return true
		}
	}
	for _, base := range bases {
		for _, ending := range endings() {
			if word := base + ending; test(word) && reduce(word).term == term {
				return true
			}
		}
	}
	return false
}

// Completes reports whether typed, which is folded, may be the start of a word
// that is indexed as term. "meeti" is the start of a word indexed as "meet".
func Completes(typed string, term []byte) bool {
	if len(term) >= len(typed) {
		return string(term[:len(typed)]) == typed
	}
	if len(term) < 3 || string(term) != typed[:len(term)] {
		return false
	}
	return anyWordOf(string(term), func(word string) bool { return strings.HasPrefix(word, typed) })
}

// A word must have this many letters to be allowed one slip, and two.
const (
	oneSlipLetters  = 4
	twoSlipsLetters = 9
)

// Speller tells which terms a word may be a misspelling of.
type Speller struct {
	typed []rune
	stem  string
	limit int
	rows  [3][]int // of the table of distances
}

// NewSpeller takes a folded word. It returns nil if that is too short or too long to correct.
func NewSpeller(typed string) *Speller {
	s := &Speller{typed: []rune(typed), stem: reduce(typed).term, limit: 1}
	if len(s.typed) < oneSlipLetters || len(typed) >= maxTermBytes {
		return nil
	}
	if len(s.typed) >= twoSlipsLetters {
		s.limit = 2
	}
	for i := range s.rows {
		s.rows[i] = make([]int, len(s.typed)+1)
	}
	return s
}

// Limit returns how many slips the word is allowed.
func (s *Speller) Limit() int { return s.limit }

// Slips returns how many letters were added, dropped, changed or swapped, if the
// typed word is near one that is indexed as term.
func (s *Speller) Slips(term []byte) (slips int, near bool) {
	if len(term) < 3 {
		return 0, false
	}
	// The last letter of a stem may not be the word's, as with "happi".
	if _, nearest := s.distance(string(term[:len(term)-1])); nearest > s.limit {
		return 0, false
	}
	slips, _ = s.distance(string(term))
	if ending := len(string(s.typed)) - len(s.stem); ending > 0 { // the typed word's own ending, in any language
		withEnding, _ := s.distance(string(term) + string(s.typed)[len(s.stem):])
		slips = min(slips, withEnding)
	}
	for fewer := min(slips-1, s.limit); fewer > 0 && len(term) >= oneSlipLetters; fewer-- {
		if !anyWordOf(string(term), func(word string) bool { return s.within(word, fewer) }) {
			break
		}
		slips = fewer
	}
	return slips, slips <= s.limit
}

// within reports whether an English word is at most that many slips from the typed one.
func (s *Speller) within(word string, slips int) bool {
	if extra := len(word) - len(s.typed); extra > slips || extra < -slips {
		return false
	}
	whole, _ := s.distance(word)
	return whole <= slips
}

// distance returns the edit distance of word from the typed word, and from the
// nearest start of that. Either is exact only up to the limit.
func (s *Speller) distance(word string) (whole, nearest int) {
	older, above, row := s.rows[0], s.rows[1], s.rows[2]
	for j := range row {
		row[j] = j
	}
	before := utf8.RuneError
	for _, r := range word {
		older, above, row = above, row, older
		row[0] = above[0] + 1
		nearest = row[0]
		for j, t := range s.typed {
			d := above[j]
			if t != r {
				d = 1 + min(d, above[j+1], row[j])
				if j > 0 && t == before && s.typed[j-1] == r {
					d = min(d, older[j-1]+1)
				}
			}
			row[j+1], nearest = d, min(nearest, d)
		}
		if before = r; nearest > s.limit {
			return nearest, nearest
		}
	}
	return row[len(s.typed)], nearest
}
