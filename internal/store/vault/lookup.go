package vault

import (
	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// Vocabulary returns the terms of the items of a kind that the viewer sees or could ask for.
func (r *Reader) Vocabulary(kind memory.Kind) (*index.Vocabulary, error) {
	rule := r.rule(KindOf(kind))
	return r.vault.indexes[kind].Vocabulary(r.store(), func(item index.Item) bool { return rule(item) != hidden })
}

// MayProbe reports whether the viewer may search by parts of words. One who may
// not ask for credentials could spell them out that way, letter by letter.
func (r *Reader) MayProbe() bool {
	return r.mayAsk()
}

// RequirePhrases is [index.Scores.RequirePhrases].
func (r *Reader) RequirePhrases(scores *index.Scores, phrases [][]string) {
	r.fail(scores.RequirePhrases(r.store(), phrases))
}

// MayHavePair is [index.Scores.MayHavePair].
func (r *Reader) MayHavePair(scores *index.Scores, num uint32, first, second string) bool {
	may, err := scores.MayHavePair(r.store(), num, first, second)
	r.fail(err)
	return may
}
