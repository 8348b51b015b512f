package words

import "strings"

// Text is the words of one message, as places in a [Corpus]'s vocabulary.
type Text []token

// token is a word's place, shifted left, and a bit that is set if it forms a
// pair with the word before.
type token uint32

func (t token) word() uint32 { return uint32(t >> 1) }

func (t token) follows() bool { return t&1 == 1 }

// word is a spelling, and how it has been used.
type word struct {
	spelling, stem string
	// Of its uses in the middle of a sentence: all, those with a capital, and
	// those with a capital after a greeting.
	inner, capital, greeted int32
}

// proper reports whether the word is written as names are.
func (w *word) proper() bool { return 2*w.capital > w.inner }

// Corpus is the vocabulary of the messages read so far. The zero value is empty.
type Corpus struct {
	scanner
	places  map[string]uint32
	words   []word
	authors map[string]bool
}

// Read returns the words of a message by an author, who may be unknown.
func (c *Corpus) Read(author, content string) Text {
	if c.places == nil {
		c.places, c.authors = map[string]uint32{}, map[string]bool{}
	}
	for name := range strings.FieldsSeq(strings.ToLower(author)) {
		c.authors[name] = true
	}
	var text Text
	c.scan(content, func(u use) {
		place, known := c.places[u.spelling]
		if !known {
			place = uint32(len(c.words))
			c.words = append(c.words, word{spelling: strings.Clone(u.spelling), stem: u.stem})
			c.places[c.words[place].spelling] = place
		}
		if w := &c.words[place]; u.inner {
			w.inner++
			w.capital += one(u.capital)
			w.greeted += one(u.capital && u.greeted)
		}
		text = append(text, token(place<<1)|token(one(u.follows)))
	})
	return append(Text(nil), text...) // without spare capacity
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
		if c.addressed(t.word()) {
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
