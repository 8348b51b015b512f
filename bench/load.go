package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

func init() { benchmarks["load"] = load }

const (
	loadVault = "load"
	// maxGrowth is what counts as flat, in megabytes: the collector's own swings.
	maxGrowth = 5
)

// load works `mycelium --http` with clients that signed in through OAuth. It
// fails on any error, and if open sessions cost memory.
func load(flags *flag.FlagSet) func(workspace) error {
	clients := flags.Int("clients", 50, "how many clients call at once, up to 60")
	duration := flags.Duration("duration", time.Minute, "how long they call")
	sessions := flags.Int("sessions", 10_000, "how many sessions to open and never close")
	return func(w workspace) error {
		if *clients < 1 || *clients > 60 || *sessions < 10 {
			return errors.New("give from 1 to 60 clients, as registrations are limited, and 10 or more sessions")
		}
		return errors.Join(
			w.withDaemon(func(d daemon) error { return d.crowd(*clients, *duration) }),
			w.withDaemon(func(d daemon) error { return d.abandonSessions(*sessions) }),
		)
	}
}

// timings gathers what concurrent clients saw.
type timings struct {
	mu       sync.Mutex
	seconds  map[string][]float64
	failures int
	first    error
}

func (t *timings) time(name string, run func() error) {
	began := time.Now()
	err := run()
	took := time.Since(began).Seconds()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seconds[name] = append(t.seconds[name], took)
	if err != nil {
		if t.failures++; t.first == nil {
			t.first = fmt.Errorf("%s: %w", name, err)
		}
	}
}

// crowd has each client search, capture, ask for context and refresh its token,
// with no pause, over a vault of one batch of messages.
func (d daemon) crowd(count int, duration time.Duration) error {
	history, messages := newCorpus(), make([]message, batchSize)
	questions := make([]question, batchSize)
	for i := range messages {
		messages[i] = history.next()
		questions[i] = history.ask(messages[i])
	}
	clients := make([]*remoteClient, count)
	for i := range clients {
		var err error
		if clients[i], err = d.signIn(); err != nil {
			return err
		}
	}
	if err := clients[0].call("importMessages", map[string]any{"messages": messages},
		fmt.Sprintf(" %d new", batchSize)); err != nil {
		return err
	}

	t := timings{seconds: map[string][]float64{}}
	began := time.Now()
	var running sync.WaitGroup
	for n, c := range clients {
		running.Go(func() {
			t.time("initialize", c.initialize)
			for i := n; time.Since(began) < duration; i++ {
				q := questions[(n*batchSize/count+i)%batchSize]
				call := func(tool string, arguments map[string]any, want string) {
					t.time(tool, func() error { return c.call(tool, arguments, want) })
				}
				switch {
				case i%50 == 0:
					t.time("refresh", c.refresh)
				case i%5 == 1:
					call("captureMessage", map[string]any{"content": q.text}, "Captured message")
				case i%10 == 2:
					call("getContext", map[string]any{}, "")
				default:
					call("searchMindscape", map[string]any{"query": q.text, "mode": "keyword"}, "[message:")
				}
			}
		})
	}
	running.Wait()
	took, total := time.Since(began).Seconds(), 0

	fmt.Printf("%d clients for %s, %d messages at the start, %d cores\n\n", count, duration, batchSize,
		runtime.NumCPU())
	fmt.Printf("%-20s %10s %10s %10s\n", "", "requests", "p50, ms", "p99, ms")
	for _, name := range slices.Sorted(maps.Keys(t.seconds)) {
		seconds := t.seconds[name]
		fmt.Printf("%-20s %10d %10.1f %10.1f\n", name, len(seconds), percentile(seconds, 50), percentile(seconds, 99))
		total += len(seconds)
	}
	fmt.Printf("\n%d errors in %d requests, %.0f a second; resident peak %.1f MB, the import included\n\n", t.failures,
		total, float64(total)/took, d.megabytes("VmHWM"))
	return t.first
}

// abandonSessions reads the resident memory after each tenth of the sessions.
func (d daemon) abandonSessions(count int) error {
	c, err := d.signIn()
	if err != nil {
		return err
	}
	var resident []float64
	for range 10 {
		for range count / 10 {
			if err := errors.Join(c.initialize(), c.call("listTasks", map[string]any{}, "")); err != nil {
				return err
			}
		}
		resident = append(resident, d.megabytes("VmRSS"))
	}
	growth := resident[9] - resident[0]
	fmt.Printf("Resident MB after each %d sessions that are never closed:\n%.1f, a change of %+.1f\n", count/10,
		resident, growth)
	switch {
	case resident[0] == 0:
		return errors.New("memory can be read only on Linux")
	case growth > maxGrowth:
		return fmt.Errorf("memory grew by more than %d MB", maxGrowth)
	}
	return nil
}
