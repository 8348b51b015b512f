package search

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
	"mycelium/internal/store/vault"
)

// inOwnVoice rewords a query as the authors whom it names would put it: "Where
// is Ada's boat?" becomes "Where is my boat?". People do not call themselves by
// name, so an embedder that is given one finds those who greet them. Who wrote a
// message is weighed apart from its meaning.
func inOwnVoice(r *vault.Reader, text string) (string, error) {
	var words []terms.Token
	var names []string
	for _, t := range tokensOf(text) {
		if t.Class == terms.Word {
			words, names = append(words, t), append(names, index.AuthorTerm(t.Term))
		}
	}
	rarities, err := r.Rarity(memory.KindMessage, names)
	if !slices.Contains(rarities, 0) { // the names are its subject
		return text, err
	}
	var voiced strings.Builder
	done := 0
	for i, t := range words {
		if rarities[i] == 0 || t.Start < done {
			continue
		}
		voiced.WriteString(text[done:t.Start])
		if done = t.End; i+1 < len(words) && rarities[i+1] > 0 && words[i+1].Start == done+len(" ") {
			done++ // a surname follows
			continue
		}
		pronoun := "I"
		for _, possessive := range []string{"'s", "’s"} {
			if strings.HasPrefix(text[done:], possessive) {
				done += len(possessive)
			}
			if strings.HasSuffix(text[:done], possessive) {
				pronoun = "my"
			}
		}
		voiced.WriteString(pronoun)
	}
	return voiced.String() + text[done:], nil
}
