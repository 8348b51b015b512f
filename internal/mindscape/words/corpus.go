package words

import (
	"math"
	"slices"
	"strings"
)

// Text is the words of one message, as places in a [Corpus]'s vocabulary.
type Text []token

// token is a word's place, shifted left, and a bit that is set if it forms a
// pair with the word before.
type token uint32

func (t token) word() uint32 { return uint32(t >> 1) }

func (t token) follows() bool { return t&1 == 1 }

// unknown stands for a word that is not in the vocabulary.
const unknown = token(math.MaxUint32 - 1)

func (t token) known() bool { return t != unknown }

// mostWords is how many words of a message are kept.
const mostWords = 100

// word is a spelling, and how it has been used.
type word struct {
	spelling, stem string
	// Of its uses in the middle of a sentence: all, those with a capital, and
	// those with a capital after a greeting.
	inner, capital, greeted int32
	asNoun, asVerb          int32
	// vague is set if it names no subject by itself.
	vague bool
}

// proper reports whether the word is written as names are.
func (w *word) proper() bool { return 2*w.capital > w.inner }

// Corpus is the vocabulary of the messages read so far. The zero value is empty.
type Corpus struct {
	scanner
	places  map[string]uint32
	words   []word
	authors map[string]bool
	titles  map[string]Text
}

// Read returns the words of a message by an author, who may be unknown.
func (c *Corpus) Read(author, content string) Text {
	c.prepare()
	for name := range strings.FieldsSeq(strings.ToLower(author)) {
		c.authors[name] = true
	}
	return c.tokens(withoutCode(content), func(u use) token {
		t := c.learn(u)
		if w := &c.words[t.word()]; u.inner {
			w.inner++
			w.capital += one(u.capital)
			w.greeted += one(u.capital && u.greeted)
			w.asNoun += one(u.asNoun)
			w.asVerb += one(u.asVerb)
		}
		return t
	})
}

// ReadTitle returns the words of a title. Its capitals and grammar tell nothing about them.
func (c *Corpus) ReadTitle(title string) Text {
	c.prepare()
	if _, known := c.titles[title]; !known {
		c.titles[title] = c.tokens(title, c.learn)
	}
	return c.titles[title]
}

// Recognise is [Corpus.Read] without adding to the vocabulary. Its result cannot name a cluster.
func (c *Corpus) Recognise(content string) Text {
	return c.tokens(withoutCode(content), func(u use) token {
		if place, known := c.places[u.spelling]; known {
			return token(place << 1)
		}
		return unknown
	})
}

func (c *Corpus) prepare() {
	if c.places == nil {
		c.places, c.authors, c.titles = map[string]uint32{}, map[string]bool{}, map[string]Text{}
	}
}

func (c *Corpus) tokens(content string, tokenOf func(use) token) Text {
	var text Text
	c.scan(content, func(u use) {
		if len(text) < mostWords {
			text = append(text, tokenOf(u))
		}
	})
	return slices.Clone(text) // without spare capacity
}

func (c *Corpus) learn(u use) token {
	place, known := c.places[u.spelling]
	if !known {
		place = uint32(len(c.words))
		c.words = append(c.words, word{
			spelling: strings.Clone(u.spelling), stem: strings.Clone(u.stem), vague: vagueStems()[u.stem],
		})
		c.places[c.words[place].spelling] = place
	}
	return token(place<<1) | token(one(u.follows))
}

// SubjectWords counts the words of a text that could name a subject.
func (c *Corpus) SubjectWords(text Text) (n int) {
	for _, t := range text {
		if !t.known() || !c.words[t.word()].vague && !c.addressed(t.word()) {
			n++
		}
	}
	return n
}

func one(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// People returns the words of a text that somebody is called by, and counts the others.
func (c *Corpus) People(text Text) (names []string, others int) {
	for _, t := range text {
		if t.known() && c.addressed(t.word()) {
			names = append(names, c.words[t.word()].spelling)
		}
	}
	return names, len(text) - len(names)
}

// addressed reports whether a word is what somebody in the conversations is
// called: an author's name, or one that is often greeted.
func (c *Corpus) addressed(place uint32) bool {
	const leastGreeted = 5 // one use in so many
	w := &c.words[place]
	if c.authors[w.spelling] {
		return w.inner == 0 || w.proper()
	}
	return w.proper() && leastGreeted*w.greeted >= w.inner
}
