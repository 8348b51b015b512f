package mcpserver

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"mycelium/internal/memory"
)

func named(id any, name string) string {
	return callLine(id, name, fmt.Sprintf(`{"name":"%v"}`, id))
}

func held(id any, name string) string {
	return callLine(id, name, fmt.Sprintf(`{"name":"%v","hold":true}`, id))
}

func TestCallsTakeEffectInOrder(t *testing.T) {
	f := newFixture(t)
	c := session(t, f.server, "2025-11-25")
	var lines, want []string
	for i := range 300 {
		lines = append(lines, named(i, []string{"write", "write", "read"}[i%3]))
		want = append(want, fmt.Sprintf("+%d -%d", i, i))
	}
	c.send(lines...)
	for i := range lines {
		c.expect(i)
	}
	equal(t, f.events(), strings.Join(want, " "))
}

func TestReadsOverlapAndAWriteWaitsForThem(t *testing.T) {
	f := newFixture(t)
	c := session(t, f.server, "2025-11-25")
	c.send(held(1, "read"), held(2, "read"), named(3, "read"), named(4, "write"), named(5, "read"))
	receive(t, f.held)
	receive(t, f.held)
	c.expect(3)
	c.ping()
	f.release <- struct{}{}
	c.next()
	c.ping()
	equal(t, strings.Contains(f.events(), "+4"), false)
	f.release <- struct{}{}
	c.next()
	c.expect(4)
	c.expect(5)
}

func TestPingAndCancellationPassWaitingCalls(t *testing.T) {
	f := newFixture(t)
	c := session(t, f.server, "2025-11-25")
	const last = 2 * maxStarted
	c.send(held(0, "write"))
	receive(t, f.held)
	for i := 1; i <= last; i++ {
		c.send(named(i, "write"))
	}
	c.ping()
	// Those that the SDK holds, those that it does not, and the one that runs.
	for i := last - 1; i >= 0; i-- {
		c.send(cancelLine(i))
	}
	c.expect(last)
	equal(t, f.events(), fmt.Sprintf("+0 -0 +%d -%d", last, last))
	must(t, c.in.Close())
	c.ends()
}

func TestCancellingAWaitingWriteFreesLaterReads(t *testing.T) {
	f := newFixture(t)
	c := session(t, f.server, "2025-11-25")
	c.send(held(1, "read"), named(2, "write"), named(3, "read"), cancelLine(2))
	c.expect(3)
	close(f.release)
	c.expect(1)
	equal(t, strings.Contains(f.events(), "2"), false)
}

func TestCallsAlreadyReadAreFinished(t *testing.T) {
	for name, end := range map[string]func(*client){
		"EOF":       func(c *client) { must(c.t, c.in.Close()) },
		"cancelled": func(c *client) { c.stop() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c := session(t, f.server, "2025-11-25")
			c.send(held(0, "write"))
			for i := 1; i < 50; i++ {
				c.send(named(i, "write"))
			}
			c.ping()
			end(c)
			close(f.release)
			for i := range 50 {
				equal(t, c.expect(i).text(), fmt.Sprint(i))
			}
			c.ends()
		})
	}
}

// lineSource gives a first line and then another for ever, counting them.
type lineSource struct {
	pending io.Reader
	line    string
	lines   int
}

func (s *lineSource) Read(p []byte) (int, error) {
	n, err := s.pending.Read(p)
	if err == io.EOF {
		s.pending = strings.NewReader(s.line + "\n")
		s.lines++
		return s.Read(p)
	}
	return n, err
}

func TestInputWaitsAtTheBounds(t *testing.T) {
	for name, test := range map[string]struct {
		line string
		most int
	}{
		"calls": {callLine(1, "read", `{}`), maxToolCalls},
		"bytes": {
			callLine(1, "read", `{"pad":"`+strings.Repeat("x", memory.MaxText)+`"}`), maxBytes/memory.MaxText + 1,
		},
		"pings": {`{"jsonrpc":"2.0","id":1,"method":"ping"}`, maxOthers + 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				source := &lineSource{pending: strings.NewReader(initialize("2025-11-25") + "\n"), line: test.line}
				unread, out := io.Pipe()
				done := make(chan error)
				go func() { done <- ServeStdio(t.Context(), newFixture(t).server, source, out) }()
				synctest.Wait()
				if source.lines < test.most-2 || source.lines > test.most+1 {
					t.Errorf("read %d lines while no reply could be written, want about %d", source.lines, test.most)
				}
				must(t, unread.Close())
				equal(t, <-done, io.ErrClosedPipe)
			})
		})
	}
}
