package login_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/test/harness"
)

func TestLoginByBrowserAndLogout(t *testing.T) {
	p := newPair(t)
	said := p.loginByBrowser(func(redirect string, _ io.Writer) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, redirect, nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
	})
	has(t, said, "Logged in to the vault at "+p.url+".")
	has(t, p.capture(harness.Args{"content": "The quince tree flowered", "conversationId": "garden"}),
		"Captured message")
	has(t, p.desktop.Must("search", "quince"), "flowered")
	has(t, p.laptop.Must("search", "quince"), "flowered")
	has(t, p.laptop.Must("conversations"), "[conversation:garden]")
	has(t, p.laptop.Must("status"), p.url, "Answers:     yes", "Nothing waits")
	has(t, p.laptop.Must("doctor"), "logged in to the vault at "+p.url+", which answers")
	p.expectSealed("quince", harness.Key)

	// Logging in again, as over SSH, ends the earlier access.
	has(t, p.loginByBrowser(func(redirect string, stdin io.Writer) {
		paste("http://127.0.0.1/callback?code=other&state=other", stdin)
		paste(" '"+redirect+"'\r", stdin)
	}), "not the address of this login", "Logged in")
	if list := p.desktop.Must("clients", "list"); strings.Count(list, "Mycelium on ") != 1 {
		t.Errorf("want one client:\n%s", list)
	}

	p.laptop.Must("logout")
	lacks(t, p.desktop.Must("clients", "list"), "Mycelium on ")
	has(t, p.fails("logout"), "not logged in")
	if left, _ := filepath.Glob(filepath.Join(p.laptop.Dir, "*", "*", "login-*.key")); left != nil {
		t.Errorf("the login key is left: %v", left)
	}
}

func TestLoginByToken(t *testing.T) {
	p := newPair(t)
	has(t, p.laptop.Run("made-up", "login", "--with-token", p.url).Stderr, "does not know that token")
	has(t, p.fails("login", "--with-token", p.url), "not a token")
	has(t, p.fails("logout"), "not logged in")

	token := strings.TrimSpace(p.desktop.Must("token", "create", "laptop"))
	p.laptop.With("MYCELIUM_LOGIN_TOKEN="+token).Must("login", p.url)
	p.laptop.With("MYCELIUM_LOGIN_TOKEN="+token).Must("login", p.url) // a script may repeat it
	has(t, p.laptop.Must("call", "createTask", `{"content":"Prune the quince"}`), "[task:")
	p.expectSealed(token)
	other := strings.Replace(p.url, "127.0.0.1", "localhost", 1)
	has(t, p.laptop.Run(token, "login", "--with-token", other).Stderr, "--moved")

	p.goOffline()
	has(t, p.fails("logout"), "not revoked")
	p.reconnect()
	p.laptop.Must("logout")
	has(t, p.laptop.Run(token, "login", "--with-token", p.url).Stderr, "does not know that token")
}

func TestCommandsThatNeedTheVaultsMachine(t *testing.T) {
	p := newPair(t).login()
	for _, args := range [][]string{
		{"init"}, {"serve"}, {"--http"}, {"check"}, {"key", "show"}, {"backup", "copy"}, {"token", "create", "x"},
	} {
		has(t, p.fails(args...), "only on the vault's own machine", p.url)
	}
	p.laptop.Must("connect", "cursor")
	has(t, p.laptop.Must("doctor"), "Cursor uses this vault")
	p.expectSealed()
}

func TestALocalVaultIsNotHiddenSilently(t *testing.T) {
	p := newPair(t)
	p.laptop.Must("init")
	p.capture(harness.Args{"content": "Only the laptop knows of the medlar"})
	token := p.desktop.Must("token", "create", "laptop")
	has(t, p.laptop.Run(token, "login", "--with-token", p.url).Stderr, "has a vault of its own", "--keep-local")
	has(t, p.laptop.Run(token, "login", "--with-token", "--keep-local", p.url).Stderr, "Logged in")
	lacks(t, p.laptop.Must("search", "medlar"), "laptop knows")
	has(t, p.laptop.Must("status"), "Not in use:")
	p.laptop.Must("logout")
	has(t, p.laptop.Must("search", "medlar"), "laptop knows")
}

func TestStdioOffersWhatTheServerDoes(t *testing.T) {
	p := newPair(t).login()
	for _, tools := range []string{"all", "core"} {
		want := p.desktop.With("MYCELIUM_TOOLS=" + tools).Stdio().Session
		wantTools, err := want.ListTools(t.Context(), nil)
		must(t, err)
		for _, connect := range []func(){p.reconnect, p.goOffline} {
			connect()
			got := p.laptop.With("MYCELIUM_TOOLS=" + tools).Stdio().Session
			gotTools, err := got.ListTools(t.Context(), nil)
			must(t, err)
			if diff := cmp.Diff(wantTools.Tools, gotTools.Tools); diff != "" {
				t.Errorf("%s tools:\n%s", tools, diff)
			}
			if got.InitializeResult().Instructions != want.InitializeResult().Instructions {
				t.Errorf("%s tools: the instructions differ", tools)
			}
		}
	}
}

func TestAnAssistantOnTheLaptopIsHeldToItsGrant(t *testing.T) {
	p := newPair(t).login()
	for _, source := range []string{"work", "home"} {
		p.desktop.Must("call", "captureMessage", `{"content":"quince at `+source+`","source":"`+source+`"}`)
	}
	has(t, p.laptop.Run("", "connect", "cursor", "--only", "source:work", "--read-only").Stdout, "only source:work")
	cursor := p.laptop.With("MYCELIUM_CLIENT=cursor").Stdio()
	const start = `{"hook_event_name":"sessionStart","conversation_id":"c","cursor_version":"2"}`
	for _, reply := range []string{
		cursor.Call("searchMindscape", harness.Args{"query": "quince"}), p.laptop.Run(start, "hook", "cursor").Stdout,
	} {
		has(t, reply, "quince at work")
		lacks(t, reply, "at home")
	}
	_, _ = cursor.Try("captureMessage", harness.Args{"content": "medlar"})
	lacks(t, p.laptop.Must("search", "medlar"), "[message:")
}

func TestProcessesRefreshOnce(t *testing.T) {
	p := newPair(t)
	p.loginByBrowser(paste)
	var expired atomic.Value
	var refreshes atomic.Int32
	p.disturb(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		token := r.Header.Get("Authorization")
		if r.URL.Path == "/token" {
			refreshes.Add(1)
		} else if expired.CompareAndSwap(nil, token); expired.Load() == token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if result := p.laptop.Run("", "call", "listTasks"); result.Status != 0 {
				t.Error(result.Stderr)
			}
		})
	}
	callers.Wait()
	if refreshes.Load() != 1 {
		t.Errorf("the token was refreshed %d times", refreshes.Load())
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	p := newPair(t).login()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a request was sent to another address")
	}))
	defer elsewhere.Close()
	p.disturb(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	})
	has(t, p.capture(harness.Args{"content": "Behind a hotel's sign-in page"}), "It waits", "307")
}
