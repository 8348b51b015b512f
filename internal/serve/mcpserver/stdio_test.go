package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"mycelium/internal/memory"
)

var deep = strings.Repeat("[", 5000) + strings.Repeat("]", 5000)

var badLines = []struct {
	line, id string
	code     int
	cause    string
}{
	{`hello`, "null", jsonrpc.CodeParseError, "not valid JSON"},
	{"\xff\x00", "null", jsonrpc.CodeParseError, "not valid JSON"},
	{`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"na`, "7", jsonrpc.CodeParseError, "not valid JSON"},
	{
		`{"params":{"id":1,"a":oops},"x":"\",\"id\":2", "id" : "a,\"}" }`, `"a,\"}"`,
		jsonrpc.CodeParseError, "near byte 22",
	},
	{`{"jsonrpc":"2.0","id":7,"method":"ping"} {}`, "7", jsonrpc.CodeParseError, "not valid JSON"},
	{`{"id":oops}`, "null", jsonrpc.CodeParseError, "not valid JSON"},
	{
		`{"method":"tools/call","params":{"arguments":{"a":` + deep + `}},"jsonrpc":"2.0","id":8}`, "8",
		jsonrpc.CodeInvalidRequest, "limit of 100 levels",
	},
	{`42`, "null", jsonrpc.CodeInvalidRequest, "not a JSON object"},
	{`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`, "null", jsonrpc.CodeInvalidRequest, "not a JSON object"},
	{`{"id":1,"method":"ping"}`, "1", jsonrpc.CodeInvalidRequest, `"jsonrpc"`},
	{`{"jsonrpc":"2.0","id":1,"method":5}`, "1", jsonrpc.CodeInvalidRequest, `"method"`},
	{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null", jsonrpc.CodeInvalidRequest, `"id"`},
	{`{"jsonrpc":"2.0","id":null,"method":"ping"}`, "null", jsonrpc.CodeInvalidRequest, `"id"`},
	{"{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"ping\"}", "null", jsonrpc.CodeInvalidRequest, `"id"`},
	{`{"jsonrpc":"2.0","id":1,"method":"nope"}`, "1", jsonrpc.CodeMethodNotFound, "nope"},
	{`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, "1", jsonrpc.CodeInvalidRequest, "params"},
	{`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`, "1", jsonrpc.CodeInvalidRequest, "params"},
	{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":["` + strings.Repeat("x", 1e4) + `"]}`, "1",
		jsonrpc.CodeInvalidParams, "invalid params",
	},
}

func TestBadLinesAreAnswered(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-11-25")
	for _, bad := range badLines {
		c.send(bad.line)
		r := c.expect(bad.id)
		equal(t, r.Error.Code, bad.code)
		contains(t, r.Error.Message, bad.cause)
		equal(t, len(r.line) < 2000, true)
		c.send(callLine(99, "echo", `{"text":"alive"}`))
		equal(t, c.expect(99).text(), "alive")
	}
}

func TestResponsesAndNotificationsAreNotAnswered(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-11-25")
	c.send(`{"jsonrpc":"2.0","id":1,"result":{}}`, `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"x"}}`,
		`{"jsonrpc":"2.0","method":"notifications/nope"}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled"}`, cancelLine(5))
	must(t, c.in.Close())
	c.ends()
}

func TestFraming(t *testing.T) {
	c := connect(t, newFixture(t).server)
	_, err := io.WriteString(c.in, "\ufeff"+initialize("2025-06-18")+"\r\n\r\n \t\n\n"+callLine(1, "echo",
		`{"text":"a"}`)+"\r\n"+callLine(2, "echo", `{"text":"b"}`))
	must(t, err)
	must(t, c.in.Close())
	c.expect(`"init"`)
	equal(t, c.expect(1).text(), "a")
	equal(t, c.expect(2).text(), "b")
	c.ends()
}

func TestIDsComeBackAsSent(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-11-25")
	ids := []string{"0", "-1", "1.5", "9007199254740993", `""`, `"\u00e9"`, `"alias 0"`, "1", "1", "1"}
	for _, id := range ids {
		c.send(callLine(id, "write", `{}`))
	}
	for _, id := range ids {
		equal(t, c.expect(id).Error.Code, 0)
	}
}

func TestBatchesOfOldClients(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-03-26")
	c.send(`[5,` + callLine(1, "echo", `{"text":"a"}`) + `,{"jsonrpc":"2.0","method":"x"},` + callLine(2, "echo",
		`{"text":"b"}`) + `]`)
	var replies []reply
	must(t, json.Unmarshal([]byte(c.line()), &replies))
	if len(replies) != 3 {
		t.Fatalf("got %d replies, want 3", len(replies))
	}
	equal(t, replies[0].Error.Code, jsonrpc.CodeInvalidRequest)
	equal(t, replies[1].text()+replies[2].text(), "ab")

	c.send(`[{"jsonrpc":"2.0","method":"x"}]`, `[]`, `[`+strings.Repeat("1,", maxBatch)+`1]`, `[1,`)
	contains(t, c.expect("null").Error.Message, "from 1 to 100")
	contains(t, c.expect("null").Error.Message, "from 1 to 100")
	contains(t, c.expect("null").Error.Message, "not valid JSON")
	c.ping()
}

// paddedCall returns a call of exactly size bytes, with its id last.
func paddedCall(size int) io.Reader {
	head, tail := `{"method":"tools/call","params":{"name":"read","arguments":{"name":"big","pad":"`,
		`"}},"jsonrpc":"2.0","id":5}`
	return io.MultiReader(strings.NewReader(head), io.LimitReader(letters{}, int64(size-len(head)-len(tail))),
		strings.NewReader(tail))
}

type letters struct{}

var letterBlock = bytes.Repeat([]byte("x"), 64<<10)

func (letters) Read(p []byte) (int, error) { return copy(p, letterBlock), nil }

func TestSizeLimit(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-11-25")
	send := func(size int, ending string) reply {
		_, err := io.Copy(c.in, paddedCall(size))
		must(t, err)
		c.send(ending)
		return c.expect(5)
	}
	equal(t, send(memory.MaxRequest, "\r").text(), "big")
	// The reply can arrive just before the server lets go of the call.
	for tries := 0; liveHeap() > memory.MaxRequest/2; tries++ {
		if tries == 200 {
			t.Fatalf("%d bytes are still held after a large line", liveHeap())
		}
		time.Sleep(10 * time.Millisecond)
	}
	contains(t, send(memory.MaxRequest+1, "").Error.Message, "limit of 40 MiB")
	c.ping()
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestOversizedLineIsNotBuffered(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readLine(bufio.NewReaderSize(paddedCall(2*memory.MaxRequest), 64<<10))
	runtime.ReadMemStats(&after)
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	equal(t, string(refused.id), "5")
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > memory.MaxRequest*5/4 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestBrokenStreamsAreErrors(t *testing.T) {
	broken := errors.New("broken")
	var out bytes.Buffer
	in := io.MultiReader(strings.NewReader(initialize("2025-11-25")+"\n"), iotest.ErrReader(broken))
	equal(t, ServeStdio(t.Context(), newFixture(t).server, in, &out), broken)
	contains(t, out.String(), `"id":"init"`)

	for _, line := range []string{"not JSON", callLine(1, "write", `{}`)} {
		c := session(t, newFixture(t).server, "2025-11-25")
		must(t, c.from.Close())
		c.send(line, line)
		if receive(t, c.done) == nil {
			t.Errorf("%s: no error from a closed output", line)
		}
	}
}

// Whatever comes in, the server ends cleanly and has written only JSON.
func FuzzStdio(f *testing.F) {
	for _, bad := range badLines {
		f.Add(bad.line[:min(len(bad.line), 300)])
	}
	f.Add(`[` + callLine(1, "echo", `{"text":"a"}`) + `,` + cancelLine(1) + `]`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`)
	server := newFixture(f).server
	f.Fuzz(func(t *testing.T, input string) {
		if strings.Contains(input, "hold") {
			t.Skip("would wait for a release")
		}
		var out bytes.Buffer
		must(t, ServeStdio(t.Context(), server, strings.NewReader(initialize("2025-03-26")+"\n"+input), &out))
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) || !utf8.Valid(line) {
				t.Errorf("wrote %q", line)
			}
		}
	})
}
