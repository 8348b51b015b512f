package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// client talks to a server through a pair of operating-system pipes.
type client struct {
	t        testing.TB
	in, from *os.File
	out      *bufio.Reader
	stop     context.CancelFunc
	done     chan error
}

func connect(t testing.TB, server *mcp.Server) *client {
	return connectWith(t, func(ctx context.Context, in, out *os.File) error { return ServeStdio(ctx, server, in, out) })
}

func connectWith(t testing.TB, serve func(ctx context.Context, in, out *os.File) error) *client {
	serverIn, in, err := os.Pipe()
	must(t, err)
	from, serverOut, err := os.Pipe()
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	c := &client{t, in, from, bufio.NewReaderSize(from, 64<<10), stop, make(chan error, 1)}
	go func() {
		c.done <- serve(ctx, serverIn, serverOut)
		_ = serverOut.Close()
	}()
	watchdog := time.AfterFunc(patience, func() { _, _ = in.Close(), from.Close() })
	t.Cleanup(func() {
		watchdog.Stop()
		stop()
		_, _, _ = in.Close(), from.Close(), serverIn.Close()
	})
	return c
}

// session connects and shakes hands as a client of an older version.
func session(t testing.TB, server *mcp.Server, version string) *client {
	c := connect(t, server)
	c.send(initialize(version), `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	c.expect(`"init"`)
	return c
}

func initialize(version string) string {
	return `{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":"` + version +
		`","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}`
}

func callLine(id any, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
		id, name, arguments)
}

func cancelLine(id any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%v}}`, id)
}

func (c *client) send(lines ...string) {
	c.t.Helper()
	_, err := io.WriteString(c.in, strings.Join(lines, "\n")+"\n")
	must(c.t, err)
}

type reply struct {
	JSONRPC string
	ID      json.RawMessage
	Result  struct {
		Content    []struct{ Type, Text string }
		IsError    bool
		ResultType string
	}
	Error struct {
		Code    int
		Message string
	}
	line string
}

func (r reply) text() string {
	if len(r.Result.Content) != 1 || r.Result.Content[0].Type != "text" {
		return "not one text block: " + r.line
	}
	return r.Result.Content[0].Text
}

func (c *client) line() string {
	c.t.Helper()
	line, err := c.out.ReadString('\n')
	must(c.t, err)
	return line
}

func (c *client) next() reply {
	c.t.Helper()
	r := reply{line: c.line()}
	if err := json.Unmarshal([]byte(r.line), &r); err != nil || r.JSONRPC != "2.0" {
		c.t.Fatalf("not JSON-RPC: %.200s", r.line)
	}
	return r
}

// expect returns the next reply, which must have that id.
func (c *client) expect(id any) reply {
	c.t.Helper()
	r := c.next()
	if string(r.ID) != fmt.Sprint(id) {
		c.t.Fatalf("want the reply to %v, got %.200s", id, r.line)
	}
	return r
}

// ping shows that the server has read all that was sent, and that no other
// reply was waiting.
func (c *client) ping() {
	c.t.Helper()
	c.send(`{"jsonrpc":"2.0","id":"ping","method":"ping"}`)
	c.expect(`"ping"`)
}

// ends checks that the server returns nil with nothing more to say.
func (c *client) ends() {
	c.t.Helper()
	rest, err := io.ReadAll(c.out)
	must(c.t, err)
	if len(rest) > 0 {
		c.t.Errorf("unexpected output: %.200s", rest)
	}
	must(c.t, receive(c.t, c.done))
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return value
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.2000s lacks %s", text, part)
		}
	}
}
