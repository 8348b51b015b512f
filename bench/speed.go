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
	"slices"
	"strings"
	"time"
)

func init() { benchmarks["speed"] = speed }

//go:embed fts5.py
var fts5Script string

const (
	batchSize     = 10_000
	questionCount = 300
	startCount    = 15
	speedVault    = "speed"
)

type fts5Answer struct {
	Seconds float64
	Hits    []string
	Version string
}

// side is what one of the two contenders scored.
type side struct {
	importSeconds float64
	searches      []float64 // in seconds
	found         score
}

// race runs Mycelium and FTS5 by turns on the same work, so that a busy machine
// slows both alike.
type race struct {
	workspace
	baseline   *process
	ours, fts5 side
	version    string
	questions  []question

	starts                              []float64
	importPeak, afterImport, searchPeak float64 // in megabytes
}

func speed(flags *flag.FlagSet) func(workspace) error {
	messages := flags.Int("messages", 100_000, "how many messages to generate")
	python := flags.String("python", "python3", "the Python whose sqlite3 is the baseline")
	return func(w workspace) (err error) {
		r := race{workspace: w}
		if r.baseline, err = startProcess(exec.Command(*python, "-c", fts5Script, filepath.Join(w.dir, "fts5.db"))); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.baseline.close()) }()
		for _, stage := range []func() error{func() error { return r.load(*messages) }, r.search, r.coldStart} {
			if err := stage(); err != nil {
				return err
			}
		}
		r.print(*messages)
		return nil
	}
}

func (r *race) load(count int) (err error) {
	s, err := r.start(speedVault)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	history := newCorpus()
	for done := 0; done < count; done += batchSize {
		batch := make([]message, min(batchSize, count-done))
		for i := range batch {
			if batch[i] = history.next(); (done+i)%max(1, count/questionCount) == 0 {
				r.questions = append(r.questions, history.ask(batch[i]))
			}
		}
		arguments := map[string]any{"messages": batch}
		line := request("importMessages", arguments)
		began := time.Now()
		reply, err := s.call(line)
		r.ours.importSeconds += time.Since(began).Seconds()
		if err != nil || !strings.Contains(reply, fmt.Sprintf(" %d new", len(batch))) {
			return errors.Join(fmt.Errorf("the import said %q", reply), err)
		}
		var answer fts5Answer
		if err := r.baseline.exchange(jsonLine(arguments), &answer); err != nil {
			return err
		}
		r.fts5.importSeconds, r.version = r.fts5.importSeconds+answer.Seconds, answer.Version
	}
	time.Sleep(3 * time.Second)
	r.importPeak, r.afterImport = s.megabytes("VmHWM"), s.megabytes("VmRSS")
	return nil
}

func (r *race) search() (err error) {
	s, err := r.start(speedVault)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	for _, q := range r.questions {
		line := searchRequest(q.text, "keyword")
		began := time.Now()
		reply, err := s.call(line)
		r.ours.searches = append(r.ours.searches, time.Since(began).Seconds())
		var answer fts5Answer
		if err := errors.Join(err, r.baseline.exchange(jsonLine(map[string]any{"words": q.words}), &answer)); err != nil {
			return err
		}
		r.fts5.searches = append(r.fts5.searches, answer.Seconds)
		r.ours.found.add([]string{q.target}, hitsIn(reply))
		r.fts5.found.add([]string{q.target}, answer.Hits)
	}
	r.searchPeak = s.megabytes("VmHWM")
	return nil
}

// coldStart times a new process from its launch to its first search result.
func (r *race) coldStart() error {
	for _, q := range r.questions[:min(startCount, len(r.questions))] {
		line := searchRequest(q.text, "keyword")
		began := time.Now()
		s, err := r.start(speedVault)
		if err != nil {
			return err
		}
		_, err = s.call(line)
		r.starts = append(r.starts, time.Since(began).Seconds())
		if err := errors.Join(err, s.close()); err != nil {
			return err
		}
	}
	return nil
}

// percentile returns one of a set of seconds, in milliseconds.
func percentile(seconds []float64, p int) float64 {
	return 1000 * slices.Sorted(slices.Values(seconds))[len(seconds)*p/100]
}

func fileMegabytes(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6
}

func (r *race) print(messages int) {
	fmt.Printf("%d messages, %d questions, %d cores; FTS5 of SQLite %s\n\n", messages, len(r.questions), runtime.NumCPU(), r.version)
	fmt.Printf("%-32s %10s %10s\n", "", "Mycelium", "FTS5")
	row := func(label string, ours, fts5 float64, remark string, ratio float64) {
		fmt.Printf("%-32s %10.2f %10.2f   %.2f %s\n", label, ours, fts5, ratio, remark)
	}
	for _, p := range []int{50, 95} {
		ours, fts5 := percentile(r.ours.searches, p), percentile(r.fts5.searches, p)
		row(fmt.Sprintf("search p%d, ms", p), ours, fts5, "times faster", fts5/ours)
	}
	ours, fts5 := float64(messages)/r.ours.importSeconds, float64(messages)/r.fts5.importSeconds
	row("import, messages a second", ours, fts5, "of its rate", ours/fts5)
	ours, fts5 = 100*float64(r.ours.found.any)/float64(len(r.questions)), 100*float64(r.fts5.found.any)/float64(len(r.questions))
	row("asked message in top 10, %", ours, fts5, "of its share", ours/fts5)
	ours, fts5 = fileMegabytes(filepath.Join(r.dir, speedVault, "mycelium.db")), fileMegabytes(filepath.Join(r.dir, "fts5.db"))
	row("file, MB", ours, fts5, "of its size", ours/fts5)
	start := percentile(r.starts, 50)
	fmt.Printf("%-32s %10.2f %10s   %.2f of its searches\n", "start to first answer p50, ms", start, "", start/percentile(r.fts5.searches, 50))
	fmt.Printf("%-32s %10.2f\n", "resident peak, searching, MB", r.searchPeak)
	fmt.Printf("%-32s %10.2f\n", "resident peak, importing, MB", r.importPeak)
	fmt.Printf("%-32s %10.2f\n", "resident 3 s after import, MB", r.afterImport)
}
