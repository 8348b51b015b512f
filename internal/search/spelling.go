package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
	"mycelium/internal/store/vault"
)

const (
	// maxRespelled is how many words of one query are looked for under other spellings.
	maxRespelled = 3
	// maxSpellings is how many terms may stand in for one word.
	maxSpellings = 24
	// shortestPrefix is how many letters must be typed before a word is completed.
	shortestPrefix = 2
)

// typedWord is a word of a query, outside any phrase.
type typedWord struct {
	term, folded string
	// unfinished is set for a word that ends the query, and so may still be being typed.
	unfinished bool
	isName     bool
}

// Respelled returns the query's words that no item holds, and that matched by their start or a near spelling.
func (q *Query) Respelled() []string { return q.respelled }

// respell gives other spellings to the words that no visible item holds.
func (q *Query) respell(r *vault.Reader, kinds []memory.Kind) error {
	if q.typed == nil || q.unknown != nil {
		return nil
	}
	var vocabularies []*index.Vocabulary
	for _, kind := range kinds {
		v, err := r.Vocabulary(kind)
		if err != nil {
			return err
		}
		vocabularies = append(vocabularies, v)
	}
	q.unknown = map[string]bool{}
	tried := 0
	for _, word := range slices.Backward(q.typed) {
		i := slices.IndexFunc(q.terms, func(t index.Term) bool { return t.Text == word.term })
		if i < 0 || q.unknown[word.term] || q.terms[i].Required || q.terms[i].Weight < 1 {
			continue
		}
		known, err := isKnown(vocabularies, q.terms[i])
		if err != nil {
			return err
		}
		if q.unknown[word.term] = !known; known || tried == maxRespelled || !r.MayProbe() {
			continue
		}
		tried++
		spellings, err := word.spellings(vocabularies)
		if err != nil {
			return err
		}
		if len(spellings) > 0 {
			q.terms[i].Also, q.respelled = spellings, slices.Insert(q.respelled, 0, word.folded)
		}
	}
	return nil
}

// knownShare is the share of the query's telling words that some visible item holds.
// A question whose other words are nowhere in the vault is about something else,
// above all if they are names.
func (q *Query) knownShare() float32 {
	var known, all float32
	for _, word := range q.typed {
		weight := float32(1)
		if word.isName {
			weight = 2
		}
		if unknown, looked := q.unknown[word.term]; looked && !commonTerms()[word.term] {
			if all += weight; !unknown {
				known += weight
			}
		}
	}
	if all == 0 {
		return 1
	}
	return known / all
}

func isKnown(vocabularies []*index.Vocabulary, term index.Term) (bool, error) {
	for _, text := range slices.Concat([]string{term.Text}, term.Also, []string{index.AuthorTerm(term.Text)}) {
		for _, v := range vocabularies {
			if has, err := v.Has(text); has || err != nil {
				return has, err
			}
		}
	}
	return false, nil
}

// spellings returns the terms that complete an unfinished word or, failing that, those fewest slips from it.
func (w typedWord) spellings(vocabularies []*index.Vocabulary) (found []string, err error) {
	letters := []rune(w.folded)
	if w.unfinished && len(letters) >= shortestPrefix {
		// A stem may be shorter than what has been typed, so the search starts from fewer letters.
		start := string(letters[:min(len(letters), 3)])
		found, err = starting(vocabularies, start, func(term []byte) bool { return terms.Completes(w.folded, term) })
	}
	speller := terms.NewSpeller(w.folded)
	// A digit out makes another number or identifier, not a misspelling.
	if len(found) > 0 || err != nil || speller == nil || strings.ContainsFunc(w.folded, unicode.IsDigit) {
		return found, err
	}
	// People seldom get a first letter wrong, but do swap it with the second.
	for _, start := range []string{string(letters[0]), string(letters[1]) + string(letters[0])} {
		for allowed := 1; allowed <= speller.Limit(); allowed++ {
			found, err = starting(vocabularies, start, func(term []byte) bool {
				slips, near := speller.Slips(term)
				return near && slips <= allowed
			})
			if len(found) > 0 || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

// starting returns the shortest words that start so and that wanted accepts.
func starting(vocabularies []*index.Vocabulary, start string, wanted func([]byte) bool) (found []string, err error) {
	for _, v := range vocabularies {
		more, err := v.Starting(start, func(term []byte) bool { return !slices.Contains(term, '-') && wanted(term) })
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	slices.Sort(found)
	found = slices.Compact(found)
	slices.SortStableFunc(found, func(a, b string) int { return utf8.RuneCountInString(a) - utf8.RuneCountInString(b) })
	return found[:min(len(found), maxSpellings)], nil
}
