package words

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// What a term's score is multiplied by, for the kind of word that it is or ends in.
	pairWeight    = 2.5
	nounWeight    = 1
	unclearWeight = 0.5
	verbWeight    = 0.2
	vagueWeight   = 0.05
	// A term joins a title only if it scores this share of the best one's score.
	leastTitleScore = 0.2
	// Messages are small talk when they average under so many words with a
	// subject, and the title's terms occur in under this share of them.
	smallTalkWords = 4
	smallTalkShare = 0.5
	// Stems are akin when one is the start of the other, and this many bytes long.
	leastKin = 4
)

// term is a word, or a pair of them, by their places plus one.
type term struct{ first, second uint32 }

// tally counts the messages that hold a term.
type tally struct{ messages, lastMessage int32 }

// Namer labels clusters by the terms that are common in them and rare elsewhere.
type Namer struct {
	corpus    *Corpus
	addressed []bool
	all       map[term]tally
	messages  int
}

// Namer returns a namer for clusters that divide texts among them.
func (c *Corpus) Namer(texts []Text) *Namer {
	n := &Namer{corpus: c, addressed: make([]bool, len(c.words)), messages: len(texts)}
	for place := range c.words {
		n.addressed[place] = c.addressed(uint32(place))
	}
	n.all = n.count(texts)
	return n
}

func (n *Namer) count(texts []Text) map[term]tally {
	tallies := map[term]tally{}
	for i, text := range texts {
		add := func(t term) {
			if old := tallies[t]; old.lastMessage != int32(i+1) {
				tallies[t] = tally{old.messages + 1, int32(i + 1)}
			}
		}
		for j, t := range text {
			if n.addressed[t.word()] {
				continue
			}
			add(term{first: t.word() + 1})
			if t.follows() && !n.addressed[text[j-1].word()] {
				add(term{text[j-1].word() + 1, t.word() + 1})
			}
		}
	}
	return tallies
}

type candidate struct {
	parts    []*word
	spelling string
	// share is the part of the cluster's messages that hold it.
	share, score float64
}

// Label labels the texts of a cluster. It keeps an earlier title while all of that is in the essence.
func (n *Namer) Label(texts []Text, earlier []string) (label Label) {
	chosen := distinct(n.rank(texts))
	var titled []*word
	held, names := 0.0, 0
	for _, c := range chosen {
		label.Terms = append(label.Terms, c.spelling)
		// A title of names alone would not say what is said of them.
		isName := !slices.ContainsFunc(c.parts, func(w *word) bool { return !w.proper() })
		if len(label.Title) < nameTerms && c.score >= leastTitleScore*chosen[0].score &&
			(!isName || names < nameTerms-1) && !akin(c.parts, titled) {
			label.Title, titled = append(label.Title, c.spelling), append(titled, c.parts...)
			held, names = held+c.share, names+int(one(isName))
		}
	}
	essence := label.Terms[:min(len(label.Terms), essenceTerms)]
	lapsed := func(spelling string) bool { return !slices.Contains(essence, spelling) }
	if len(earlier) > 0 && len(earlier) >= len(label.Title) && !slices.ContainsFunc(earlier, lapsed) {
		label.Title = earlier
	}
	subjectWords := 0
	for _, text := range texts {
		subjectWords += n.corpus.SubjectWords(text)
	}
	vague := len(chosen) > 0 && !slices.ContainsFunc(titled, func(w *word) bool { return !w.vague })
	if len(chosen) > 0 && subjectWords < smallTalkWords*len(texts) && (vague || held < smallTalkShare) {
		label.Title, label.SmallTalk = nil, true
	}
	return label
}

// distinct returns the best of ranked candidates that share no word.
func distinct(ranked []candidate) (chosen []candidate) {
	taken := map[string]bool{}
	for _, c := range ranked {
		if len(chosen) < termsKept && !slices.ContainsFunc(c.parts, func(w *word) bool { return taken[w.stem] }) {
			for _, w := range c.parts {
				taken[w.stem] = true
			}
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// akin reports whether one of some words is like one of others, as "dance" is like "dancers".
func akin(some, others []*word) bool {
	starts := func(a, b *word) bool { return len(a.stem) >= leastKin && strings.HasPrefix(b.stem, a.stem) }
	return slices.ContainsFunc(some, func(a *word) bool {
		return slices.ContainsFunc(others, func(b *word) bool { return starts(a, b) || starts(b, a) })
	})
}

// rank scores the terms of a cluster, best first. A term scores by the share of the
// cluster that holds it, and by how much commoner it is there than in all texts.
func (n *Namer) rank(texts []Text) (candidates []candidate) {
	for t, inside := range n.count(texts) {
		if inside.messages < LeastMessages {
			continue
		}
		c, valid := n.candidate(t)
		if !valid {
			continue
		}
		c.share = float64(inside.messages) / float64(len(texts))
		lift := c.share * float64(n.messages) / float64(n.all[t].messages)
		// One message is not counted, as any two may share a word by chance.
		c.score = weight(c.parts) * float64(inside.messages-1) * math.Log(max(lift, 1.01))
		candidates = append(candidates, c)
	}
	return bestFirst(candidates)
}

// candidate spells a term out. A pair that says one word twice is not valid.
func (n *Namer) candidate(t term) (c candidate, valid bool) {
	first := &n.corpus.words[t.first-1]
	if t.second == 0 {
		return candidate{parts: []*word{first}, spelling: first.spelling}, true
	}
	second := &n.corpus.words[t.second-1]
	return candidate{parts: []*word{first, second}, spelling: first.spelling + " " + second.spelling},
		first.stem != second.stem
}

func bestFirst(candidates []candidate) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.spelling, b.spelling))
	})
	return candidates
}

// weight favours the terms that name things: nouns, and phrases that end in one.
func weight(parts []*word) float64 {
	first, last := parts[0], parts[len(parts)-1]
	switch {
	case first.vague && last.vague:
		return vagueWeight
	case len(parts) == 1:
		return last.nounWeight()
	case first.usedAsVerb() || first.vague && first.asNoun == 0:
		return unclearWeight * last.nounWeight()
	}
	return pairWeight * last.nounWeight()
}

func (w *word) usedAsVerb() bool { return !w.proper() && w.asVerb > w.asNoun }

func (w *word) nounWeight() float64 {
	switch {
	case w.proper():
		return nounWeight
	case w.usedAsVerb() || strings.HasSuffix(w.spelling, "ed") && !strings.HasSuffix(w.spelling, "eed"):
		return verbWeight
	case 4*w.asNoun >= w.inner: // also true of a word that only titles hold
		return nounWeight
	}
	return unclearWeight
}
