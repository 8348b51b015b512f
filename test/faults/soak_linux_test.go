package faults

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"mycelium/internal/app"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

// gauge is a figure that must stay flat: from the first half of the run to the
// second, its peak may grow by a quarter and by slack.
type gauge struct {
	name  string
	slack int
	read  func() int
}

// The daemon runs in the test's process, where its heap and goroutines can be
// counted, so this test must not be parallel.
func TestSoak(t *testing.T) {
	const stretches = 10
	h := harness.NewHome(t, harness.NoiseEmbedder(t)...).With("MUSE_MCP_TOKEN=soak-token-0123456789",
		"MYCELIUM_AUTH_SECRET="+strings.Repeat("s", 32), "MYCELIUM_USER_PASSWORD=a long enough password")
	urls := daemon(t, h)
	token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: strings.TrimSpace(h.Must("token", "create", "soak"))})
	child := h.Command("stdio")
	child.Stderr = os.Stderr
	stdio := harness.Connect(t, &mcp.CommandTransport{Command: child})
	remote := harness.Connect(t, &mcp.StreamableClientTransport{
		Endpoint: urls["MCP over HTTP"], HTTPClient: oauth2.NewClient(t.Context(), token), DisableStandaloneSSE: true,
	})
	origin := strings.Fields(urls["Muse bridge"])[0]
	bridge := harness.Connect(t, &mcp.StreamableClientTransport{
		Endpoint: origin + "/mcp-soak-token-0123456789/mcp", DisableStandaloneSSE: true,
	})
	pace := time.Tick(time.Second / 40) // the bridge refuses over 50 requests a second
	clients := []func(n int){
		converse(stdio, "stdio"), converse(remote, "http"), browse(t, urls["Portal"]),
		func(n int) {
			<-pace
			bridge.Call([]string{"household_todos", "household_chores", "muse_list_media", "muse_guide"}[n%4], nil)
			if n%50 == 0 && n < 50*500 { // the queue holds 1,000
				bridge.Call("ask_muse", args{"message": fmt.Sprint("Question ", n)})
			}
		},
	}

	gauges := gaugesOf(t, h, child)
	readings := make([][]int, len(gauges))
	rounds := make([]int, len(clients))
	for range stretches {
		var working sync.WaitGroup
		end := time.Now().Add(samples.Size(3*time.Second, 3*time.Second, 10*time.Minute) / stretches)
		for i, client := range clients {
			working.Go(func() {
				for more := true; more; more = time.Now().Before(end) && !t.Failed() {
					client(rounds[i])
					rounds[i]++
				}
			})
		}
		working.Wait()
		for i, g := range gauges {
			readings[i] = append(readings[i], g.read())
		}
	}
	t.Logf("rounds of stdio, HTTP, portal and bridge: %v", rounds)
	for i, g := range gauges {
		var peaks [2]int
		for j, reading := range readings[i] {
			peaks[2*j/stretches] = max(peaks[2*j/stretches], reading)
		}
		if t.Logf("%s: %v", g.name, readings[i]); peaks[1] > peaks[0]*5/4+g.slack {
			t.Errorf("%s grew", g.name)
		}
	}
	h.Must("check")
}

func gaugesOf(t *testing.T, h *harness.Home, child *exec.Cmd) []gauge {
	descriptors := func(process any) func() int {
		return func() int {
			open, err := os.ReadDir(fmt.Sprintf("/proc/%v/fd", process))
			check(t, err)
			return len(open)
		}
	}
	warming := samples.Size(8, 8, 1) // a short run is all warm-up
	return []gauge{
		{"daemon heap, KiB", warming * 4 << 10, func() int {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int(stats.HeapAlloc >> 10)
		}},
		{"daemon goroutines", 10, runtime.NumGoroutine},
		{"daemon descriptors", 10, descriptors("self")},
		{"stdio descriptors", 10, descriptors(child.Process.Pid)},
		{"stdio resident, KiB", warming * 16 << 10, func() (pages int) {
			statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", child.Process.Pid))
			check(t, err)
			_, err = fmt.Sscan(string(statm), new(int), &pages)
			check(t, err)
			return pages * os.Getpagesize() >> 10
		}},
		{"WAL, KiB", 8 << 10, func() int {
			info, err := os.Stat(filepath.Join(h.Data, "mycelium.db-wal"))
			check(t, err)
			return int(info.Size() >> 10)
		}},
	}
}

// complaints fails the test with every line that it is given.
type complaints struct{ t *testing.T }

func (c complaints) Write(line []byte) (int, error) {
	c.t.Errorf("the daemon logged: %s", line)
	return len(line), nil
}

// daemon serves the portal, MCP and the bridge, and returns their addresses by name.
func daemon(t *testing.T, h *harness.Home) map[string]string {
	a := inProcess(h, slog.NewTextHandler(complaints{t}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	urls, ready, ended := map[string]string{}, make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- a.Serve(ctx, []func() (app.Service, error){a.Portal, a.Remote, a.Bridge}, func(name, url string) {
			if urls[name] = url; name == "Muse bridge" {
				close(ready)
			}
		})
	}()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		check(t, <-ended)
	})
	return urls
}

// converse writes and reads as an assistant does. It forgets as many messages as
// it captures, so that what grows is a leak and not the vault.
func converse(c *harness.Client, name string) func(int) {
	const kept = 200
	random := rand.New(rand.NewPCG(uint64(len(name)), 1))
	return func(n int) {
		text := prose(random, 25)
		c.Call("captureMessage", args{
			"id": fmt.Sprint(name, n), "content": text, "conversationId": fmt.Sprint(name, n/10),
		})
		if found := c.Call("searchMindscape", args{"query": text}); !strings.Contains(found,
			fmt.Sprint("[message:", name, n, "]")) {
			c.T.Errorf("%s%d was captured, and not found", name, n)
		}
		c.Call("remember", args{"kind": "fact", "category": "soak", "key": name, "value": fmt.Sprint(n / 100)})
		c.Call([]string{"getContext", "getDailyMessages", "cognitiveState", "listTasks"}[n%4], nil)
		if old := n - samples.Size(3, 3, kept); old >= 0 {
			c.Call("forget", args{"type": "message", "id": fmt.Sprint(name, old)})
		}
	}
}

func browse(t *testing.T, portal string) func(int) {
	pages := []string{
		"/", "/search?q=abc", "/timeline", "/library", "/facts", "/tasks", "/mindscape", "/health", "/bridge",
		"/import", "/access",
	}
	return func(n int) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(portal, "/")+
			pages[n%len(pages)], nil)
		var response *http.Response
		if err == nil {
			response, err = http.DefaultClient.Do(request)
		}
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s, %v", request.URL, response.Status, err)
		}
	}
}
