package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// notesCompared is how many texts are imported both as notes and as messages.
const notesCompared = 10_000

// timedCommand runs the program on a vault, and checks that it printed want.
func (w workspace) timedCommand(vault, want string, args ...string) (seconds float64, err error) {
	began := time.Now()
	printed, err := w.command(vault, args...).Output()
	if err == nil && !strings.Contains(strings.ReplaceAll(string(printed), ",", ""), want) {
		err = fmt.Errorf("mycelium %s printed %.300q, without %q", args[0], printed, want)
	}
	return time.Since(began).Seconds(), err
}

// writeMessages writes the next n messages of a history as JSON Lines.
func writeMessages(path string, history *corpus, n int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for range n {
		_, _ = out.Write(jsonLine(history.next())) // Flush reports a failure
	}
	return errors.Join(out.Flush(), file.Close())
}

// importFile times `mycelium import` on the race's history, into a vault of its own.
func (w workspace) importFile(vault string, history *corpus, n int) (seconds float64, err error) {
	path := filepath.Join(w.dir, "messages.jsonl")
	if err := writeMessages(path, history, n); err != nil {
		return 0, err
	}
	seconds, err = w.timedCommand(vault, fmt.Sprint(n), "import", path)
	return seconds, errors.Join(err, os.Remove(path))
}

// otherImports times the same history as one file, and then the start of it as notes.
func (r *race) otherImports() error {
	seconds, err := r.importFile(r.vault+"file", r.history.again(), r.size)
	if err = errors.Join(err, os.RemoveAll(filepath.Join(r.dir, r.vault+"file"))); err != nil {
		return err
	}
	r.add(importRate, ours+" import FILE", float64(r.size)/seconds)

	n, folder := min(r.size, notesCompared), filepath.Join(r.dir, r.vault+" notes")
	asMessages, err := r.importFile(r.vault+"few", r.history.again(), n)
	err = errors.Join(err, os.Mkdir(folder, 0o700))
	for i, m := range r.history.again().take(n) {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".md")), []byte(m.Content), 0o600))
	}
	if err != nil {
		return err
	}
	asNotes, err := r.timedCommand(r.vault+"notes", "document", "import", folder)
	r.add("importing notes, times the same text as messages", ours, asNotes/asMessages)
	return err
}

// commonPhrases are made of words that nearly every message has.
var commonPhrases = []string{"how are you", "one of the", "i want to", "as well as", "it is a", "what do you"}

func (r *race) phrases() error {
	return serving(r.startOurs, func(s server) error {
		var seconds, baseline []float64
		for range 5 {
			for _, phrase := range commonPhrases {
				var answer fts5Answer
				_, took, err := s.timed(searchRequest(`"`+phrase+`"`, "keyword"))
				if err := errors.Join(err,
					r.baseline.exchange(jsonLine(object{"words": []string{phrase}}), &answer)); err != nil {
					return err
				}
				seconds, baseline = append(seconds, took), append(baseline, answer.Seconds)
			}
		}
		const measure = "quoted phrase of common words p50, ms"
		r.add(measure, ours, percentile(seconds, 50))
		r.add(measure, r.fts5, percentile(baseline, 50))
		return nil
	})
}
