package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/store/index/terms"
)

func init() { benchmarks["recall"] = recall }

// strangersPerChat is how many unrelated questions each chat is asked, and how many turns it is shown.
const strangersPerChat = 20

// chatFile is one file of chats, with what is unrelated to them.
type chatFile struct {
	name      string
	chats     []labelledChat
	unrelated []labelledChat
}

func (f *chatFile) withAssistant() bool { return len(f.chats[0].openers) > 0 }

// recall asks each chat's questions of a new vault that holds only that chat.
func recall(flags *flag.FlagSet) func(workspace) error {
	list := flags.String("mode", "keyword,hybrid,best", "the search modes, separated by commas")
	python := flags.String("python", "python3", "the Python whose sqlite3 is the baseline")
	keep := flags.String("keep", "", "a folder that keeps the embedded vaults between runs")
	return func(w workspace) error {
		files, err := readChatFiles(flags.Args())
		if err == nil && *list != "keyword" {
			w, err = w.withModels()
		}
		if err != nil {
			return err
		}
		for _, file := range files {
			contenders := []*contender{{name: "FTS5", categories: map[string]*score{}}}
			for mode := range strings.SplitSeq(*list, ",") {
				contenders = append(contenders, &contender{name: mode, categories: map[string]*score{}})
			}
			for i := range file.chats {
				t := trial{workspace: w, chat: &file.chats[i], unrelated: file.unrelated, half: i % 2}
				folder := filepath.Join(cmp.Or(*keep, w.dir), fmt.Sprint(file.name, "-", i))
				t.settings = append(slices.Clip(w.settings), config.DataDir+"="+folder)
				if err := cmp.Or(t.askFTS5(*python, contenders[0]), t.run(contenders[1:])); err != nil {
					return fmt.Errorf("%s, chat %d: %w", file.name, i+1, err)
				}
			}
			printContenders(file.name, contenders)
		}
		return nil
	}
}

// readChatFiles takes chats between people to be unrelated to chats with an assistant, and the other way round.
func readChatFiles(paths []string) (files []*chatFile, err error) {
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		file := &chatFile{name: filepath.Base(path)}
		if file.chats, err = readChats(path); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	for _, file := range files {
		for _, other := range files {
			if other.withAssistant() != file.withAssistant() {
				file.unrelated = append(file.unrelated, other.chats...)
			}
		}
	}
	return files, nil
}

// trial is the questions of one chat. Its workspace's settings name its vault.
type trial struct {
	workspace
	chat      *labelledChat
	unrelated []labelledChat
	half      int // of the file, as [contender] counts them
}

// run stores and embeds the chat, and asks its questions in each contender's mode.
func (t *trial) run(contenders []*contender) error {
	start := func() (server, error) { return t.start("") }
	err := serving(start, func(s server) (err error) {
		for batch := range slices.Chunk(t.chat.Messages, batchSize) {
			if err == nil {
				_, err = s.call(request("importMessages", object{"messages": batch}))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	enrich := t.command("", "enrich")
	enrich.Stderr = nil // its progress is shown only if it fails
	if output, err := enrich.CombinedOutput(); err != nil {
		return fmt.Errorf("enrich: %w\n%s", err, output)
	}
	return serving(start, func(s server) (err error) {
		for _, c := range contenders {
			if err == nil {
				err = t.ask(s, c)
			}
		}
		return err
	})
}

// ask stops asking at the first error.
func (t *trial) ask(s server, c *contender) (err error) {
	reply := func(mode string, request []byte) (text string) {
		if err == nil {
			text, err = s.searchIn(mode, request)
		}
		return text
	}
	search := func(query string) string { return reply(c.name, searchRequest(query, c.name)) }
	weak := func(reply string) bool { return strings.HasPrefix(reply, "No strong match") }
	for _, q := range t.chat.Questions {
		began := time.Now()
		text := search(q.Question)
		c.seconds = append(c.seconds, time.Since(began).Seconds())
		c.add(t.half, q.Category, t.chat.exchanges(q.Evidence), t.chat.exchanges(hitsIn(text)))
		c.weakAnswerable.add(weak(text))
	}
	for _, q := range t.chat.quotations() {
		c.quoted.add(t.chat.exchanges(q.Evidence), t.chat.exchanges(hitsIn(search(q.Question))))
	}
	questions, turns := questionsAndTurns(t.unrelated)
	seed := len(t.chat.turns)
	for _, question := range someOf(questions, strangersPerChat, seed) {
		c.weakUnrelated.add(weak(search(question)))
	}
	if c.name == "best" { // relatedTo does not rerank
		return err
	}
	_, own := questionsAndTurns([]labelledChat{*t.chat})
	for silent, turns := range map[*share][]string{&c.silentOwn: own, &c.silentUnrelated: turns} {
		for _, turn := range someOf(turns, strangersPerChat, seed) {
			text := reply(c.name, request("searchMindscape", object{"relatedTo": turn, "mode": c.name}))
			silent.add(hitsIn(text) == nil)
		}
	}
	return err
}

// askFTS5 gives the baseline the same messages and questions, without their stop words.
func (t *trial) askFTS5(python string, c *contender) (err error) {
	cmd := exec.Command(python, "-c", fts5Script, ":memory:")
	cmd.Stderr = os.Stderr
	baseline, err := startProcess(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, baseline.close()) }()
	err = baseline.exchange(jsonLine(object{"messages": t.chat.turns}), new(any))
	search := func(query string) []string {
		words := []string{}
		new(terms.Scanner).Scan(query, func(token terms.Token) {
			if token.Class == terms.Word {
				words = append(words, query[token.Start:token.End])
			}
		})
		var answer fts5Answer
		if err == nil {
			err = baseline.exchange(jsonLine(object{"words": words}), &answer)
		}
		return t.chat.exchanges(answer.Hits)
	}
	for _, q := range t.chat.Questions {
		c.add(t.half, q.Category, t.chat.exchanges(q.Evidence), search(q.Question))
	}
	for _, q := range t.chat.quotations() {
		c.quoted.add(t.chat.exchanges(q.Evidence), search(q.Question))
	}
	return err
}
