package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"mycelium/internal/admin/demo"
	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

func init() { benchmarks["portal"] = portal }

const (
	portalVault  = "portal"
	portalTarget = 0.1 // seconds for a page
	portalVisits = 9
	// A preview of a change in bulk reads all that it may reach. It follows its page, and has no target.
	previewPath = "/takeback?now=1&"
	// portalClient is a client with a grant that hides a source.
	portalClient = "editor"
)

// portal times every page on a vault of generated messages, with the demo's
// other records, a map, and an access log as long as the history.
func portal(flags *flag.FlagSet) func(workspace) error {
	messages := flags.Int("messages", 100_000, "how many messages to generate")
	browser := flags.String("browser", "chromium", "the Chromium that scrolls the long conversation, or none")
	return func(w workspace) (err error) {
		sample, err := w.fillPortal(*messages)
		if err != nil {
			return err
		}
		daemon := w.command(portalVault, "serve", "--rest-port", "0")
		daemon.Stderr = nil
		log, err := daemon.StderrPipe()
		if err == nil {
			err = daemon.Start()
		}
		if err != nil {
			return err
		}
		defer func() {
			err = errors.Join(err, daemon.Process.Kill())
			_ = daemon.Wait() // it was killed
		}()
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if address, ok := strings.CutPrefix(lines.Text(), "Portal: "); ok {
				err := timePages(address, daemon.Process.Pid, sample, *messages)
				if *browser != "none" {
					err = errors.Join(err, timeScrolling(*browser, address))
				}
				return err
			}
		}
		return errors.New("serve did not announce the portal")
	}
}

func timePages(address string, pid int, sample question, messages int) (err error) {
	fmt.Printf("%d messages; milliseconds to the last byte, and of the server's CPU a visit\n%-44s %7s %7s %7s %7s\n",
		messages, "page", "first", "median", "worst", "CPU")
	for _, path := range []string{
		"/", "/progress", "/search?q=" + url.QueryEscape(sample.text), "/search?q=the", "/search?q=th",
		"/conversations", "/conversations?page=20", "/conversations?q=the", "/conversations?to=2020-01-05",
		"/message?id=" + sample.target, "/conversation?id=long", "/message?id=long-1000&q=the",
		"/message?id=long-1000&part=after", "/timeline", "/timeline?day=2020-01-02",
		"/library", "/library?q=atlas", "/document?id=atlas/plan", "/edit?id=atlas/plan", "/compare?id=atlas/plan",
		"/revisions?id=atlas/plan", "/facts", "/facts?show=people", "/fact?id=work/atlas_deadline",
		"/entity?id=the+atlas", "/mindfile?id=model.md", "/tasks",
		"/mindscape", "/mindscape?territory=1&range=all&level=theme", "/health?days=365", "/bridge", "/import",
		"/takeback", "/takeback?matching=marit", "/access", "/access?client=Portal", "/client?id=" + portalClient,
		previewPath + "matching=marit", previewPath + "from=2000-01-01",
	} {
		var seconds []float64
		idle := threadTime(pid)
		for range portalVisits {
			began := time.Now()
			if err := fetchPage(address + path); err != nil {
				return err
			}
			seconds = append(seconds, time.Since(began).Seconds())
		}
		first, worst := seconds[0], slices.Max(seconds)
		fmt.Printf("%-44.44s %7.1f %7.1f %7.1f %7.1f\n", path, 1000*first, percentile(seconds, 50), 1000*worst,
			1000*(threadTime(pid)-idle).Seconds()/portalVisits)
		if worst > portalTarget && !strings.HasPrefix(path, previewPath) {
			err = fmt.Errorf("a page took more than %.0f ms", 1000*portalTarget)
		}
	}
	return err
}

// threadTime returns the CPU time of a process, which a busy machine inflates far
// less than the clock's. It is 0 outside Linux.
func threadTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is valid
	for _, thread := range threads {
		var ran time.Duration
		if stat, err := os.ReadFile(thread); err == nil {
			_, _ = fmt.Sscan(string(stat), &ran) // 0 if the system words it otherwise
		}
		total += ran
	}
	return total
}

func fetchPage(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	page, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK || strings.Contains(string(page), `class="empty"`) {
		err = fmt.Errorf("%s is missing or empty (status %d)", address, response.StatusCode)
	}
	return errors.Join(err, response.Body.Close())
}

// fillPortal makes the vault, and returns a question about one of its messages.
func (w workspace) fillPortal(count int) (sample question, err error) {
	s, err := w.start(portalVault)
	if err != nil {
		return sample, err
	}
	history := newCorpus()
	for done := 0; done < count && err == nil; done += batchSize {
		batch := make([]message, min(batchSize, count-done))
		for i := range batch {
			batch[i] = history.next()
		}
		sample = history.ask(batch[len(batch)/2])
		_, err = s.call(request("importMessages", map[string]any{"messages": batch}))
	}
	for part := range slices.Chunk(longConversation(history), longBatch) {
		if err == nil {
			_, err = s.call(request("importMessages", map[string]any{"messages": part}))
		}
	}
	limit := w.command(portalVault, "clients", "set", portalClient, "--new", "--except", "source:chatgpt")
	limit.Stderr = nil
	if err = errors.Join(err, s.close(), limit.Run()); err != nil {
		return sample, err
	}
	env := map[string]string{}
	for _, setting := range w.command(portalVault).Env {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	ctx, host := context.Background(), &app.Host{Log: slog.Default()}
	if host.Config, err = config.Load(nil, func(name string) string { return env[name] }); err != nil {
		return sample, err
	}
	a, err := host.Open(ctx)
	if err != nil {
		return sample, err
	}
	err = errors.Join(demo.Fill(ctx, a.Vault, a.Registry, a.BridgeFolder()), a.Map(ctx, nil), a.Close())
	return sample, errors.Join(err, fillAccessLog(ctx, host.Config, count))
}

// fillAccessLog records a call for each of so many past seconds.
func fillAccessLog(ctx context.Context, c *config.Config, count int) error {
	key, err := keys.Parse(string(c.UserMasterKey))
	if err != nil {
		return err
	}
	start := time.Now().Add(-time.Duration(count) * time.Second)
	var second atomic.Int64
	now := func() time.Time { return start.Add(time.Duration(second.Load()) * time.Second) }
	v, err := vault.Open(ctx, c.DB, vault.Options{Keys: sealedfs.Keys{Master: key, System: key.System()}, Now: now})
	if err != nil {
		return err
	}
	for done := 0; done < count && err == nil; done += batchSize / 2 {
		log := v.OpenAccessLog(c.DB)
		for i := range min(batchSize/2, count-done) {
			second.Add(1)
			log.Record(fmt.Sprintf("assistant %d (%s)", i%3, portalClient), "captureMessage", false)
		}
		err = log.Close()
	}
	return errors.Join(err, v.Close())
}
