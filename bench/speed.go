package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

func init() { benchmarks["speed"] = speed }

//go:embed fts5.py
var fts5Script string

const (
	batchSize     = 10_000
	importBatch   = 1000 // in the race, as a script would send them
	questionCount = 300
	startCount    = 15
)

// The measures that several contenders share.
const (
	importRate  = "import, messages a second"
	searchTime  = "search p50, ms"
	foundShare  = "asked message in top 10, %"
	startTime   = "start to first answer p50, ms"
	captureTime = "capture p50, ms"
	searchPeak  = "resident peak, searching, MB"
	diskSize    = "on disk, MB"
)

const ours = "Mycelium"

type fts5Answer struct {
	Bytes   float64
	Seconds float64
	Hits    []string
	Version string
}

// race measures one size of history. Mycelium and FTS5 take turns on the same
// work, so that a busy machine slows both alike.
type race struct {
	workspace
	report
	size      int
	vault     string
	baseline  *process
	fts5      string // its name, with its version
	history   *corpus
	questions []question
	textBytes int
}

func speed(flags *flag.FlagSet) func(workspace) error {
	sizes := flags.String("messages", "100000", "how many messages to generate; several sizes go between commas")
	python := flags.String("python", "python3", "the Python whose sqlite3 is the baseline")
	installed := flags.String("peers", "", "also measure the peers that bench/install-peers put in this folder")
	patience := flags.Duration("patience", 5*time.Minute, "how long a peer may take over an import")
	history := corpusFlag(flags)
	return func(w workspace) error {
		c, err := history()
		if err != nil {
			return err
		}
		rivals := &rivalry{installed: *installed, patience: *patience}
		for text := range strings.SplitSeq(*sizes, ",") {
			size, err := strconv.Atoi(text)
			if err != nil || size < questionCount {
				return fmt.Errorf("a size must be a number from %d up, not %q", questionCount, text)
			}
			r := &race{workspace: w, size: size, vault: "speed" + text, history: c.again()}
			err = r.run(*python, r.load, r.otherImports, r.search, r.phrases, r.coldStart, r.everydayCalls,
				func() error { return rivals.race(r) })
			if err != nil {
				return err
			}
			fmt.Printf("\n%d messages, %d questions, %d cores\n\n", size, len(r.questions), runtime.NumCPU())
			r.print()
		}
		return nil
	}
}

func (r *race) run(python string, stages ...func() error) (err error) {
	cmd := exec.Command(python, "-c", fts5Script, filepath.Join(r.dir, r.vault+".fts5"))
	cmd.Stderr = os.Stderr
	if r.baseline, err = startProcess(cmd); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.baseline.close()) }()
	for _, stage := range stages {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

// serving runs work against a server that start has just started.
func serving(start func() (server, error), work func(server) error) error {
	s, err := start()
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.close())
}

func (r *race) startOurs() (server, error) { return r.start(r.vault) }

func (r *race) load() error {
	return serving(r.startOurs, func(s server) error {
		var seconds, baselineSeconds float64
		for done := 0; done < r.size; done += importBatch {
			batch := r.history.take(min(importBatch, r.size-done))
			for i, m := range batch {
				r.textBytes += len(m.Content)
				if (done+i)%(r.size/questionCount) == 0 {
					r.questions = append(r.questions, r.history.ask(m))
				}
			}
			arguments := object{"messages": batch}
			reply, took, err := s.timed(request("importMessages", arguments))
			if err != nil || !strings.Contains(reply, fmt.Sprintf(" %d new", len(batch))) {
				return errors.Join(fmt.Errorf("the import said %q", reply), err)
			}
			var answer fts5Answer
			if err := r.baseline.exchange(jsonLine(arguments), &answer); err != nil {
				return err
			}
			seconds, baselineSeconds, r.fts5 = seconds+took, baselineSeconds+answer.Seconds, "FTS5 "+answer.Version
		}
		r.add(importRate, ours, float64(r.size)/seconds)
		r.add(importRate, r.fts5, float64(r.size)/baselineSeconds)
		time.Sleep(3 * time.Second)
		r.add("resident peak, importing, MB", ours, s.megabytes("VmHWM"))
		r.add("resident 3 s after import, MB", ours, s.megabytes("VmRSS"))
		return nil
	})
}

// searches is how one contender did on the questions.
type searches struct {
	seconds []float64
	found   score
}

func (s *searches) add(q question, seconds float64, hits []string) {
	s.seconds = append(s.seconds, seconds)
	s.found.add([]string{q.target}, hits)
}

func (r *race) addSearches(contender string, s searches) {
	r.add(searchTime, contender, percentile(s.seconds, 50))
	r.add("search p95, ms", contender, percentile(s.seconds, 95))
	if r.history.real == nil {
		r.add(foundShare, contender, 100*float64(s.found.any)/float64(s.found.questions))
	}
}

func (r *race) search() error {
	return serving(r.startOurs, func(s server) error {
		var keyword, baseline searches
		var answer fts5Answer
		for _, q := range r.questions {
			reply, took, err := s.timed(searchRequest(q.text, "keyword"))
			if err := errors.Join(err, r.baseline.exchange(jsonLine(object{"words": q.words}), &answer)); err != nil {
				return err
			}
			keyword.add(q, took, hitsIn(reply))
			baseline.add(q, answer.Seconds, answer.Hits)
		}
		r.addSearches(ours+" keyword", keyword)
		r.addSearches(r.fts5, baseline)
		r.add(searchPeak, ours+" keyword", s.megabytes("VmHWM"))
		r.add(diskSize, ours, diskMegabytes(filepath.Join(r.dir, r.vault)))
		r.add(diskSize, "the text alone", float64(r.textBytes)/1e6)
		r.add(diskSize, r.fts5, answer.Bytes/1e6)
		return nil
	})
}

func (r *race) coldStart() error {
	return r.timeStarts(ours+" keyword", startCount, r.startOurs, func(query string) []byte {
		return searchRequest(query, "keyword")
	})
}

// timeStarts times new processes from their launch to their first search result.
func (r *race) timeStarts(contender string, count int, start func() (server, error), search func(string) []byte) error {
	var seconds []float64
	for _, q := range r.questions[:count] {
		line, began := search(q.text), time.Now()
		err := serving(start, func(s server) error {
			_, err := s.call(line)
			seconds = append(seconds, time.Since(began).Seconds())
			return err
		})
		if err != nil {
			return err
		}
	}
	r.add(startTime, contender, percentile(seconds, 50))
	return nil
}
