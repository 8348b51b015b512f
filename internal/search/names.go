package search

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/store/index/terms"
)

// calendarTerms are written as names are, but name nothing.
var calendarTerms = sync.OnceValue(func() map[string]bool {
	return termSet(`monday tuesday wednesday thursday friday saturday sunday
		january february march april may june july august september october november december`)
})

// name is the terms of an identifier, or of a run of words with capitals.
type name []string

// namesIn returns the names in a text. If doubtful is set, they include each word whose case
// does not tell: one that starts a sentence, and any word of a text with no capitals.
func namesIn(text string, doubtful bool) (names []name) {
	caseless, runEnd := doubtful && !strings.ContainsFunc(text, unicode.IsUpper), -1
	scan(text, func(t terms.Token) {
		first, _ := utf8.DecodeRuneInString(text[t.Start:])
		switch {
		case t.Class == terms.Joined && strings.ContainsAny(text[t.Start:t.End], "_0123456789"):
			names, runEnd = append(names, name{t.Term}), -1
		case t.Class != terms.Word || calendarTerms()[t.Term]:
		case isName(text, t):
			if runEnd < 0 || text[runEnd:t.Start] != " " {
				names = append(names, nil)
			}
			names[len(names)-1], runEnd = append(names[len(names)-1], t.Term), t.End
		case caseless || doubtful && unicode.IsUpper(first):
			names = append(names, name{t.Term})
		}
	})
	return names
}

// mayBe reports whether one name has all the words of the other. So "Ada" may be
// "Ada Byron", but "East Coast" is not "East Ham".
func (n name) mayBe(other name) bool {
	if len(n) > len(other) {
		n, other = other, n
	}
	return !slices.ContainsFunc(n, func(term string) bool { return !slices.Contains(other, term) })
}

// isName reports whether a word is written as a name would be: with a capital
// that does not start a sentence, or all in capitals. That tells "US" and
// "Will" from "us" and "will".
func isName(text string, t terms.Token) bool {
	first, size := utf8.DecodeRuneInString(text[t.Start:])
	if !unicode.IsUpper(first) || len(t.Term) == 1 {
		return false
	}
	if second, _ := utf8.DecodeRuneInString(text[t.Start+size:]); unicode.IsUpper(second) {
		return t.Term != "and" && t.Term != "or" && t.Term != "not"
	}
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:t.Start], " "))
	return before == ',' || before != utf8.RuneError && (unicode.IsLetter(before) || unicode.IsDigit(before))
}
