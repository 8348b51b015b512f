package words

import (
	"cmp"
	"slices"
	"strings"
)

// leastOccasions is on how many occasions a term must come up to count as recurring.
const leastOccasions = 3

// timeWords are written as names are, but name no subject.
const timeWords = " january february march april june july august september october november december pm "

// Recurring returns up to n terms that come up on most occasions, given the text
// of each. With no clusters to set against each other, it favours what names a
// subject: pairs of words, and words that are written as names are.
func Recurring(occasions [][]string, n int) (terms []string) {
	var c Corpus
	texts := make([]Text, len(occasions))
	for i, parts := range occasions {
		for _, part := range parts {
			texts[i] = append(texts[i], c.Read("", part)...)
		}
	}
	namer := c.Namer(texts)
	var candidates []candidate
	for t, tally := range namer.all {
		if tally.messages < leastOccasions {
			continue
		}
		parts := namer.parts(t)
		if slices.ContainsFunc(parts, func(w *word) bool { return strings.Contains(timeWords, " "+w.spelling+" ") }) {
			continue
		}
		found := candidate{term: t, spelling: parts[0].spelling, score: float64(tally.messages)}
		if len(parts) == 2 {
			found.spelling, found.score = found.spelling+" "+parts[1].spelling, 4*found.score
		} else if parts[0].proper() {
			found.score *= 2
		}
		candidates = append(candidates, found)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.spelling, b.spelling))
	})
	var taken []*word
	for _, found := range candidates {
		if parts := namer.parts(found.term); len(terms) < n && !akin(parts, taken) && !repeats(found.spelling, terms) {
			terms, taken = append(terms, found.spelling), append(taken, parts...)
		}
	}
	return terms
}
