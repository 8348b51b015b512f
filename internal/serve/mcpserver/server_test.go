package mcpserver

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/serve/tool"
)

func TestHandshake(t *testing.T) {
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		c := connect(t, newFixture(t).server)
		c.send(initialize(version))
		contains(t, c.line(), `"protocolVersion":"`+version+`"`, `"capabilities":{"tools":{}}`,
			`"instructions":"Read first."`, `"name":"test"`, `"title":"Test"`, `"version":"1.2.3"`)
	}
}

func TestToolList(t *testing.T) {
	c := session(t, newFixture(t).server, "2025-11-25")
	c.send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	line := c.line()
	contains(t, line, `"cacheScope":"private"`,
		`{"annotations":{"destructiveHint":false,"idempotentHint":true,"openWorldHint":false,"readOnlyHint":true,"title":"Read"},"description":"Reads.",`+
			`"inputSchema":{"properties":{"hold":{"type":"boolean"},"name":{"type":"string"}},"type":"object"},"name":"read","title":"Read"}`,
		`{"destructiveHint":true,"idempotentHint":false,"openWorldHint":true,"readOnlyHint":false,"title":"Write"}`)
	equal(t, strings.Contains(line, "outputSchema"), false)
}

func TestModernClientNeedsNoHandshake(t *testing.T) {
	c := connect(t, newFixture(t).server)
	c.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":{"text":"hi"},` + modernMeta +
		`,"name":"echo"}}`)
	r := c.expect(1)
	equal(t, r.text(), "hi")
	equal(t, r.Result.ResultType, "complete")

	c.send(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"nope",` + modernMeta + `}}`)
	r = c.expect(2)
	equal(t, r.Result.IsError, true)
	equal(t, r.Result.ResultType, "complete")

	c.send(`{"jsonrpc":"2.0","id":3,"method":"server/discover","params":{` + modernMeta + `}}`)
	contains(t, c.expect(3).line, `"2026-07-28"`, `"cacheScope":"private"`,
		`"capabilities":{"tools":{}}`, "Read first.")

	// A subscription that stayed open would keep the server from ending.
	c.send(`{"jsonrpc":"2.0","id":4,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + modernMeta + `}}`)
	must(t, c.in.Close())
	contains(t, c.line(), "subscriptions/acknowledged")
	c.expect(4)
	c.ends()
}

var calls = []struct {
	name, arguments, want string
	isError               bool
}{
	{"echo", `{"text":"<a> \"text\":\"\" 日本\n\u2028\u0000"}`, "<a> \"text\":\"\" 日本\n\u2028\x00", false},
	{"echo", `{"text":3.0,"unknown":null}`, "3", false},
	{"echo", `"{\"text\":\"quoted\"}"`, "quoted", false},
	{"read", `null`, "", false},
	{"echo", `null`, "text is required, and is missing or empty; give it as a JSON string", true},
	{"fail", `{"text":"safe"}`, "no such item", true},
	{"fail", `{"text":"unsafe"}`, tool.Unexpected, true},
	{"fail", `{"text":"panic"}`, tool.Unexpected, true},
	{"nope", `{}`, `Unknown tool "nope"; list the tools to see their names.`, true},
}

func TestEveryTransportGivesTheSameText(t *testing.T) {
	server := newFixture(t).server
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	defer web.Close()
	pipes := connect(t, server)
	for name, transport := range map[string]mcp.Transport{
		"stdio": &mcp.IOTransport{Reader: pipes.from, Writer: pipes.in},
		"http":  &mcp.StreamableClientTransport{Endpoint: web.URL},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, nil).Connect(t.Context(), transport, nil)
			must(t, err)
			for _, call := range calls {
				result, err := s.CallTool(t.Context(),
					&mcp.CallToolParams{Name: call.name, Arguments: json.RawMessage(call.arguments)})
				must(t, err)
				equal(t, len(result.Content), 1)
				equal(t, result.Content[0].(*mcp.TextContent).Text, call.want)
				equal(t, result.IsError, call.isError)
				equal(t, result.StructuredContent, nil)
			}
			must(t, s.Close())
		})
	}
}

func TestPanicInsideTheSDKIsMasked(t *testing.T) {
	server := newFixture(t).server
	server.AddPrompt(&mcp.Prompt{Name: "p"},
		func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			panic("private words")
		})
	c := session(t, server, "2025-11-25")
	c.send(`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"p"}}`)
	r := c.expect(1)
	equal(t, r.Error.Code, jsonrpc.CodeInternalError)
	equal(t, r.Error.Message, tool.Unexpected)
	c.ping()
}
