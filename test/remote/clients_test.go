package remote_test

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

// run runs an outside program that must succeed, and returns its output. If it
// prints the server's sign-in address, run plays the owner and their browser.
func (s server) run(command ...string) string {
	s.T.Helper()
	// Whatever it would send to its maker ends here.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	defer deadEnd.Close()
	ctx, cancel := context.WithTimeout(s.T.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = s.Dir
	cmd.Env = s.With("BROWSER=true", "HTTPS_PROXY="+deadEnd.URL, "HTTP_PROXY="+deadEnd.URL,
		"NO_PROXY=127.0.0.1,localhost",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1").Env
	pipe, err := cmd.StdoutPipe()
	must(s.T, err)
	cmd.Stderr = cmd.Stdout
	_, err = cmd.StdinPipe() // kept open, as a person's keyboard is
	must(s.T, err)
	must(s.T, cmd.Start())
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })() // its children may hold the other end

	var output strings.Builder
	signIn, approved := regexp.MustCompile(regexp.QuoteMeta(s.url)+`/authorize\?[!-~]+`), false
	lines := bufio.NewScanner(pipe)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		output.WriteString(lines.Text() + "\n")
		if address := signIn.FindString(lines.Text()); address != "" && !approved {
			approved = true
			s.approve(ctx, address)
		}
	}
	if err := cmd.Wait(); err != nil {
		s.T.Fatalf("%s: %v\n%s", command, err, &output)
	}
	return output.String()
}

// approve allows a client, and follows the answer to its callback.
func (s server) approve(ctx context.Context, address string) {
	s.T.Helper()
	callback, err := owner.Approve(ctx, address)
	must(s.T, err)
	// A client may print the address a moment before it listens.
	for {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, callback.String(), nil)
		must(s.T, err)
		if response, err := http.DefaultTransport.RoundTrip(request); err == nil {
			must(s.T, response.Body.Close())
			return
		}
		must(s.T, ctx.Err())
		time.Sleep(100 * time.Millisecond)
	}
}

func TestExternalClientsSignIn(t *testing.T) {
	harness.External(t, "Node and Python clients")
	script := func(name string) string { return harness.Root(t, "test/clients/"+name) }
	python := harness.Root(t, ".venv/bin/python")
	for name, client := range map[string][]string{
		"TypeScript 1.x":        {"node", script("sdk1.js")},
		"TypeScript 2026-07-28": {"node", script("sdk2.js")},
		"Python handshake":      {python, script("sdk.py"), "legacy"},
		"Python 2026-07-28":     {python, script("sdk.py"), "auto"},
		"mcp-remote":            {"node", script("sdk1.js"), harness.Root(t, "node_modules/.bin/mcp-remote")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(newHome(t))
			mustHold(t, s.run(append(client, s.url+"/mcp")...), "passed\n")
			s.daemon.Stop()
			mustHold(t, s.Must("audit", "--client", "http: "), "captureMessage", "searchMindscape")
		})
	}
}

func TestExternalClaudeCodeSignsIn(t *testing.T) {
	harness.External(t, "Claude Code")
	t.Parallel()
	s, claude := serve(newHome(t)), harness.Root(t, ".cache/assistants/node_modules/.bin/claude")
	s.run(claude, "mcp", "add", "--transport", "http", "mycelium", s.url+"/mcp")
	// It signs in only on a terminal.
	t.Log(s.run("script", "--quiet", "--return", "--command",
		`stty cols 2000; '`+claude+`' mcp login mycelium`, "/dev/null"))
	mustHold(t, s.run(claude, "mcp", "get", "mycelium"), "Connected")
	mustHold(t, s.Must("clients", "list", "--json"), "Claude Code", "lastUsed")
}

func TestExternalCodexSignsIn(t *testing.T) {
	harness.External(t, "Codex")
	t.Parallel()
	s, codex := serve(newHome(t)), harness.Root(t, ".cache/assistants/node_modules/.bin/codex")
	// `mcp add` would sign in by itself.
	entry := `mcp_servers.mycelium.url="` + s.url + `/mcp"`
	mustHold(t, s.run(codex, "-c", entry, "mcp", "login", "mycelium"), "Successfully logged in")
	mustHold(t, s.run(codex, "-c", entry, "mcp", "list"), "OAuth")
	mustHold(t, s.Must("clients", "list"), "Codex")
}
