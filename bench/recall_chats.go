package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// labelledChat is messages, as importMessages takes them, and questions that
// name the ids of their evidence.
type labelledChat struct {
	Messages  []json.RawMessage
	Questions []labelledQuestion

	turns []message
	// openers holds, for each answer of an assistant's, the id of the turn that it answers.
	openers map[string]string
}

type labelledQuestion struct {
	Question string
	Evidence []string
	Category any
}

// readChats reads a JSON list of chats: the file at path, which may be gzipped, or dev.json in that folder.
func readChats(path string) (chats []labelledChat, err error) {
	if path == "" {
		return nil, errors.New("give the path of the labelled chats; docs/benchmarks.md describes the file")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "dev.json")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var text io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := json.NewDecoder(text).Decode(&chats); err != nil || len(chats) == 0 {
		return nil, errors.Join(fmt.Errorf("%s is not a list of {messages, questions}", path), err)
	}
	for i := range chats {
		if err := chats[i].readTurns(); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return chats, nil
}

// readTurns finds the exchanges, and drops the questions that have no evidence.
func (c *labelledChat) readTurns() error {
	c.Questions = slices.DeleteFunc(c.Questions, func(q labelledQuestion) bool { return len(q.Evidence) == 0 })
	c.turns, c.openers = make([]message, len(c.Messages)), map[string]string{}
	latest := map[string]string{} // a person's turn, by conversation
	for i, raw := range c.Messages {
		m := &c.turns[i]
		if err := json.Unmarshal(raw, m); err != nil {
			return err
		}
		if m.Role != "assistant" {
			latest[m.Conversation] = m.ID
		} else if opener := latest[m.Conversation]; opener != "" {
			c.openers[m.ID] = opener
		}
	}
	return nil
}

// exchanges returns the distinct exchanges of some messages, each by the id of its first.
func (c *labelledChat) exchanges(ids []string) (openers []string) {
	for _, id := range ids {
		if opener, answers := c.openers[id]; answers {
			id = opener
		}
		if !slices.Contains(openers, id) {
			openers = append(openers, id)
		}
	}
	return openers
}

var longWord = regexp.MustCompile(`[A-Za-z]{4,}`)

// quotations returns, for some long answers, eight successive words of four letters or more from the middle.
func (c *labelledChat) quotations() (questions []labelledQuestion) {
	const answers, leastWords, quotedWords = 15, 200, 8
	for _, m := range c.turns {
		words := longWord.FindAllString(m.Content, -1)
		if m.Role == "assistant" && len(strings.Fields(m.Content)) > leastWords && len(words) > 2*quotedWords {
			quoted := strings.Join(words[len(words)/2:][:quotedWords], " ")
			questions = append(questions, labelledQuestion{Question: quoted, Evidence: []string{m.ID}})
		}
	}
	return someOf(questions, answers, len(c.turns))
}

// someOf returns n of all, or as many as there are. The same seed gives the same ones.
func someOf[T any](all []T, n, seed int) (some []T) {
	for _, i := range rand.New(rand.NewPCG(1, uint64(seed))).Perm(len(all))[:min(n, len(all))] {
		some = append(some, all[i])
	}
	return some
}

// questionsAndTurns returns the questions of some chats, and what people said in them, but for small talk.
func questionsAndTurns(chats []labelledChat) (questions, turns []string) {
	const shortest = 60 // bytes
	for _, c := range chats {
		for _, q := range c.Questions {
			questions = append(questions, q.Question)
		}
		for _, m := range c.turns {
			if m.Role != "assistant" && len(m.Content) >= shortest {
				turns = append(turns, m.Content)
			}
		}
	}
	return questions, turns
}
