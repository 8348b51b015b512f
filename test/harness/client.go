package harness

import (
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Args are a tool's arguments.
type Args = map[string]any

// Client is an MCP client, on the official Go SDK.
type Client struct {
	T       testing.TB
	Session *mcp.ClientSession
}

// Connect connects a client, and closes it at the end of the test.
func Connect(t testing.TB, transport mcp.Transport) *Client {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "harness", Version: "1"}, nil).Connect(t.Context(),
		transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() }) // the test may have closed or killed it
	return &Client{t, session}
}

// Stdio starts `mycelium stdio` and connects to it.
func (h *Home) Stdio() *Client {
	h.T.Helper()
	cmd := h.Command("stdio")
	cmd.Stderr = os.Stderr
	return Connect(h.T, &mcp.CommandTransport{Command: cmd})
}

// Try calls a tool, and returns its one text block and whether it is an error.
// It may be called from any goroutine.
func (c *Client) Try(name string, args any) (text string, isError bool) {
	c.T.Helper()
	result, err := c.Session.CallTool(c.T.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		c.T.Errorf("%s: %v", name, err)
		return "", true
	}
	if len(result.Content) == 1 {
		if block, ok := result.Content[0].(*mcp.TextContent); ok {
			return block.Text, result.IsError
		}
	}
	c.T.Errorf("%s: the reply is not one text block: %v", name, result.Content)
	return "", true
}

// Call calls a tool that must succeed, and returns its text.
func (c *Client) Call(name string, args any) string {
	c.T.Helper()
	text, isError := c.Try(name, args)
	if isError {
		c.T.Errorf("%s failed: %s", name, text)
	}
	return text
}

// Prompt gets a prompt, and returns its one message, or the error.
func (c *Client) Prompt(name string, args map[string]string) (text string, err error) {
	c.T.Helper()
	result, err := c.Session.GetPrompt(c.T.Context(), &mcp.GetPromptParams{Name: name, Arguments: args})
	if err != nil {
		return "", err
	}
	if len(result.Messages) == 1 && result.Messages[0].Role == "user" {
		if block, ok := result.Messages[0].Content.(*mcp.TextContent); ok {
			return block.Text, nil
		}
	}
	c.T.Errorf("%s: the prompt is not one text of the user's: %v", name, result.Messages)
	return "", nil
}
