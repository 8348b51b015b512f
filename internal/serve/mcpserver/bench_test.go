package mcpserver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/serve/tool"
)

type benchArgs struct {
	Query string `arg:"query" doc:"What to look for, in the words that a person would use."`
	Limit int    `arg:"limit" clamp:"1,50" default:"5" doc:"How many to show."`
	Scope string `arg:"scope" enum:"all,messages,facts" doc:"Where to look."`
	From  string `arg:"from" doc:"The first day."`
	To    string `arg:"to" doc:"The last day."`
}

// benchRegistry has 30 tools that do nothing but give a 3 KB reply.
func benchRegistry(b *testing.B) *tool.Registry {
	reply := strings.Repeat("- [message:abcdefgh] 2026-03-09 user: the passage that matched\n", 48)
	var tools []*tool.Tool
	for i := range 30 {
		tools = append(tools, tool.New(tool.Spec{Name: fmt.Sprint("t", i)},
			func(context.Context, benchArgs) (string, error) { return reply, nil }))
	}
	registry, err := tool.NewRegistry(slog.New(slog.DiscardHandler), tools...)
	must(b, err)
	return registry
}

// BenchmarkCall times a round trip through [ServeStdio], beside the SDK's own
// transport and the registry alone.
func BenchmarkCall(b *testing.B) {
	item := `{"role":"user","content":"` + strings.Repeat("some words ", 34) + `"}`
	for _, size := range []struct{ name, arguments string }{
		{"small", `{"query":"where did I park","limit":5}`},
		{"4MB", `{"messages":[` + strings.Repeat(item+",", 9999) + item + `]}`},
	} {
		registry := benchRegistry(b)
		line := []byte(callLine(1, "t0", size.arguments) + "\n")
		roundTrips := func(b *testing.B, c *client) {
			b.ReportAllocs()
			c.send(initialize("2025-11-25"))
			c.line()
			for b.Loop() {
				_, err := c.in.Write(line)
				must(b, err)
				_, err = c.out.ReadSlice('\n')
				must(b, err)
			}
		}
		b.Run(size.name+"/stdio", func(b *testing.B) { roundTrips(b, connect(b, New(registry, Info{}))) })
		b.Run(size.name+"/sdk", func(b *testing.B) {
			roundTrips(b, connectWith(b, func(ctx context.Context, in, out *os.File) error {
				return New(registry, Info{}).Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
			}))
		})
		b.Run(size.name+"/registry", func(b *testing.B) {
			arguments := []byte(size.arguments)
			for b.Loop() {
				_, err := registry.Call(b.Context(), "t0", arguments)
				must(b, err)
			}
		})
	}
}

// BenchmarkStart times making a server and answering its first request.
func BenchmarkStart(b *testing.B) {
	registry := benchRegistry(b)
	b.ReportAllocs()
	for b.Loop() {
		must(b, ServeStdio(b.Context(), New(registry, Info{}), strings.NewReader(initialize("2025-11-25")), io.Discard))
	}
}
