package bridge_test

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/test/harness"
)

const (
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}`
)

func TestRunsWithNoVaultOrKey(t *testing.T) {
	t.Parallel()
	m := alone(t)
	if !strings.HasPrefix(m.origin, "http://127.0.0.1:") {
		t.Errorf("it listens at %s", m.origin)
	}
	same(t, parse(t, send(t, "GET", m.origin+"/healthz", "").body), `{"ok":true,"server":"muse"}`)
	m.hinted("household_todos", nil, "no household backend")
	m.hinted("household_chores", nil, "no household backend")
	m.hinted("ha_state", nil, "HA_URL")
	if files := filesIn(t, m.home.Dir); files != nil {
		t.Errorf("it made %q", files)
	}
}

func TestOffersEightToolsAndNoneOfTheVault(t *testing.T) {
	t.Parallel()
	m := start(newHome(t, answering), "serve", "--bridge")
	if name := m.Session.InitializeResult().ServerInfo.Name; name != "muse" {
		t.Errorf("the server is called %s", name)
	}
	var listed []string
	for tool, err := range m.Session.Tools(t.Context(), nil) {
		check(t, err)
		var names []string
		properties, _ := tool.InputSchema.(object)["properties"].(object)
		for name := range properties {
			names = append(names, name)
		}
		slices.Sort(names)
		listed = append(listed, tool.Name+"("+strings.Join(names, ",")+")")
	}
	slices.Sort(listed)
	want := []string{
		"ask_muse(message)", "ha_state(entity_id)", "household_chores()", "household_todos()", "muse_guide(topic)",
		"muse_list_media(date,limit)", "muse_status(task_id,wait_seconds)",
		"muse_store_media(data_base64,filename,mime_type)",
	}
	if !slices.Equal(listed, want) {
		t.Errorf("got  %q\nwant %q", listed, want)
	}
	for _, name := range []string{"getContext", "listTasks", "listRequests", "answerRequest"} {
		if text, failed := m.Try(name, nil); !failed || !strings.Contains(text, "Unknown tool") {
			t.Errorf("%s gave %s", name, text)
		}
	}
}

func TestWrongTokenLooksLikeAnyUnknownPath(t *testing.T) {
	t.Parallel()
	m := alone(t)
	for _, method := range []string{"GET", "POST", "HEAD", "OPTIONS", "DELETE"} {
		unknown := send(t, method, m.origin+"/nothing-here", listTools)
		if unknown.status != http.StatusNotFound {
			t.Errorf("%s: status %d", method, unknown.status)
		}
		for _, path := range []string{
			"/", "/mcp", "/mcp-/mcp", "/mcp-" + token, "/mcp-" + token + "/sse", "/mcp-" + token[1:] + "/mcp",
			"/mcp-" + token + "x/mcp",
			"/mcp-" + strings.ToLower(token) + "/mcp", "/" + secretURL, "/x/.." + secretURL,
			secretURL + "/x", "/healthz/",
			"/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource" + secretURL,
			"/.well-known/oauth-authorization-server", "/api/v1/tools",
		} {
			if got := send(t, method, m.origin+path, listTools); !reflect.DeepEqual(got, unknown) {
				t.Errorf("%s %s: got %v, want %v", method, path, got, unknown)
			}
		}
	}
	// Failures at the right path must stay out of the log too, which start checks.
	for _, body := range []string{"{", "[]", `{"jsonrpc":"2.0","id":1,"method":"nothing"}`} {
		holds(t, send(t, "POST", m.origin+secretURL, body).body, `"error"`)
	}
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	m := alone(t, "MUSE_MCP_PUBLIC_HOST=muse.example.org")
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Host", "muse.example.org", 200}, {"Host", "MUSE.example.org:443", 200}, {"Host", "localhost:8903", 200},
		{"Host", "other.example.org", 403}, {"Host", "muse.example.org.example.net", 403},
		{"Origin", "https://muse.example.org", 200}, {"Origin", "http://localhost:6274", 200},
		{"Origin", "https://other.example.org", 403}, {"Origin", "null", 403},
		{"Accept", "application/json", 200},
	} {
		if got := send(t, "POST", m.origin+secretURL, listTools, c.header, c.value); got.status != c.want {
			t.Errorf("%s: %s: status %d, want %d", c.header, c.value, got.status, c.want)
		}
	}
	right, wrong := send(t, "POST", m.origin+secretURL, "", "Host", "other.example.org"), send(t, "POST",
		m.origin+"/x", "", "Host", "other.example.org")
	if !reflect.DeepEqual(right, wrong) {
		t.Errorf("a refused Host tells the paths apart: %v, %v", right, wrong)
	}
	lacks(t, m.daemon.Log(), "OAuth")
}

func TestWarnsOfTheOAuthHostName(t *testing.T) {
	t.Parallel()
	home := newHome(t, "MUSE_MCP_PUBLIC_HOST=home.example.org")
	configure(home, "MYCELIUM_BASE_URL=https://Home.example.org")
	holds(t, start(home, "bridge").daemon.Log(), "also the OAuth server's host name")
}

// configure writes the config file.
func configure(home *harness.Home, lines string) {
	folder := map[string]string{"darwin": "Library/Application Support", "windows": "."}[runtime.GOOS]
	write(home.T, filepath.Join(home.Dir, cmp.Or(folder, ".config"), "mycelium", "config.env"), lines+"\n")
}

func TestSessionsMeanNothing(t *testing.T) {
	t.Parallel()
	m := alone(t)
	if got := send(t, "POST", m.origin+secretURL, initialize); got.status != 200 ||
		got.header.Get("Mcp-Session-Id") != "" {
		t.Errorf("initialize: %v", got)
	}
	id := m.ask("Is the gate shut?")
	m.restart()
	m.home.Must("bridge", "answer", id, "It", "is.")
	call := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"muse_status","arguments":{"task_id":"` +
		id + `"}}}`
	fresh := send(t, "POST", m.origin+secretURL, call)
	holds(t, fresh.body, "It is.")
	if stale := send(t, "POST", m.origin+secretURL, call, "Mcp-Session-Id",
		"cached-for-ever"); !reflect.DeepEqual(stale, fresh) {
		t.Errorf("got %v, want %v", stale, fresh)
	}
}

func TestRefusesToStartWithAWeakToken(t *testing.T) {
	t.Parallel()
	for weak, cause := range map[string]string{"": "bridge rotate", "fifteen-letters": "16 characters"} {
		got := newHome(t, "MUSE_MCP_TOKEN="+weak).Run("", "bridge")
		if holds(t, got.Stderr, cause); got.Status != 1 || weak != "" && strings.Contains(got.Stderr, weak) {
			t.Errorf("%q: %+v", weak, got)
		}
	}
}

func TestRotationHoldsAtOnce(t *testing.T) {
	t.Parallel()
	home := newHome(t, "MUSE_MCP_TOKEN=", "MUSE_MCP_PUBLIC_HOST=muse.example.org")
	rotate := func() string {
		printed := home.Must("bridge", "rotate")
		u, err := url.Parse(strings.TrimSpace(printed))
		if check(t, err); printed != home.Must("bridge", "url") || u.Scheme != "https" || u.Host != "muse.example.org" {
			t.Errorf("rotate printed %s", printed)
		}
		return u.Path
	}
	first := rotate()
	stored := filepath.Join(home.Data, "bridge", "token.sha256")
	hasMode(t, stored, 0o600)
	daemon := home.Start("bridge")
	origin := daemon.URL("Muse bridge")
	opens := func(path string) bool { return send(t, "POST", origin+path, listTools).status == 200 }
	if !opens(first) {
		t.Error("the first URL does not work")
	}
	second := rotate()
	if opens(first) || !opens(second) {
		t.Errorf("after rotating: first %v, second %v", opens(first), opens(second))
	}
	if got := home.With("MUSE_MCP_PORT=8903").Must("bridge", "url",
		"--local"); got != "http://127.0.0.1:8903"+second+"\n" {
		t.Errorf("the local URL is %s", got)
	}
	if refused := home.With("MUSE_MCP_TOKEN="+token).Run("", "bridge", "rotate"); refused.Status != 1 ||
		!strings.Contains(refused.Stderr, "MUSE_MCP_TOKEN is set") || !opens(second) {
		t.Errorf("with a fixed token: %+v", refused)
	}
	check(t, os.Remove(stored))
	if opens(second) || opens("/mcp-/mcp") {
		t.Error("it is open with no token")
	}
	daemon.Stop()
	lacks(t, daemon.Log(), first[5:25], second[5:25])
}

func TestRateLimitCountsOnlyTheToken(t *testing.T) {
	t.Parallel()
	m := alone(t)
	// flood returns how many requests were served before the first 429.
	flood := func(path string, most int64) (served int64, limited bool) {
		var count atomic.Int64
		var stop atomic.Bool
		var senders sync.WaitGroup
		for range 2 {
			senders.Go(func() {
				for !stop.Load() && count.Add(1) < most {
					if got := send(t, "GET", m.origin+path, ""); got.status == http.StatusTooManyRequests &&
						got.header.Get("Retry-After") != "" {
						stop.Store(true)
					}
				}
			})
		}
		senders.Wait()
		return count.Load(), stop.Load()
	}
	if _, limited := flood("/mcp-wrong/mcp", 1200); limited {
		t.Error("a wrong path was limited, which tells it from others")
	}
	if served, limited := flood(secretURL, 20_000); !limited || served < 900 {
		t.Errorf("served %d, limited %v", served, limited)
	}
}

func TestGuideDescribesWhatIsSetUp(t *testing.T) {
	t.Parallel()
	bare := alone(t)
	whole := bare.reply("muse_guide", nil)["guide"].(string)
	holds(t, whole, "No household backend", "Home Assistant is not set up", "next checks its queue")
	resource, err := bare.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "muse://guide"})
	if check(t, err); resource.Contents[0].Text != whole || bare.reply("muse_guide",
		args{"topic": "zebras"})["guide"] != whole {
		t.Error("the resource, or an unknown topic, is not the whole guide")
	}
	media := bare.reply("muse_guide", args{"topic": " MEDIA "})["guide"].(string)
	holds(t, media, "25 MiB")
	lacks(t, media, "ha_state")

	program := script(t, "")
	full := alone(t, "MUSE_MCP_BACKEND=example", "HA_API_BIN="+program, "MUSE_MCP_ON_ASK="+program).Call(
		"muse_guide", nil)
	holds(t, full, "sample data", "lists the entity ids", "woken for each question")
	lacks(t, full, program)
}

func TestVerify(t *testing.T) {
	t.Parallel()
	m := alone(t)
	for _, command := range [][]string{{"verify", "bridge"}, {"verify", "bridge", m.origin + secretURL}} {
		got := m.home.Run("", command...)
		holds(t, got.Stdout, "eight tools", "read the answer over the bridge", "store a file", "list it",
			"\nVERDICT: GO\n")
		if lacks(t, got.Stdout, token); got.Status != 0 || got.Stderr != "" {
			t.Errorf("%+v", got)
		}
	}
	if left := filesIn(t, m.dir); left != nil {
		t.Errorf("it left %q", left)
	}
	holds(t, newHome(t).Must("verify", "bridge", m.origin+secretURL), "its queue is not on this machine", "VERDICT: GO")
	wrong := m.home.Run("", "verify", "bridge", m.origin+"/mcp-"+token+"x/mcp")
	m.daemon.Stop()
	for _, got := range []harness.Result{
		wrong, m.home.Run("", "verify", "bridge", m.origin+secretURL), m.home.Run("", "verify", "bridge", token),
	} {
		if lacks(t, got.Stdout+got.Stderr, token); got.Status != 1 || !strings.HasSuffix(got.Stdout,
			"VERDICT: NO-GO\n") {
			t.Errorf("%+v", got)
		}
	}
}
