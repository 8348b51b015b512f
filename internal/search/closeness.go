package search

import (
	"math/bits"
	"slices"
	"strings"

	"mycelium/internal/credentials"
	"mycelium/internal/store/index"
)

// BM25 cannot tell words that stand together from words that lie pages apart.
const (
	// pairGain is what an item gains for each two words that it has in a row as the query does.
	pairGain = 1.5
	// pairDepth is how many of the best items are tested for such pairs, and maxPairs for how many.
	pairDepth, maxPairs = 50, 32

	// A query may be a quotation if it has quotedWords or more, and quotedTerms of them are not stop words.
	quotedWords, quotedTerms = 6, 3
	// An item that has the very words gains this times the best score, and less as other words come between.
	quotationGain = 4
	// Of the items that hold every term, the best are read, up to these limits.
	quotationReads, quotationBytes = 100, 1 << 20
)

// weighPairs gives the best items their gain for having two of the query's terms in a row.
func (f *finder) weighPairs(best []index.Hit) {
	var pairs [][2]int // of features
	for i, words := 1, f.query.spelled; i < len(words) && len(pairs) < maxPairs; i++ {
		pair := [2]int{f.byTerm[words[i-1]], f.byTerm[words[i]]}
		if max(pair[0], pair[1]) < len(f.terms) && !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	var nums []uint32
	for _, hit := range best[:min(len(best), pairDepth)] {
		if !f.scores.Item(hit.Num).Superseded {
			nums = append(nums, hit.Num)
		}
	}
	slices.Sort(nums)
	for _, num := range nums {
		gain := float32(pairGain)
		if f.scores.IsAssistant(num) {
			gain *= index.AssistantShare
		}
		for _, pair := range pairs {
			first, second := f.terms[pair[0]], f.terms[pair[1]]
			both := first.Flags | second.Flags
			if f.scores.Flags(num)&both == both && f.r.MayHavePair(f.scores, num, first.Text, second.Text) {
				f.closeness[num] += gain
			}
		}
	}
}

// findQuoted returns the items that the query quotes, and gives them their gain.
// An answer's words count for little, so it would else be hard to find by a few of them.
func (f *finder) findQuoted() (quoted []index.Hit) {
	var words []string
	for _, t := range tokensOf(f.query.text) {
		if t.Spells() {
			words = append(words, strings.ToLower(f.query.text[t.Start:t.End]))
		}
	}
	if len(words) < quotedWords || strings.HasSuffix(f.query.text, "?") {
		return nil
	}
	read := 0
	for _, hit := range f.holdersOfEveryTerm() {
		text := f.text(hit.Num)
		tightness := quotationIn(strings.ToLower(text), words)
		if tightness > 0 { // parts of words match here, and must not spell out a credential
			tightness = quotationIn(strings.ToLower(credentials.Blank(text)), words)
		}
		if tightness > 0 {
			f.closeness[hit.Num] += quotationGain * tightness * f.bestOwn
			f.quoted[hit.Num] = true
			quoted = append(quoted, hit)
		}
		if read += len(text); read > quotationBytes {
			break
		}
	}
	return quoted
}

// holdersOfEveryTerm returns the best items that hold all of the query's words that any item does.
func (f *finder) holdersOfEveryTerm() (holders []index.Hit) {
	var flags uint16
	for _, word := range f.query.spelled {
		if i := f.byTerm[word]; i < len(f.terms) && f.scores.Rarity[i] > 0 && f.terms[i].Also == nil {
			flags |= f.terms[i].Flags
		}
	}
	if bits.OnesCount16(flags) < quotedTerms {
		return nil
	}
	for num := range f.scores.Matches(flags) {
		if f.keeps(num) {
			holders = append(holders, index.Hit{Num: num, Score: f.scores.Of(num)})
		}
	}
	slices.SortFunc(holders, f.scores.Compare)
	return holders[:min(len(holders), quotationReads)]
}

// quotationIn looks for a passage of text that has the words in order. It returns
// 0 if there is none, and up to 1 as less comes between them.
func quotationIn(text string, words []string) (tightness float32) {
	size := len(strings.Join(words, " "))
	for tightness < 1 {
		start := strings.Index(text, words[0])
		if start < 0 {
			break
		}
		passage, end := text[start:min(len(text), start+size+matchSpan)], 0
		missing := slices.ContainsFunc(words, func(word string) bool {
			at := strings.Index(passage[end:], word)
			end += at + len(word)
			return at < 0
		})
		if !missing {
			tightness = max(tightness, min(1, float32(size)/float32(end)))
		}
		text = text[start+len(words[0]):]
	}
	return tightness
}
