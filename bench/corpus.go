package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// The shape of the generated history, which follows English chat: half its words
// are function words, the rest fall on a Zipf curve, and each conversation
// keeps returning to a few words of its own.
const (
	vocabularySize    = 50_000
	messageLength     = 300
	functionWordShare = 0.45
	subjectWordShare  = 0.15
	subjectSize       = 12
)

var functionWords = strings.Fields(`the i to a and you it of that is in for this with my on be have but are so
	can not do was we your if as just or at what about me from they an how there would when some more`)

type message struct {
	ID           string `json:"id"`
	Role         string `json:"role"`
	Conversation string `json:"conversationId"`
	Timestamp    string `json:"timestamp"`
	Content      string `json:"content"`
	Author       string `json:"author,omitempty"`
}

// question asks about one message, in three to six of its own words.
type question struct {
	text   string
	words  []string // the text without its function words
	target string
	day    string // of the target
}

// corpus generates the same history on every run.
type corpus struct {
	random, asking     *rand.Rand
	vocabulary         []string
	content, functions *rand.Zipf

	clock        time.Time
	conversation string
	subject      []string
	turnsLeft    int

	// real, if set, gives the words in place of the generator.
	real *realText
}

func newCorpus() *corpus {
	c := &corpus{
		random: rand.New(rand.NewPCG(1, 2)), asking: rand.New(rand.NewPCG(3, 4)),
		clock: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	c.content = rand.NewZipf(c.random, 1.1, 8, vocabularySize-1)
	c.functions = rand.NewZipf(c.random, 1.1, 3, uint64(len(functionWords)-1))
	onsets := strings.Fields("b c d f g h k l m n p r s t v w br cl dr gr pl st tr ch sh")
	endings := []string{"n", "r", "t", "l", "k", "m", "ts", "ned", "ring", "tion"}
	for rank := range vocabularySize {
		var word string
		for range min(3, 2+rank/2000) { // rarer words are longer
			word += onsets[c.random.IntN(len(onsets))] + string("aeiou"[c.random.IntN(5)])
		}
		c.vocabulary = append(c.vocabulary, word+endings[c.random.IntN(len(endings))])
	}
	return c
}

// uuid is as random as the ids of real exports, which is the slow case for a b-tree.
func (c *corpus) uuid() string {
	a, b := c.random.Uint64(), c.random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b&(1<<48-1))
}

func (c *corpus) next() message {
	if c.real != nil {
		return c.nextReal()
	}
	if c.turnsLeft == 0 {
		c.conversation, c.turnsLeft, c.subject = c.uuid(), 2*(1+c.random.IntN(20)), nil
		c.clock = c.clock.Add(time.Hour)
		for range subjectSize {
			c.subject = append(c.subject, c.vocabulary[c.content.Uint64()])
		}
	}
	c.turnsLeft--
	c.clock = c.clock.Add(20 * time.Second)
	var text strings.Builder
	for length := messageLength/2 + c.random.IntN(messageLength); text.Len() < length; {
		switch p := c.random.Float64(); {
		case p < functionWordShare:
			text.WriteString(functionWords[c.functions.Uint64()])
		case p < functionWordShare+subjectWordShare:
			text.WriteString(c.subject[c.random.IntN(subjectSize)])
		default:
			text.WriteString(c.vocabulary[c.content.Uint64()])
		}
		if c.random.IntN(12) == 0 {
			text.WriteByte('.')
		}
		text.WriteByte(' ')
	}
	role := []string{"assistant", "user"}[c.turnsLeft%2]
	return message{c.uuid(), role, c.conversation, c.clock.Format(time.RFC3339), strings.TrimSpace(text.String()), ""}
}

// take returns the next n messages.
func (c *corpus) take(n int) []message {
	messages := make([]message, n)
	for i := range messages {
		messages[i] = c.next()
	}
	return messages
}

// ask draws from a stream of its own, so asking does not change the history.
func (c *corpus) ask(m message) question {
	if c.real != nil {
		return c.real.ask(m)
	}
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(m.Content, ".", "")), func(w string) bool {
		return slices.Contains(functionWords, w)
	})
	c.asking.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	words = words[:min(len(words), 3+c.asking.IntN(4))]
	return question{
		"What was that about the " + strings.Join(words, " ") + "?", words, m.ID, m.Timestamp[:len(time.DateOnly)],
	}
}
