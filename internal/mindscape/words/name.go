package words

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// LeastMessages is how many of a cluster's messages must hold each of its terms.
	LeastMessages = 2
	// termsKept leaves some in reserve for when messages are forgotten.
	termsKept    = 20
	essenceTerms = 10
	nameTerms    = 3
	// A term is distinctive when it is this much commoner inside a cluster than outside.
	leastLift = 1.5
	// Messages are small talk when they average under so many telling words, and
	// the title's terms occur in under this share of them.
	smallTalkWords = 5
	smallTalkShare = 0.4
	// The title of small talk keeps only terms that this share of it holds.
	typicalShare = 0.1
	// Stems are akin when one is the start of the other, and this many bytes long.
	leastKin = 4
)

// Label is the terms that describe a cluster. Each is a lower-case word or word
// pair that [LeastMessages] of the cluster's messages hold.
type Label struct {
	// Terms are best first, and no two share a word.
	Terms []string `json:"terms"`
	// Title is the terms that make its name.
	Title []string `json:"title"`
	// SmallTalk is set when its messages say little, and few hold a term of the title.
	SmallTalk bool `json:"smallTalk,omitzero"`
}

// Essence returns the ten best terms as a list.
func (l *Label) Essence() string {
	return strings.Join(l.Terms[:min(len(l.Terms), essenceTerms)], ", ")
}

// Drop removes terms, and fills the title from those that are left.
func (l *Label) Drop(gone func(term string) bool) {
	l.Terms, l.Title = slices.DeleteFunc(l.Terms, gone), slices.DeleteFunc(l.Title, gone)
	for _, term := range l.Terms {
		if !l.SmallTalk && len(l.Title) < nameTerms && !repeats(term, l.Title) {
			l.Title = append(l.Title, term)
		}
	}
}

// repeats reports whether a term shares a word with a title.
func repeats(term string, title []string) bool {
	said := strings.Fields(strings.Join(title, " "))
	return slices.ContainsFunc(strings.Fields(term), func(w string) bool { return slices.Contains(said, w) })
}

// Distinguish changes the last term of a title that is among those taken, if
// another term can, and adds the title to them.
func (l *Label) Distinguish(taken map[string]bool) {
	key := func(title []string) string { return strings.Join(slices.Sorted(slices.Values(title)), ",") }
	if len(l.Title) == 0 || l.SmallTalk {
		return
	}
	head := slices.Clip(l.Title[:len(l.Title)-1])
	for _, term := range l.Terms {
		if other := append(head, term); taken[key(l.Title)] && !repeats(term, l.Title) && !taken[key(other)] {
			l.Title = other
		}
	}
	taken[key(l.Title)] = true
}

// term is a word, or a pair of them, by their places plus one.
type term struct{ first, second uint32 }

type tally struct{ uses, messages, lastMessage int32 }

// count tallies the terms of texts, and returns the number of their words.
func (c *Corpus) count(texts []Text, addressed []bool, tallies map[term]tally) (words int) {
	for i, text := range texts {
		add := func(t term) {
			n := tallies[t]
			tallies[t] = tally{n.uses + 1, n.messages + one(n.lastMessage != int32(i+1)), int32(i + 1)}
		}
		for j, t := range text {
			if addressed[t.word()] {
				continue
			}
			words++
			add(term{first: t.word() + 1})
			if t.follows() && !addressed[text[j-1].word()] {
				add(term{text[j-1].word() + 1, t.word() + 1})
			}
		}
	}
	return words
}

// Namer labels clusters by class-based TF-IDF.
type Namer struct {
	corpus    *Corpus
	addressed []bool
	all       map[term]tally
	words     int
	cluster   map[term]tally
}

// Namer returns a namer for clusters that divide texts among them.
func (c *Corpus) Namer(texts []Text) *Namer {
	n := &Namer{corpus: c, addressed: make([]bool, len(c.words)), all: map[term]tally{}}
	for place := range c.words {
		n.addressed[place] = c.addressed(uint32(place))
	}
	n.words = c.count(texts, n.addressed, n.all)
	return n
}

type candidate struct {
	term
	spelling    string
	score       float64
	distinctive bool
}

// Label labels the texts of one of so many clusters. It keeps an earlier title
// if the texts still hold all of it.
func (n *Namer) Label(texts []Text, clusters int, earlier []string) (label Label) {
	n.cluster = map[term]tally{}
	words := n.corpus.count(texts, n.addressed, n.cluster)
	candidates := n.rank(words, clusters)
	taken, proper := map[string]bool{}, 0
	var titled []*word
	for _, c := range candidates {
		parts := n.parts(c.term)
		if slices.ContainsFunc(parts, func(w *word) bool { return taken[w.stem] }) {
			continue
		}
		for _, w := range parts {
			taken[w.stem] = true
		}
		// A title of names alone would not say what is said of them.
		isName := !slices.ContainsFunc(parts, func(w *word) bool { return !w.proper() })
		if len(label.Title) < nameTerms && (!isName || proper < nameTerms-1) && !akin(parts, titled) {
			label.Title, titled, proper = append(label.Title, c.spelling), append(titled, parts...), proper+int(one(isName))
		}
		if label.Terms = append(label.Terms, c.spelling); len(label.Terms) == termsKept {
			break
		}
	}
	lapsed := func(spelling string) bool {
		return !slices.ContainsFunc(candidates, func(c candidate) bool { return c.spelling == spelling })
	}
	if len(earlier) > 0 && len(earlier) >= len(label.Title) && !slices.ContainsFunc(earlier, lapsed) {
		label.Title = earlier
	}
	shares, held := map[string]float64{}, 0.0
	for _, c := range candidates {
		if slices.Contains(label.Title, c.spelling) {
			shares[c.spelling] = float64(n.cluster[c.term].messages) / float64(len(texts))
			held += shares[c.spelling]
		}
	}
	if label.SmallTalk = len(label.Title) > 0 && words < smallTalkWords*len(texts) && held < smallTalkShare; label.SmallTalk {
		label.Title = slices.DeleteFunc(slices.Clone(label.Title), func(term string) bool { return shares[term] < typicalShare })
	}
	return label
}

// akin reports whether one of some words is like one of others, as "dance" is like "dancers".
func akin(some, others []*word) bool {
	starts := func(a, b *word) bool { return len(a.stem) >= leastKin && strings.HasPrefix(b.stem, a.stem) }
	return slices.ContainsFunc(some, func(a *word) bool {
		return slices.ContainsFunc(others, func(b *word) bool { return starts(a, b) || starts(b, a) })
	})
}

// rank scores the terms of a cluster of so many words, and puts the distinctive first.
func (n *Namer) rank(words, clusters int) []candidate {
	var candidates []candidate
	scores := map[term]float64{}
	for t, inside := range n.cluster {
		if inside.messages >= LeastMessages {
			share := float64(inside.uses) / float64(words)
			scores[t] = share * math.Log1p(float64(n.words)/float64(clusters)/float64(n.all[t].uses))
		}
	}
	for t, score := range scores {
		inside, parts := n.cluster[t].uses, n.parts(t)
		c := candidate{t, parts[0].spelling, score, float64(inside)*float64(n.words-words) >= leastLift*float64(n.all[t].uses-inside)*float64(words)}
		if len(parts) == 2 {
			if parts[0].stem == parts[1].stem {
				continue
			}
			// A word that mostly comes in this pair gives way to it.
			for _, place := range []uint32{t.first, t.second} {
				if alone := (term{first: place}); 2*inside > n.cluster[alone].uses {
					c.score = max(c.score, scores[alone])
				}
			}
			c.spelling += " " + parts[1].spelling
		}
		candidates = append(candidates, c)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(one(b.distinctive), one(a.distinctive)), cmp.Compare(b.score, a.score),
			cmp.Compare(one(b.second > 0), one(a.second > 0)), strings.Compare(a.spelling, b.spelling))
	})
	return candidates
}

func (n *Namer) parts(t term) []*word {
	if t.second == 0 {
		return []*word{&n.corpus.words[t.first-1]}
	}
	return []*word{&n.corpus.words[t.first-1], &n.corpus.words[t.second-1]}
}
