// Package remote_test drives MCP over HTTP, its sign-in and the ingest routes
// through the real program.
package remote_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"mycelium/internal/admin/verify"
	"mycelium/test/harness"
)

var must, mustHold = harness.Check, harness.Has

func TestMain(m *testing.M) { harness.Main(m) }

const authSecret = "a secret of thirty-two characters or more"

var owner = verify.Owner{Email: "operator@mycelium.local", Password: "correct horse battery"}

// server is `mycelium --http`.
type server struct {
	*harness.Home
	daemon *harness.Daemon
	url    string
}

func newHome(t *testing.T, settings ...string) *harness.Home {
	return harness.NewHome(t, "MYCELIUM_AUTH_SECRET="+authSecret,
		"MYCELIUM_USER_PASSWORD="+owner.Password).With(settings...)
}

func serve(home *harness.Home) server {
	home.T.Helper()
	daemon := home.Start("--http")
	return server{home, daemon, daemon.URL("MCP over HTTP")}
}

func (s server) token(scope string) string {
	s.T.Helper()
	return strings.TrimSuffix(s.Must("token", "create", scope+" script", "--scope", scope), "\n")
}

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

func (r reply) is(status int, holds ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got %d, want %d: %s", r.status, status, r.body)
	}
	mustHold(r.t, r.body, holds...)
	return r
}

// do sends JSON, with headers as names and values.
func (s server) do(method, path, token, body string, headers ...string) reply {
	s.T.Helper()
	r, err := http.NewRequestWithContext(s.T.Context(), method, s.url+path, strings.NewReader(body))
	must(s.T, err)
	r.Header.Set("Content-Type", "application/json")
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	response, err := http.DefaultTransport.RoundTrip(r)
	must(s.T, err)
	text, err := io.ReadAll(response.Body)
	must(s.T, cmp.Or(err, response.Body.Close()))
	return reply{s.T, response.StatusCode, response.Header, string(text)}
}

func (s server) rpc(token, method, params string, headers ...string) reply {
	s.T.Helper()
	return s.do("POST", "/mcp", token,
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params), headers...)
}

const listTasks = `{"name":"listTasks"}`

func initialize(version string) string {
	return `{"protocolVersion":"` + version + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`
}

// app is a registered client, on golang.org/x/oauth2.
type app struct {
	oauth2.Config
	verifier string
}

func (s server) register(name, redirect string) app {
	s.T.Helper()
	metadata, err := json.Marshal(map[string]any{"client_name": name, "redirect_uris": []string{redirect}})
	must(s.T, err)
	var registered struct {
		ID string `json:"client_id"`
	}
	must(s.T, json.Unmarshal([]byte(s.do("POST", "/register", "", string(metadata)).is(201).body), &registered))
	endpoint := oauth2.Endpoint{
		AuthURL: s.url + "/authorize", TokenURL: s.url + "/token", AuthStyle: oauth2.AuthStyleInParams,
	}
	return app{
		oauth2.Config{ClientID: registered.ID, RedirectURL: redirect, Endpoint: endpoint}, oauth2.GenerateVerifier(),
	}
}

func (a app) signInURL() string {
	return a.AuthCodeURL("state", oauth2.S256ChallengeOption(a.verifier))
}

func (a app) redeem(t testing.TB, callback *url.URL) *oauth2.Token {
	t.Helper()
	token, err := a.Exchange(t.Context(), callback.Query().Get("code"), oauth2.VerifierOption(a.verifier))
	must(t, err)
	return token
}

// connect has the owner approve a new client.
func (s server) connect(name string) *oauth2.Token {
	s.T.Helper()
	a := s.register(name, "https://assistant.example/callback")
	callback, err := owner.Approve(s.T.Context(), a.signInURL())
	must(s.T, err)
	return a.redeem(s.T, callback)
}
