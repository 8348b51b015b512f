package setup

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mycelium/test/harness"
)

// standIn is a model that speaks Anthropic's, OpenAI's and Google's protocols, and never calls a tool. It is also the
// assistants' proxy, so a request for any other host fails the test instead of leaving the machine.
type standIn struct {
	t      *testing.T
	mu     sync.Mutex
	heard  strings.Builder
	answer string
}

func (m *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		m.t.Errorf("an assistant tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	_, _ = io.Copy(&m.heard, r.Body)
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fields)
	}
	text := fmt.Sprintf(`"text":%q`, m.answer)
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		send("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"stand-in",`+
			`"content":[],"usage":{"input_tokens":1,"output_tokens":1}}`)
		send("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		send("content_block_delta", `,"index":0,"delta":{"type":"text_delta",`+text+`}`)
		send("content_block_stop", `,"index":0`)
		send("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":5}`)
		send("message_stop", "")
	case strings.HasSuffix(r.URL.Path, "/responses"):
		send("response.output_item.done",
			`,"item":{"type":"message","role":"assistant","id":"msg_1","content":[{"type":"output_text",`+text+`}]}`)
		send("response.completed", `,"response":{"id":"resp_1"}`)
	default:
		_, _ = fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[{%s}]},`+
			`"finishReason":"STOP"}]}`+"\n\n", text)
	}
}

// next sets the model's answer, and returns what it has been sent since the last call.
func (m *standIn) next(answer string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.heard.Reset()
	m.answer = answer
	return m.heard.String()
}

// withAssistants returns a home in which the three assistants use the model, with telemetry and updates off.
func withAssistants(t *testing.T, model *standIn) *harness.Home {
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	home := newcomer(t).With("HTTPS_PROXY="+server.URL, "HTTP_PROXY="+server.URL, "NO_PROXY=127.0.0.1",
		"ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY=stand-in",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"GOOGLE_GEMINI_BASE_URL="+server.URL, "GEMINI_API_KEY=stand-in", "GEMINI_CLI_NO_RELAUNCH=1")
	write(t, filepath.Join(home.Dir, ".codex/config.toml"), `model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
features = { plugins = false, apps = false }
model_providers.stand-in = { name = "stand-in", base_url = "`+server.URL+`/v1" }
`)
	gemini := filepath.Join(home.Dir, "elsewhere")
	write(t, filepath.Join(gemini, ".gemini/trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, home.Dir))
	write(t, filepath.Join(gemini, ".gemini/settings.json"), `{
  // A comment, which Gemini CLI allows, though it allows no trailing comma.
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}`)
	return home.With("GEMINI_CLI_HOME=" + gemini)
}

// assistant runs a real assistant's program in the home.
func assistant(t *testing.T, home *harness.Home, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), harness.Root(t, ".cache/assistants/node_modules/.bin/"+name), args...)
	cmd.Dir, cmd.Env = home.Dir, home.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return string(output)
}

func TestExternalAssistantsShareOneMemory(t *testing.T) {
	harness.External(t, "Claude Code, Codex and Gemini CLI")
	model := &standIn{t: t}
	home := withAssistants(t, model)
	for _, client := range []string{"claude-code", "codex", "gemini"} {
		home.Must("connect", client, "--hook")
	}
	mustHold(t, assistant(t, home, "claude", "mcp", "get", "mycelium"), harness.Binary, "Connected")
	mustHold(t, assistant(t, home, "codex", "mcp", "get", "mycelium", "--json"), harness.Binary, `"enabled": true`)
	harness.Expect(t, assistant(t, home, "gemini", "mcp", "list"), harness.Binary, "Connected")

	var known []string
	for _, turn := range []struct {
		command        []string
		prompt, answer string
	}{
		{[]string{"claude", "-p"}, "My tree is a quince.", "Prune it in February."},
		// The flag stands in for the person, who trusts the hooks at a terminal.
		{[]string{"codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"},
			"The gate code is 4471.", "I will remember the gate."},
		{[]string{"gemini", "-m", "gemini-2.5-flash", "-p"}, "My cat is called Basil.", "Basil is a fine name."},
		{[]string{"claude", "-p"}, "What do you know?", "Quite a lot."},
	} {
		model.next(turn.answer)
		assistant(t, home, turn.command[0], append(turn.command[1:], turn.prompt)...)
		heard := model.next("")
		for _, words := range known {
			if !strings.Contains(heard, words) {
				t.Errorf("%s was not told %q", turn.command[0], words)
			}
		}
		if known != nil && !strings.Contains(heard, "Latest messages in this project") {
			t.Errorf("the briefing of %s did not lead with the project", turn.command[0])
		}
		known = append(known, turn.prompt, turn.answer)
	}
	for _, transcripts := range []string{".claude/projects", ".codex/sessions", "elsewhere/.gemini/tmp"} {
		home.Must("import", filepath.Join(home.Dir, transcripts)) // which must add nothing
	}
	mustHold(t, home.Must("status"), "4 from claude-code", "2 from codex", "2 from gemini-cli")
}
