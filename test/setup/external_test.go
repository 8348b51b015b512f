package setup

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"mycelium/test/harness"
)

// assistant runs a real assistant's program in the home, with its own traffic off.
func assistant(t *testing.T, home *harness.Home, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), harness.Root(t, ".cache/assistants/node_modules/.bin/"+name), args...)
	cmd.Dir, cmd.Env = home.Dir, home.With("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1").Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return string(output)
}

func TestExternalCodexAcceptsTheConfig(t *testing.T) {
	harness.External(t, "Codex")
	home := newcomer(t)
	home.Must("connect", "codex")
	mustHold(t, assistant(t, home, "codex", "mcp", "get", "mycelium", "--json"), harness.Binary, `"enabled": true`, `"MYCELIUM_DISABLE_EMBED": "1"`)
}

// Claude Code talks to a stand-in for its model, which always says the same.
func TestExternalClaudeCodeIsBriefedAndCaptured(t *testing.T) {
	harness.External(t, "Claude Code")
	var mu sync.Mutex
	var sent strings.Builder
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.Copy(&sent, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range [][2]string{
			{"message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"stand-in","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`},
			{"content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`},
			{"content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"Prune it in February."}`},
			{"content_block_stop", `,"index":0`},
			{"message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":5}`},
			{"message_stop", ""},
		} {
			_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
		}
	}))
	defer model.Close()

	home := newcomer(t).With("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=stand-in")
	home.Must("connect", "claude-code", "--hook")
	home.Must("call", "remember", `{"category":"garden","key":"tree","value":"a quince by the gate"}`)
	mustHold(t, assistant(t, home, "claude", "mcp", "get", "mycelium"), harness.Binary, "Connected")

	assistant(t, home, "claude", "-p", "When do I prune my tree?")
	mu.Lock()
	defer mu.Unlock()
	if !strings.Contains(sent.String(), "a quince by the gate") {
		t.Error("the briefing did not reach the model")
	}
	mustHold(t, home.Must("search", "prune"), "When do I prune my tree?", "Prune it in February.")
}
