package terms

import (
	"strings"
	"sync"
)

// Sieve tells by two letters that a word gives none of some terms. That is much
// quicker than looking the word up.
type Sieve [26][26]bool

// Add lets through the words that may give a term, alone or joined to another.
func (s *Sieve) Add(term string) {
	for word := range strings.SplitSeq(term, "-") {
		s.allow(word)
		if len(word) == len("die") && strings.HasSuffix(word, "ie") { // from "dying"
			s.allow(word[:1] + "y")
		}
		for _, form := range irregularsByStart()[word[:min(2, len(word))]] {
			s.allow(form)
		}
	}
}

// irregularsByStart lists the irregular forms by the first two letters of their base.
var irregularsByStart = sync.OnceValue(func() map[string][]string {
	forms := map[string][]string{}
	for form, base := range irregularForms {
		forms[base[:2]] = append(forms[base[:2]], form)
	}
	return forms
})

func (s *Sieve) allow(word string) {
	if first, second, ok := firstLetters(word); ok {
		s[first][second] = true
	}
}

// rulesOut is never so for a word of one or two letters, whose ending may change it, as in "C++".
func (s *Sieve) rulesOut(word string) bool {
	first, second, ok := firstLetters(word)
	return ok && len(word) > 2 && !s[first][second]
}

// firstLetters returns the places in the alphabet of a word's first two letters, if they are in it.
func firstLetters(word string) (first, second byte, ok bool) {
	if len(word) < 2 {
		return 0, 0, false
	}
	const lower = 'a' - 'A'
	first, second = (word[0]|lower)-'a', (word[1]|lower)-'a'
	return first, second, first < 26 && second < 26
}
