package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mycelium/test/mindscape/planted"
)

func init() { benchmarks["mindscape"] = mapping }

// mapReaders are the calls that read the map, the heaviest of each tool among them.
var mapReaders = []struct {
	tool string
	args map[string]any
}{
	{"cognitiveState", map[string]any{"level": "all"}},
	{"cognitiveHistory", nil},
	{"cognitiveHistory", map[string]any{
		"period": "all", "windowType": "daily", "level": "territory", "metric": "variance_gamma", "limit": 1000,
	}},
	{"mindscape", nil},
	{"mindscape", map[string]any{"view": "territories", "limit": 300}},
	{"mindscape", map[string]any{"view": "territory", "territory": "1"}},
	{"mindscape", map[string]any{"view": "explore", "territory": "1", "depth": 5}},
	{"mindscape", map[string]any{"view": "time", "range": "all"}},
	{"searchMindscape", map[string]any{
		"scope": "territories", "query": planted.Word(0, 0) + " " + planted.Word(1, 0) + " " + planted.Word(2, 0),
		"includeTopology": true,
	}},
	{"getContext", map[string]any{"include": []string{"phase"}}},
}

// mapping times `mycelium enrich` on vaults whose messages have planted vectors,
// at a tenth of the size and at the whole, and then times the map's readers and forget.
func mapping(flags *flag.FlagSet) func(workspace) error {
	size := flags.Int("n", 100_000, "the messages in the larger vault")
	years := flags.Int("years", 5, "the years that they span")
	return func(w workspace) error {
		const dim, topics, families, wordsInMessage = 384, 200, 12, 30
		fmt.Printf("%9s  %-12s %8s %8s %8s\n", "messages", "run", "seconds", "CPU s", "peak MB")
		var vault string
		for _, n := range []int{*size / 10, *size} {
			world := planted.New(1, dim, topics, families)
			world.Noise, world.Words, vault = 1.5, wordsInMessage, fmt.Sprint("map", n)
			// The history is planted in elevenths, and mapped after the tenth and the last.
			start := time.Now().AddDate(-*years, 0, 0)
			step := time.Since(start) / 11
			for part := 1; part <= 11; part, start = part+1, start.Add(step) {
				messages := world.History(n/10, start, start.Add(step))
				err := planted.Store(context.Background(), filepath.Join(w.dir, vault), benchKey, messages)
				if run := map[int]string{10: "first", 11: "after growth"}[part]; err == nil && run != "" {
					err = timeMapping(w, vault, fmt.Sprintf("%9d  %-12s", part*n/10, run))
				}
				if err != nil {
					return err
				}
			}
		}
		if err := timeMapReaders(w, vault); err != nil {
			return err
		}
		return serving(func() (server, error) { return w.start(vault) }, func(s server) error {
			return timeForgets(s, *size)
		})
	}
}

// timeForgets forgets messages that have vectors and a place in the map.
func timeForgets(s server, messages int) error {
	seconds := make([]float64, callRounds)
	for i := range seconds {
		var err error
		id := fmt.Sprint("m", 1+i*messages/callRounds)
		if _, seconds[i], err = s.timed(request("forget", object{"type": "message", "id": id})); err != nil {
			return err
		}
	}
	fmt.Printf("%8.1f %8.1f  forget\n", 1000*seconds[0], percentile(seconds, 50))
	return nil
}

func timeMapping(w workspace, vault, label string) error {
	cmd := w.command(vault, "enrich")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for peak := 0.0; ; {
		select {
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, (&process{cmd: cmd}).megabytes("VmHWM"))
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("enrich: %w\n%s", err, &stderr)
			}
			fmt.Printf("%s %8.1f %8.1f %8.0f\n", label, time.Since(start).Seconds(),
				(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak)
			return nil
		}
	}
}

func timeMapReaders(w workspace, vault string) error {
	const calls = 21
	s, err := w.start(vault)
	if err != nil {
		return err
	}
	fmt.Printf("\n%8s %8s  %s\n", "first ms", "p50 ms", "call")
	for _, reader := range mapReaders {
		var times []float64
		for range calls {
			start := time.Now()
			text, err := s.call(request(reader.tool, reader.args))
			if err != nil || !strings.Contains(text, "Mapped ") {
				return fmt.Errorf("%s did not read the map: %v %s", reader.tool, err, text)
			}
			times = append(times, time.Since(start).Seconds()*1000)
		}
		fmt.Printf("%8.1f %8.1f  %s %v\n", times[0], slices.Sorted(slices.Values(times))[calls/2],
			reader.tool, reader.args)
	}
	return s.close()
}
