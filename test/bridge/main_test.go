// Package bridge_test drives the muse bridge through the real program.
package bridge_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/test/harness"
)

var (
	lacks      = harness.Lacks
	check      = harness.Check
	read       = harness.ReadFile
	write      = harness.WriteFile
	eventually = harness.Eventually
)

func TestMain(m *testing.M) { harness.Main(m) }

type (
	args   = harness.Args
	object = map[string]any
)

const (
	token     = "path-token-7Qm2xLw9Zr4K"
	secretURL = "/mcp-" + token + "/mcp"
	answering = "MYCELIUM_ANSWER_BRIDGE=1"
)

// newHome returns a home with a bridge token and a key, but no vault yet.
func newHome(t *testing.T, settings ...string) *harness.Home {
	return harness.NewHome(t, "MUSE_MCP_TOKEN="+token, "MYCELIUM_DEBUG=1").With(settings...)
}

// muse is a running bridge, and a client of it.
type muse struct {
	*harness.Client
	home   *harness.Home
	daemon *harness.Daemon
	origin string
	dir    string
}

// alone starts a bridge that has neither vault nor key.
func alone(t *testing.T, settings ...string) *muse {
	t.Helper()
	return start(newHome(t, "USER_MASTER_KEY=").With(settings...), "bridge")
}

// start starts a bridge. Whatever the test does, its log must not show the token.
func start(home *harness.Home, command ...string) *muse {
	home.T.Helper()
	m := &muse{home: home, daemon: home.Start(command...), dir: filepath.Join(home.Data, "bridge")}
	m.origin = m.daemon.URL("Muse bridge")
	m.Client = harness.Connect(home.T,
		&mcp.StreamableClientTransport{Endpoint: m.origin + secretURL, DisableStandaloneSSE: true})
	home.T.Cleanup(func() {
		m.daemon.Stop()
		lacks(home.T, m.daemon.Log(), token, "DATA RACE")
	})
	return m
}

// restart replaces the process, on the same port, and keeps the client.
func (m *muse) restart() {
	m.T.Helper()
	if status := m.daemon.Stop(); status != 0 {
		m.T.Fatalf("exit %d\n%s", status, m.daemon.Log())
	}
	lacks(m.T, m.daemon.Log(), token)
	m.daemon = m.home.With("MUSE_MCP_PORT=" + m.origin[strings.LastIndex(m.origin, ":")+1:]).Start(
		m.daemon.Cmd.Args[1:]...)
	m.daemon.URL("Muse bridge")
}

// reply calls a tool, whose reply must be one JSON object.
func (m *muse) reply(name string, a args) object {
	m.T.Helper()
	return parse(m.T, m.Call(name, a))
}

// hinted calls a direct tool that must fail in the way that points to ask_muse.
func (m *muse) hinted(name string, a args, cause string) {
	m.T.Helper()
	text := m.Call(name, a)
	reply := parse(m.T, text)
	failure, _ := reply["error"].(string)
	hint, _ := reply["hint"].(string)
	if len(reply) != 2 || failure == "" || !strings.Contains(failure, cause) || !strings.Contains(hint, "ask_muse") {
		m.T.Errorf("%s: got %.400s, want an error about %q and the hint", name, text, cause)
	}
	lacks(m.T, text, token, haToken, os.TempDir(), "127.0.0.1")
}

func (m *muse) ask(message string) string {
	m.T.Helper()
	reply := m.reply("ask_muse", args{"message": message})
	id, _ := reply["task_id"].(string)
	if id == "" {
		m.T.Fatalf("not queued: %v", reply)
	}
	return id
}

func (m *muse) status(id string, wait int) object {
	m.T.Helper()
	return m.reply("muse_status", args{"task_id": id, "wait_seconds": wait})
}

func (m *muse) file(folder, id string) string { return filepath.Join(m.dir, folder, id+".json") }

// parse may be called from any goroutine.
func parse(t testing.TB, text string) (value object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Errorf("%v in %.400q", err, text)
	}
	return value
}

// same compares a value with the JSON of an object.
func same(t testing.TB, got any, want string) {
	t.Helper()
	if !reflect.DeepEqual(got, parse(t, want)) {
		text, _ := json.Marshal(got)
		t.Errorf("got  %.2000s\nwant %.2000s", text, want)
	}
}

func holds(t testing.TB, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if s, _ := text.(string); !strings.Contains(s, part) {
			t.Errorf("%q is missing from:\n%.2000v", part, text)
		}
	}
}

// script returns a new shell script. A child writes it, since a file that this
// process has open while another test forks cannot be run.
func script(t *testing.T, body string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	path := filepath.Join(t.TempDir(), "a script")
	cmd := shell(t, `cat >"$0" && chmod 700 "$0"`, path)
	cmd.Stdin = strings.NewReader("#!/bin/sh\n" + body + "\n")
	check(t, cmd.Run())
	return path
}

// filesIn returns the files at any depth, relative to dir.
func filesIn(t testing.TB, dir string) (files []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func hasMode(t testing.TB, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != want {
		t.Errorf("%s has mode %o, want %o", path, info.Mode().Perm(), want)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a request with JSON, and headers given as names and values.
func send(t testing.TB, method, url, body string, headers ...string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	r, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Errorf("%s: %v", method, err)
		return response{}
	}
	defer func() { _ = r.Body.Close() }()
	data, err := io.ReadAll(r.Body)
	if err != nil {
		t.Errorf("%s: %v", method, err)
	}
	r.Header.Del("Date")
	return response{r.StatusCode, r.Header, string(data)}
}

func shell(t *testing.T, commands string, arguments ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "sh", append([]string{"-c", commands}, arguments...)...)
}
