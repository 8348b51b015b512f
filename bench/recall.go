package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() { benchmarks["recall"] = recall }

// labelledChat is messages, as importMessages takes them, and questions that
// name the ids of their evidence.
type labelledChat struct {
	Messages  []json.RawMessage
	Questions []struct {
		Question string
		Evidence []string
		Category any
	}
}

// score counts questions by how much of their evidence was in the first ten hits.
type score struct{ questions, any, all int }

func (s *score) add(evidence, hits []string) {
	found := 0
	for _, id := range evidence {
		if slices.Contains(hits[:min(10, len(hits))], id) {
			found++
		}
	}
	s.questions++
	if found > 0 {
		s.any++
	}
	if found == len(evidence) {
		s.all++
	}
}

func (s *score) print(label string) {
	fmt.Printf("%-20s %9d %7.1f %7.1f\n", label, s.questions, 100*float64(s.any)/float64(s.questions), 100*float64(s.all)/float64(s.questions))
}

// recall asks each chat's questions of a new vault that holds only that chat.
func recall(flags *flag.FlagSet) func(workspace) error {
	list := flags.String("mode", "keyword,hybrid,best", "the search modes, separated by commas")
	return func(w workspace) error {
		chats, err := readChats(flags.Arg(0))
		if err == nil && *list != "keyword" {
			w, err = w.withModels()
		}
		for i := 0; i < len(chats) && err == nil; i++ {
			err = fill(w, fmt.Sprint("chat", i), chats[i])
		}
		for mode := range strings.SplitSeq(*list, ",") {
			if err == nil {
				err = scoreMode(w, chats, mode)
			}
		}
		return err
	}
}

func scoreMode(w workspace, chats []labelledChat, mode string) error {
	var total score
	categories := map[string]*score{}
	for i, chat := range chats {
		hits, err := ask(w, fmt.Sprint("chat", i), chat, mode)
		if err != nil {
			return err
		}
		for j, q := range chat.Questions {
			category := fmt.Sprint("category ", q.Category)
			if categories[category] == nil {
				categories[category] = new(score)
			}
			categories[category].add(q.Evidence, hits[j])
			total.add(q.Evidence, hits[j])
		}
	}
	fmt.Printf("%-20s %9s %7s %7s\n", mode, "questions", "hit@10", "all@10")
	for _, category := range slices.Sorted(maps.Keys(categories)) {
		categories[category].print(category)
	}
	total.print("all")
	return nil
}

// readChats reads a JSON list of chats: the file at path, or dev.json in that folder.
func readChats(path string) (chats []labelledChat, err error) {
	if path == "" {
		return nil, errors.New("give the path of the labelled chats; docs/benchmarks.md describes the file")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "dev.json")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &chats); err != nil || len(chats) == 0 {
		return nil, errors.Join(fmt.Errorf("%s is not a list of {messages, questions}", path), err)
	}
	return chats, nil
}

// fill stores a chat in a new vault, and embeds it if the workspace has models.
func fill(w workspace, vault string, chat labelledChat) (err error) {
	s, err := w.start(vault)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(chat.Messages, batchSize) {
		if err == nil {
			_, err = s.call(request("importMessages", map[string]any{"messages": batch}))
		}
	}
	if err := errors.Join(err, s.close()); err != nil {
		return err
	}
	enrich := w.command(vault, "enrich")
	enrich.Stderr = nil // its progress is shown only if it fails
	if output, err := enrich.CombinedOutput(); err != nil {
		return fmt.Errorf("enrich: %w\n%s", err, output)
	}
	return nil
}

// ask returns the hits for each of a chat's questions.
func ask(w workspace, vault string, chat labelledChat, mode string) (hits [][]string, err error) {
	s, err := w.start(vault)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	for _, q := range chat.Questions {
		reply, err := s.searchIn(mode, searchRequest(q.Question, mode))
		if err != nil {
			return nil, err
		}
		hits = append(hits, hitsIn(reply))
	}
	return hits, nil
}
