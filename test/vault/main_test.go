// Package vault tests the vault's tools and commands through the real program.
package vault

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// client checks every reply against the budget, and makes assertions on it.
type client struct{ *harness.Client }

// start serves a new vault over stdio.
func start(t *testing.T, settings ...string) client {
	t.Parallel()
	return client{harness.NewHome(t, settings...).Stdio()}
}

// text is a reply to make assertions on.
type text struct {
	t testing.TB
	s string
}

func (c client) call(name string, arguments args) text {
	c.T.Helper()
	reply := c.Call(name, arguments)
	if len(reply) > memory.MaxReply {
		c.T.Errorf("%s replied with %d bytes", name, len(reply))
	}
	return text{c.T, reply}
}

func (c client) refuses(name string, arguments args) text {
	c.T.Helper()
	reply, isError := c.Try(name, arguments)
	if !isError {
		c.T.Errorf("%s %.200v was not refused: %.200s", name, arguments, reply)
	}
	return text{c.T, reply}
}

func (c client) search(query string) text {
	c.T.Helper()
	return c.call("searchMindscape", args{"query": query})
}

func (c client) capture(id, content string) {
	c.T.Helper()
	c.call("captureMessage", args{"id": id, "content": content})
}

func (x text) has(parts ...string) text {
	x.t.Helper()
	for _, part := range parts {
		if !strings.Contains(x.s, part) {
			x.t.Errorf("want %q in:\n%.3000s", part, x.s)
		}
	}
	return x
}

func (x text) lacks(parts ...string) text {
	x.t.Helper()
	for _, part := range parts {
		if strings.Contains(x.s, part) {
			x.t.Errorf("want no %q in:\n%.3000s", part, x.s)
		}
	}
	return x
}

func (x text) inOrder(parts ...string) text {
	x.t.Helper()
	rest := x.s
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			x.t.Errorf("want %q in that order in:\n%.3000s", parts, x.s)
			break
		}
	}
	return x
}

func (x text) is(want string) {
	x.t.Helper()
	if x.s != want {
		x.t.Errorf("got %.300q, want %.300q", x.s, want)
	}
}

func (x text) times(part string, want int) text {
	x.t.Helper()
	if n := strings.Count(x.s, part); n != want {
		x.t.Errorf("want %q %d times, not %d, in:\n%.3000s", part, want, n, x.s)
	}
	return x
}

// id returns the id in the reply's first ref of a kind.
func (x text) id(kind string) string {
	x.t.Helper()
	m := regexp.MustCompile(`\[` + kind + `:([^\]]+)\]`).FindStringSubmatch(x.s)
	if m == nil {
		x.t.Fatalf("no %s ref in:\n%.3000s", kind, x.s)
	}
	return m[1]
}

// turns returns one conversation, a minute a turn, with the ids PREFIX0, PREFIX1 and so on.
func turns(prefix string, contents ...string) args {
	var messages []args
	for i, content := range contents {
		messages = append(messages, args{
			"id": fmt.Sprint(prefix, i), "conversationId": prefix, "content": content, "timestamp": 1767261600 + 60*i,
		})
	}
	return args{"messages": messages}
}
