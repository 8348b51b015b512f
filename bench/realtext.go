package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// realText grows a set of real chats to any size, by going through them again
// and again under new ids. Mere copies would have too few different words. So
// each word that the set has at most twice gets a new spelling in passes 1, 4, 9
// and so on, and the vocabulary grows with the square root of the text, as that of
// real text does.
type realText struct {
	messages  []message
	questions []string
	rare      map[string]bool
	served    int
	asked     int
}

var wordPattern = regexp.MustCompile(`\pL+`)

// corpusFlag declares -text, and returns how to make the history that it names.
func corpusFlag(flags *flag.FlagSet) func() (*corpus, error) {
	path := flags.String("text", "",
		"a file of real chats to grow to size, as recall takes it (default: generated words)")
	return func() (c *corpus, err error) {
		if c = newCorpus(); *path != "" {
			c.real, err = readRealText(*path)
		}
		return c, err
	}
}

// again returns the same history from its start.
func (c *corpus) again() *corpus {
	fresh := newCorpus()
	if c.real != nil {
		fresh.real = &realText{messages: c.real.messages, questions: c.real.questions, rare: c.real.rare}
	}
	return fresh
}

// readRealText reads chats in the form that the recall benchmark takes.
func readRealText(path string) (*realText, error) {
	chats, err := readChats(path)
	t, counts := &realText{rare: map[string]bool{}}, map[string]int{}
	for _, c := range chats {
		for _, raw := range c.Messages {
			var m message
			err = errors.Join(err, json.Unmarshal(raw, &m))
			t.messages = append(t.messages, m)
		}
		for _, q := range c.Questions {
			t.questions = append(t.questions, q.Question)
		}
	}
	for _, m := range t.messages {
		for _, word := range wordPattern.FindAllString(m.Content, -1) {
			counts[strings.ToLower(word)]++
		}
	}
	for word, n := range counts {
		t.rare[word] = n <= 2
	}
	if err == nil && (len(t.messages) == 0 || len(t.questions) == 0) {
		err = errors.New(path + " lacks messages or questions")
	}
	return t, err
}

// nextReal returns the next real message, in the generated history's ids and times.
func (c *corpus) nextReal() message {
	t := c.real
	pass, i := t.served/len(t.messages), t.served%len(t.messages)
	m := t.messages[i]
	if t.served++; i == 0 || m.Conversation != t.messages[i-1].Conversation {
		c.conversation, c.clock = c.uuid(), c.clock.Add(time.Hour)
	}
	if variant := int(math.Sqrt(float64(pass))); variant > 0 {
		prefix := c.vocabulary[variant][:3]
		m.Content = wordPattern.ReplaceAllStringFunc(m.Content, func(word string) string {
			if t.rare[strings.ToLower(word)] {
				return prefix + word
			}
			return word
		})
	}
	c.clock = c.clock.Add(20 * time.Second)
	m.ID, m.Conversation, m.Timestamp, m.Role = c.uuid(), c.conversation, c.clock.Format(time.RFC3339),
		cmp.Or(m.Role, "user")
	return m
}

// stopWords are left out of the baseline's queries, which would be far slower with them.
var stopWords = append(strings.Fields(`did does had has were been being am will should could which who whom why where
	her his him she he their them our us its than then these those by into out up over after before s t m ve d ll re`),
	functionWords...)

// ask returns the set's next question. Its answer is in the history many times
// over, so m only gives the other calls a message and a day.
func (t *realText) ask(m message) question {
	// A stride that is prime spreads the questions over all the chats.
	text := t.questions[t.asked*7919%len(t.questions)]
	t.asked++
	words := slices.DeleteFunc(wordPattern.FindAllString(strings.ToLower(text), -1), func(word string) bool {
		return slices.Contains(stopWords, word)
	})
	slices.Sort(words)
	return question{text: text, words: slices.Compact(words), target: m.ID, day: m.Timestamp[:len(time.DateOnly)]}
}
