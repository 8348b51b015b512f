package words

// leastOccasions is on how many occasions a term must come up to count as recurring.
const leastOccasions = 3

// Recurring returns up to n terms that come up on most occasions, given the text
// of each. With no clusters to set against each other, it favours what names a
// subject: pairs of words, and words that are written as names are.
func Recurring(occasions [][]string, n int) (terms []string) {
	var corpus Corpus
	texts := make([]Text, len(occasions))
	for i, parts := range occasions {
		for _, part := range parts {
			texts[i] = append(texts[i], corpus.Read("", part)...)
		}
	}
	namer := corpus.Namer(texts)
	var candidates []candidate
	for t, tally := range namer.all {
		c, valid := namer.candidate(t)
		if !valid || tally.messages < leastOccasions || c.parts[0].vague && c.parts[len(c.parts)-1].vague {
			continue
		}
		if c.score = float64(tally.messages); len(c.parts) == 2 {
			c.score *= 4
		} else if c.parts[0].proper() {
			c.score *= 2
		}
		candidates = append(candidates, c)
	}
	var taken []*word
	for _, c := range bestFirst(candidates) {
		if len(terms) < n && !akin(c.parts, taken) && !repeats(c.spelling, terms) {
			terms, taken = append(terms, c.spelling), append(taken, c.parts...)
		}
	}
	return terms
}
