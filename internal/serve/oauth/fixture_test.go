package oauth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

const (
	publicHost = "vault.example.org"
	publicURL  = "https://" + publicHost
	email      = "wren@example.org"
	password   = "correct horse battery"
	callback   = "https://assistant.example/callback"
	verifier   = "a-verifier-of-forty-three-characters-or-more"
)

var systemKey = keys.Generate()

// site is a server as a tunnel reaches it: over loopback, under its public name.
type site struct {
	t      testing.TB
	server *Server
	store  *Store
	// send carries a request to the server.
	send    func(*http.Request) (*http.Response, error)
	elapsed *atomic.Int64
}

func newSite(t testing.TB) *site {
	s := &site{t: t, elapsed: new(atomic.Int64)}
	var err error
	if s.store, err = OpenStore(filepath.Join(t.TempDir(), "auth.db"), systemKey); err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	s.store.now = func() time.Time { return start.Add(time.Duration(s.elapsed.Load())) }
	t.Cleanup(func() { must(t, s.store.Close()) })
	return s.restarted(func(*Options) {})
}

// restarted returns another server on the same store and clock.
func (s site) restarted(change func(*Options)) *site {
	echoScope := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, GrantOf(r.Context()).Scope)
	})
	options := Options{
		BaseURL: publicURL, Secret: "the first secret", Email: email, Password: password,
		Log:       slog.New(slog.DiscardHandler),
		Resources: []Resource{{MCPPath, Read, echoScope}, {"/ingest/", Ingest, echoScope}},
	}
	change(&options)
	var err error
	s.server, err = NewServer(s.store, options)
	must(s.t, err)
	listener := httptest.NewServer(s.server)
	s.t.Cleanup(listener.Close)
	s.send = func(r *http.Request) (*http.Response, error) {
		r.URL.Scheme, r.URL.Host = "http", listener.Listener.Addr().String()
		return listener.Client().Transport.RoundTrip(r)
	}
	return &s
}

func (s *site) wait(d time.Duration) { s.elapsed.Add(int64(d)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// field returns a string of a JSON reply.
func (r reply) field(name string) string {
	var object map[string]any
	_ = json.Unmarshal([]byte(r.body), &object)
	text, _ := object[name].(string)
	return text
}

// answer returns a parameter of the address that the reply redirects to.
func (r reply) answer(name string) string {
	u, _ := url.Parse(r.header.Get("Location"))
	return cmp.Or(u, &url.URL{}).Query().Get(name)
}

// do sends a request, with headers as names and values.
func (s *site) do(method, path, body string, headers ...string) reply {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), method, publicURL+path, strings.NewReader(body))
	must(s.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), publicHost)
	response, err := s.send(r)
	must(s.t, err)
	text, err := io.ReadAll(response.Body)
	must(s.t, cmp.Or(err, response.Body.Close()))
	return reply{response.StatusCode, response.Header, string(text)}
}

func (s *site) expect(r reply, status int, holds ...string) reply {
	s.t.Helper()
	if r.status != status {
		s.t.Fatalf("got %d, want %d: %s %s", r.status, status, r.header.Get("Location"), afterStyle(r.body))
	}
	for _, text := range holds {
		if !strings.Contains(fmt.Sprint(r.header)+r.body, text) {
			s.t.Fatalf("the reply lacks %q: %v %s", text, r.header, afterStyle(r.body))
		}
	}
	return r
}

func afterStyle(page string) string { return page[max(0, strings.Index(page, "<main>")):] }

// form returns base with names and values set. An empty value removes its name.
func form(base url.Values, changes ...string) url.Values {
	for i := 0; i < len(changes); i += 2 {
		if base.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			base.Del(changes[i])
		}
	}
	return base
}

func (s *site) tryRegister(m metadata, headers ...string) reply {
	body, err := json.Marshal(m)
	must(s.t, err)
	return s.do("POST", registerPath, string(body), headers...)
}

func (s *site) register(redirects ...string) (clientID string) {
	s.t.Helper()
	return s.expect(s.tryRegister(metadata{Name: "Assistant", Redirects: redirects}), 201).field("client_id")
}

// ask returns the query of an authorization request.
func ask(clientID string, changes ...string) string {
	digest := sha256.Sum256([]byte(verifier))
	return form(url.Values{
		"client_id": {clientID}, "redirect_uri": {callback}, "response_type": {"code"}, "state": {"a b&c"},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(digest[:])}, "code_challenge_method": {"S256"},
	}, changes...).Encode()
}

func (s *site) trySignIn(query, password string, headers ...string) reply {
	return s.do("POST", signInPath,
		url.Values{"request": {query}, "email": {email}, "password": {password}}.Encode(), headers...)
}

// signIn returns the owner's cookie.
func (s *site) signIn(query string) string {
	s.t.Helper()
	cookie, _, _ := strings.Cut(s.expect(s.trySignIn(query, password), 303).header.Get("Set-Cookie"), ";")
	return cookie
}

var hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)

// consentForm signs in, and returns the consent page's form with Allow pressed.
func (s *site) consentForm(query string) (fields url.Values, cookie string) {
	s.t.Helper()
	signedIn := s.expect(s.trySignIn(query, password), 303)
	cookie, _, _ = strings.Cut(signedIn.header.Get("Set-Cookie"), ";")
	fields = url.Values{"decision": {"allow"}}
	page := s.expect(s.do("GET", signedIn.header.Get("Location"), "", "Cookie", cookie), 200, consentPath)
	for _, m := range hiddenField.FindAllStringSubmatch(page.body, -1) {
		fields.Set(m[1], html.UnescapeString(m[2]))
	}
	return fields, cookie
}

// decide answers the consent page, with changes to its form.
func (s *site) decide(query string, changes ...string) reply {
	s.t.Helper()
	fields, cookie := s.consentForm(query)
	return s.do("POST", consentPath, form(fields, changes...).Encode(), "Cookie", cookie, "Origin", publicURL,
		"Sec-Fetch-Site", "same-origin")
}

// approved is a client with a code.
type approved struct {
	*site
	id, code string
}

// approve registers a client, and allows its request with those changes.
func (s *site) approve(changes ...string) approved {
	s.t.Helper()
	id := s.register(callback)
	return approved{s, id, s.expect(s.decide(ask(id, changes...)), 303).answer("code")}
}

func (a approved) redeem(changes ...string) reply {
	return a.do("POST", tokenPath, form(url.Values{
		"grant_type": {"authorization_code"}, "code": {a.code}, "client_id": {a.id}, "redirect_uri": {callback},
		"code_verifier": {verifier},
	}, changes...).Encode())
}

// connected is a client with tokens.
type connected struct {
	approved
	access, refresh string
}

func (s *site) connect(changes ...string) connected {
	s.t.Helper()
	a := s.approve(changes...)
	tokens := s.expect(a.redeem(), 200)
	return connected{a, tokens.field("access_token"), tokens.field("refresh_token")}
}

func (c connected) renew(changes ...string) reply {
	return c.do("POST", tokenPath, form(url.Values{
		"grant_type": {"refresh_token"}, "refresh_token": {c.refresh}, "client_id": {c.id},
	}, changes...).Encode())
}

func (s *site) use(path, token string) reply {
	return s.do("POST", path, "{}", "Authorization", "Bearer "+token)
}

func (s *site) scriptToken(scope Scope) string {
	token, _, err := s.store.CreateToken("script", scope, memory.Grant{}, s.server.options.Secret)
	must(s.t, err)
	return token
}

func (s *site) count(table string) (rows int) {
	must(s.t, s.store.read(func(c *conn) {
		c.each(func(row *sqlite3.Stmt) { rows = row.ColumnInt(0) }, "SELECT count(*) FROM "+table)
	}))
	return rows
}
