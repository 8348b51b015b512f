package mcpserver

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

func serveHTTP(t *testing.T) (*fixture, string) {
	f := newFixture(t)
	server := httptest.NewServer(HTTPHandler(f.server))
	t.Cleanup(server.Close)
	return f, server.URL
}

func post(t *testing.T, url string, body io.Reader, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(reply)
}

func TestHTTPRequests(t *testing.T) {
	const (
		meta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
		older = `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"}}}`
		newer = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"},` +
			meta + `}}`
		notice = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		hi     = `"text":"hi"`
	)
	_, url := serveHTTP(t)
	for _, c := range []struct {
		name, body string
		headers    []string
		status     int
		want       string
	}{
		{
			"no headers, and a long id", older, nil, 200,
			`"id":9007199254740993,"result":{"content":[{"type":"text","text":"hi"}]`,
		},
		{"JSON alone accepted", older, []string{"Accept", "application/json"}, 200, hi},
		{"a stale session", older, []string{"Mcp-Session-Id", "gone", "Last-Event-ID", "4"}, 200, hi},
		{"a newer header than the body", older, []string{versionHeader, "2026-07-28"}, 200, hi},
		{"a doubled header", older, []string{versionHeader, "2025-06-18, 2025-06-18"}, 200, hi},
		{
			"an older header than the body", newer, []string{versionHeader, "2025-11-25", methodHeader, "ping"}, 200,
			`"resultType":"complete"`,
		},
		{"no headers on a new request", newer, nil, 200, hi},
		{
			"a right new request", newer,
			[]string{versionHeader, "2026-07-28", methodHeader, "tools/call", nameHeader, "echo"}, 200, hi,
		},
		{
			"a new request under another name", newer,
			[]string{versionHeader, "2026-07-28", methodHeader, "tools/call", nameHeader, "read"}, 400, `-32020`,
		},
		{"a future version", strings.Replace(newer, "2026", "2099", 1), nil, 400, `"supported":["2026-07-28"`},
		{
			"a subscription",
			`{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + meta + `}}`, nil, 200, `subscriptionId":7`,
		},
		{"an unknown method", `{"jsonrpc":"2.0","id":1,"method":"nothing"}`, nil, 200, `-32601`},
		{"no params", `{"jsonrpc":"2.0","id":4,"method":"tools/call"}`, nil, 400, `"id":4,"error"`},
		{
			"a failing tool", strings.Replace(strings.Replace(older, "echo", "fail", 1), "hi", "panic", 1), nil, 200,
			`failed unexpectedly`,
		},
		{"a notification", notice, nil, 202, ""},
		{"a batch", "[" + notice + ",1," + older + "]", nil, 200, `}},{"jsonrpc":"2.0","id":9007199254740993,"result"`},
		{"nothing", "", nil, 400, `-32700`},
		{"broken JSON", older[:60], nil, 400, `-32700`},
		{"deep nesting", strings.Replace(older, `"hi"`, strings.Repeat("[", 200), 1), nil, 400, "nested past"},
		{"a form", older, []string{"Content-Type", "text/plain"}, 415, "application/json"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if status, reply := post(t, url, strings.NewReader(c.body), c.headers...); status != c.status ||
				!strings.Contains(reply, c.want) {
				t.Errorf("got %d %s, want %d with %s", status, reply, c.status, c.want)
			}
		})
	}
}

func TestHTTPHoldsOneCopyOfALargeBody(t *testing.T) {
	_, url := serveHTTP(t)
	call := func(size int) string {
		const start, end = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read","arguments":{"name":"whole"`, `}}}`
		return start + strings.Repeat(" ", size-len(start+end)) + end
	}
	full, over := call(memory.MaxRequest), call(memory.MaxRequest+1)
	for name, wrap := range map[string]func(io.Reader) io.Reader{
		"declared": func(r io.Reader) io.Reader { return r },
		"chunked":  func(r io.Reader) io.Reader { return struct{ io.Reader }{r} },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		status, reply := post(t, url, wrap(strings.NewReader(full)))
		runtime.ReadMemStats(&after)
		if status != 200 || !strings.Contains(reply, "whole") {
			t.Errorf("%s, at the limit: %d %s", name, status, reply)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > memory.MaxRequest*3/2 {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
		if status, reply := post(t, url, wrap(strings.NewReader(over)), "Expect", "100-continue"); status != 413 ||
			!strings.Contains(reply, "40 MiB") {
			t.Errorf("%s, over the limit: %d %s", name, status, reply)
		}
	}
}

func TestHTTPHangUpCancelsTheCall(t *testing.T) {
	f := newFixture(t)
	ctx, hangUp := context.WithCancel(t.Context())
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/",
		strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":{"name":"a","hold":true}}}`))
	request.Header.Set("Content-Type", "application/json")
	go func() { <-f.held; hangUp() }()
	HTTPHandler(f.server).ServeHTTP(httptest.NewRecorder(), request)
	if got := f.events(); got != "+a -a" {
		t.Errorf("the handler returned after %q", got)
	}
}

func TestHTTPWithTheSDKClient(t *testing.T) {
	_, url := serveHTTP(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	got, err := session.CallTool(t.Context(),
		&mcp.CallToolParams{Name: "echo", Arguments: map[string]any{"text": `é "<`}})
	if err != nil || got.Content[0].(*mcp.TextContent).Text != `é "<` {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABatchHoldsOnlySoMuch(t *testing.T) {
	calls := 0
	registry, err := tool.NewRegistry(slog.New(slog.DiscardHandler),
		tool.New(tool.Spec{Name: "long", Title: "Long", Description: "Says a lot."},
			func(context.Context, struct{}) (string, error) {
				calls++
				return strings.Repeat("a", maxBatchReplies/2), nil
			}))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(HTTPHandler(New(registry, Info{Name: "test"})))
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"long"}}`
	status, reply := post(t, server.URL, strings.NewReader("["+strings.Repeat(call+",", 4)+call+"]"))
	server.Close()
	if refusals := strings.Count(reply, "was not run"); status != http.StatusOK || calls != 2 || refusals != 3 {
		t.Errorf("status %d, with %d calls run and %d refused", status, calls, refusals)
	}
}
