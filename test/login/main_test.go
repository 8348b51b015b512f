// Package login_test runs two machines, each a home and data folder of its own: one serves its vault, and the other
// logs in to it.
package login_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mycelium/internal/admin/verify"
	"mycelium/test/harness"
)

var must, has, lacks = harness.Check, harness.Has, harness.Lacks

func TestMain(m *testing.M) { harness.Main(m) }

var owner = verify.Owner{Email: "operator@mycelium.local", Password: "correct horse battery"}

// pair is a desktop that serves its vault, and a laptop that reaches it through a tunnel which tests can disturb.
type pair struct {
	t               *testing.T
	desktop, laptop *harness.Home
	url             string
	fault           atomic.Pointer[fault]
}

// fault stands in for the tunnel. server is the way through it.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

func newPair(t *testing.T, desktopSettings ...string) *pair {
	t.Parallel()
	p := &pair{
		t: t,
		desktop: harness.NewHome(t, "MYCELIUM_AUTH_SECRET=a secret of thirty-two characters or more",
			"MYCELIUM_USER_PASSWORD="+owner.Password).With(desktopSettings...),
		laptop: harness.NewHome(t, "USER_MASTER_KEY=", "MYCELIUM_KEY_SOURCE=file"),
	}
	target, err := url.Parse(p.desktop.Start("--http").URL("MCP over HTTP"))
	must(t, err)
	server := httputil.NewSingleHostReverseProxy(target)
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Unless it is read first, a reply closes the body under the proxy, which then cuts the reply short.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		if f := p.fault.Load(); f != nil {
			(*f)(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(tunnel.Close)
	p.url = tunnel.URL
	return p
}

func (p *pair) disturb(f fault) { p.fault.Store(&f) }
func (p *pair) reconnect()      { p.fault.Store(nil) }

func (p *pair) goOffline() {
	p.disturb(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
}

// loseReplies lets requests reach the server, and cuts the line before their replies.
func (p *pair) loseReplies() {
	p.disturb(func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
}

// login logs the laptop in with a new token, made with those flags.
func (p *pair) login(flags ...string) *pair {
	p.t.Helper()
	token := p.desktop.Must(append([]string{"token", "create", "laptop"}, flags...)...)
	if result := p.laptop.Run(token, "login", "--with-token", p.url); result.Status != 0 {
		p.t.Fatal(result.Stderr)
	}
	return p
}

// loginByBrowser has the owner approve a login. finish gets the redirect, and the login's stdin.
func (p *pair) loginByBrowser(finish func(redirect string, stdin io.Writer)) (stderr string) {
	p.t.Helper()
	cmd := p.laptop.Command("login", p.url+"/mcp")
	stdin, err := cmd.StdinPipe()
	must(p.t, err)
	output, err := cmd.StderrPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		stderr += lines.Text() + "\n"
		if address := strings.TrimSpace(lines.Text()); strings.HasPrefix(address, p.url+"/authorize?") {
			redirect, err := owner.Approve(p.t.Context(), address)
			must(p.t, err)
			finish(redirect.String(), stdin)
		}
	}
	if err := cmd.Wait(); err != nil {
		p.t.Fatalf("%v\n%s", err, stderr)
	}
	return stderr
}

func paste(redirect string, stdin io.Writer) { _, _ = io.WriteString(stdin, redirect+"\n") }

// fails runs a command on the laptop that must fail, and returns what it said.
func (p *pair) fails(args ...string) string {
	p.t.Helper()
	result := p.laptop.Run("", args...)
	if result.Status == 0 {
		p.t.Fatalf("%v succeeded:\n%s", args, result.Stdout)
	}
	return result.Stdout + result.Stderr
}

func (p *pair) capture(args harness.Args) string {
	p.t.Helper()
	encoded, err := json.Marshal(args)
	must(p.t, err)
	return p.laptop.Must("call", "captureMessage", string(encoded))
}

// hookEvent is the end of a turn in Codex, which stores the reply.
func hookEvent(session, turn, reply string) string {
	event, _ := json.Marshal(harness.Args{ // strings always encode
		"hook_event_name": "Stop", "session_id": session, "turn_id": turn, "last_assistant_message": reply,
	})
	return string(event)
}

func (p *pair) hook(event string) string {
	p.t.Helper()
	result := p.laptop.Run(event, "hook", "codex")
	if result.Status != 0 {
		p.t.Errorf("the hook failed: %s", result.Stderr)
	}
	return result.Stdout
}

func (p *pair) expectMessages(want int) {
	p.t.Helper()
	if got := harness.Decode[struct{ Messages int }](p.t, p.desktop.Must("status", "--json")).Messages; got != want {
		p.t.Errorf("the vault holds %d messages, want %d", got, want)
	}
}

// expectSealed fails if any of the laptop's files holds one of the texts, is a vault, or is open to other users.
func (p *pair) expectSealed(texts ...string) {
	p.t.Helper()
	must(p.t, filepath.WalkDir(p.laptop.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) {
				p.t.Errorf("%s holds %q", path, text)
			}
		}
		if strings.HasSuffix(path, ".db") || entry.Name() == "recovery.key" {
			p.t.Errorf("the laptop has %s", path)
		}
		if info, err := entry.Info(); err == nil && filepath.Separator == '/' && info.Mode()&0o077 != 0 {
			p.t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}
