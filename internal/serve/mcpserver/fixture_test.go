package mcpserver

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

// fixture is a server of test tools. "read" and "write" log their start and
// end, and with "hold" wait in between until released or cancelled.
type fixture struct {
	server  *mcp.Server
	held    chan string
	release chan struct{}

	mu  sync.Mutex
	log []string
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{held: make(chan string, 64), release: make(chan struct{})}
	type text struct {
		Text string `arg:"text,required"`
	}
	registry, err := tool.NewRegistry(slog.New(slog.DiscardHandler),
		tool.New(tool.Spec{
			Name: "read", Title: "Read", Description: "Reads.", Effect: tool.Effect{ReadOnly: true, Idempotent: true},
		}, f.step),
		tool.New(tool.Spec{
			Name: "write", Title: "Write", Description: "Writes.",
			Effect: tool.Effect{Destructive: true, OpenWorld: true},
		}, f.step),
		tool.New(tool.Spec{Name: "echo"}, func(_ context.Context, a text) (string, error) { return a.Text, nil }),
		tool.New(tool.Spec{Name: "fail"}, func(_ context.Context, a text) (string, error) {
			switch a.Text {
			case "panic":
				panic("private words")
			case "safe":
				return "", memory.Errorf(memory.NotFound, "no such item")
			}
			return "", errors.New("private words")
		}),
	)
	if err != nil {
		t.Fatal(err)
	}
	f.server = New(registry, Info{Name: "test", Title: "Test", Version: "1.2.3", Instructions: "Read first."})
	return f
}

type stepArgs struct {
	Name string `arg:"name"`
	Hold bool   `arg:"hold"`
}

func (f *fixture) step(ctx context.Context, a stepArgs) (string, error) {
	f.note("+" + a.Name)
	defer f.note("-" + a.Name)
	if a.Hold {
		f.held <- a.Name
		select {
		case <-f.release:
		case <-ctx.Done():
		}
	}
	return a.Name, ctx.Err()
}

func (f *fixture) note(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log = append(f.log, event)
}

func (f *fixture) events() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.log, " ")
}
