package oauth

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

func TestTheAnswerGoesBackToTheClient(t *testing.T) {
	s := newSite(t)
	query := ask(s.register(callback+"?tenant=1"), "redirect_uri", callback+"?tenant=1")
	s.expect(s.trySignIn(query, password), 303, "__Host-", "HttpOnly", "Secure", "SameSite=Lax")
	for decision, failure := range map[string]string{"allow": "", "deny": "access_denied"} {
		r := s.expect(s.decide(query, "decision", decision), 303, callback+"?tenant=1&")
		if r.answer("state") != "a b&c" || r.answer("iss") != publicURL || r.answer("error") != failure ||
			(r.answer("code") == "") != (failure != "") {
			t.Errorf("%s led to %s", decision, r.header.Get("Location"))
		}
	}
}

func TestScopes(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct{ asked, picked, want string }{
		{"", "", "write"},
		{"", "read", "read"},
		{"", "ingest", "ingest"},
		{"offline_access claudeai", "", "write"},
		{"read offline_access", "", "read"},
		{"read write ingest", "", "write"},
		{"read write ingest", "read", "read"},
		{"read ingest", "", "read ingest"},
	} {
		id := s.register(callback)
		a := approved{s, id, s.decide(ask(id, "scope", c.asked), "scope", c.picked).answer("code")}
		// A refresh that asks for everything gets no more.
		tokens := connected{approved: a, refresh: s.expect(a.redeem(), 200).field("refresh_token")}.renew("scope",
			"write")
		path := MCPPath
		if c.want == "ingest" {
			path = "/ingest/message"
		}
		if got := s.use(path, tokens.field("access_token")).body; got != c.want {
			t.Errorf("asked %q and picked %q: got %q, want %q", c.asked, c.picked, got, c.want)
		}
	}
}

func TestResourceAsRealClientsSendIt(t *testing.T) {
	s := newSite(t)
	for _, resource := range []string{
		publicURL, publicURL + "/", publicURL + "/mcp", publicURL + "/mcp/", publicURL + ":443/mcp?a=b",
	} {
		s.expect(s.approve("resource", resource).redeem("resource", resource), 200)
	}
}

func TestFiveRefreshesAtOnce(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	var replies [5]reply
	var racers sync.WaitGroup
	for i := range replies {
		racers.Go(func() { replies[i] = c.renew() })
	}
	racers.Wait()
	s.wait(2 * replayWindow)
	for _, r := range replies {
		s.expect(s.use(MCPPath, s.expect(r, 200).field("access_token")), 200)
		s.expect(c.renew("refresh_token", r.field("refresh_token")), 200)
	}
}

func TestALateReplayRevokesOnlyItsGrant(t *testing.T) {
	s := newSite(t)
	c, other := s.connect(), s.connect()
	s.expect(c.renew(), 200)
	s.wait(replayWindow - time.Second)
	fresh := s.expect(c.renew(), 200) // and this does not extend the window
	s.wait(2 * time.Second)
	s.expect(c.renew(), 400, "invalid_grant")
	s.expect(s.use(MCPPath, fresh.field("access_token")), 401)
	s.expect(c.renew("refresh_token", fresh.field("refresh_token")), 400)
	s.expect(s.use(MCPPath, other.access), 200)
}

func TestACodeAloneRevokesNothing(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	s.expect(c.redeem("code_verifier", "unknown to whoever saw the URL"), 400)
	s.expect(s.do("POST", revokePath, "token="+c.code), 200)
	s.expect(s.use(MCPPath, c.access), 200)
}

func TestRedirects(t *testing.T) {
	s := newSite(t)
	const app = "cursor://anysphere.cursor-mcp/oauth/callback"
	id := s.register(app, callback, "http://localhost:8787/callback", "http://127.0.0.1/callback",
		"http://[::1]:1/callback")
	for _, redirect := range []string{
		app, callback, "http://localhost:50123/callback", "http://127.0.0.1:9/callback", "http://[::1]:2/callback",
	} {
		r := s.expect(s.decide(ask(id, "redirect_uri", redirect)), 303, "Location:["+redirect+"?")
		s.expect(approved{s, id, r.answer("code")}.redeem("redirect_uri", redirect), 200)
	}
	cookie := s.signIn(ask(id))
	for _, changed := range []string{
		"http://localhost:8787/other", "http://localhost:8787/callback?a=b",
		"http://localhost:1@other.example/callback", app + "/", "",
	} {
		s.expect(s.do("GET", authorizePath+"?"+ask(id, "redirect_uri", changed), "", "Cookie", cookie), 400,
			"did not register")
	}
	for _, refused := range []string{
		"javascript:alert(1)", "JavaScript:alert(1)", " javascript:alert(1)", "data:text/html,hi",
		"file:///etc/hosts", "/callback", "",
		"http://assistant.example/callback", "http://localhost.other.example/", "https:callback",
		callback + "#fragment",
		"https://assistant.example@other.example/", `https://other.example\.assistant.example/`,
		"https://аssistant.example/",
	} {
		s.expect(s.tryRegister(metadata{Redirects: []string{callback, refused}}), 400, "invalid_redirect_uri",
			"redirect_uris[1]")
	}
}

func TestClientSecrets(t *testing.T) {
	s := newSite(t)
	for _, method := range []string{secretPost, secretBasic} {
		r := s.expect(s.tryRegister(metadata{Redirects: []string{callback}, AuthMethod: method}), 201)
		id, secret := r.field("client_id"), r.field("client_secret")
		a := approved{s, id, s.decide(ask(id)).answer("code")}
		s.expect(a.redeem(), 401, "invalid_client")
		s.expect(a.redeem("client_id", ""), 401, "invalid_client")
		s.expect(a.redeem("client_secret", "wrong"), 401, "invalid_client")
		refresh := "grant_type=refresh_token&refresh_token=" +
			s.expect(a.redeem("client_secret", secret), 200).field("refresh_token")
		s.expect(s.do("POST", tokenPath, refresh), 401)
		s.expect(s.do("POST", tokenPath, refresh, "Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte(id+":"+secret))), 200)
	}
}

func TestScriptStaysText(t *testing.T) {
	const script = `"'><script>alert(1)</script>`
	s := newSite(t)
	id := s.expect(s.tryRegister(metadata{Name: "\u202e\x1b" + script, Redirects: []string{callback + script}}),
		201).field("client_id")
	query := ask(id, "redirect_uri", callback+script, "state", script, script, script)
	cookie := s.signIn(query)
	for name, page := range map[string]reply{
		"sign-in": s.expect(s.do("GET", authorizePath+"?"+query, ""), 200, "<bdi>&#34;&#39;&gt;&lt;script&gt;"),
		"failed sign-in": s.expect(
			s.do("POST", signInPath, form(map[string][]string{}, "request", query, "email", script).Encode()), 401),
		"consent": s.expect(s.do("GET", authorizePath+"?"+query, "", "Cookie", cookie), 200,
			"<bdi>&#34;&#39;&gt;&lt;script&gt;", ">assistant.example<"),
		"problem": s.expect(s.do("GET", authorizePath+"?"+ask(id, "redirect_uri", script), ""), 400),
	} {
		policy, rest := page.header.Get("Content-Security-Policy"),
			strings.Replace(page.body, "<script>"+pagesJS, "", 1)
		if strings.Contains(rest, "<script") || !strings.HasPrefix(policy, "default-src 'none'") ||
			strings.Contains(policy, "unsafe") {
			t.Errorf("the %s page could run script: %v\n%s", name, page.header, afterStyle(page.body))
		}
	}
}

func TestTheStoreKeepsNoSecret(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	clientSecret := s.tryRegister(metadata{Redirects: []string{callback}, AuthMethod: secretPost}).field(
		"client_secret")
	secrets := []string{
		c.code, c.access, c.refresh, clientSecret, s.scriptToken(Write), password, s.server.options.Secret,
	}
	var cells strings.Builder
	must(t, s.store.read(func(c *conn) {
		for _, table := range []string{"store", "clients", "grants", "tokens"} {
			c.each(func(row *sqlite3.Stmt) {
				for i := range row.ColumnCount() {
					fmt.Fprintln(&cells, row.ColumnText(i))
				}
			}, "SELECT * FROM "+table)
		}
	}))
	for _, secret := range secrets {
		if strings.Contains(cells.String(), secret) || !strings.Contains(cells.String(), callback) {
			t.Errorf("the tables hold %q, or were not read", secret)
		}
	}
	for _, suffix := range []string{"", "-wal"} {
		file, err := os.ReadFile(s.store.path + suffix)
		if err != nil || bytes.Contains(file, []byte(callback)) || bytes.Contains(file, []byte("CREATE TABLE")) {
			t.Errorf("auth.db%s is not sealed: %v", suffix, err)
		}
	}
	if _, err := OpenStore(s.store.path, keys.Generate()); memory.CodeOf(err) != memory.BadKey ||
		!strings.Contains(err.Error(), "MYCELIUM_AUTH_DB") {
		t.Errorf("under another key: %v", err)
	}
}

func TestANewerStoreIsLeftAlone(t *testing.T) {
	s := newSite(t)
	must(t, s.store.write(func(c *conn) { c.exec("PRAGMA user_version = 99") }))
	if _, err := OpenStore(s.store.path, systemKey); memory.CodeOf(err) != memory.Unsupported {
		t.Errorf("got %v", err)
	}
}

func TestABrokenStoreIsNotABadToken(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	must(t, s.store.write(func(c *conn) { c.exec("DROP TABLE tokens") }))
	s.expect(s.use(MCPPath, c.access), 503)
	s.expect(c.renew(), 503, "temporarily_unavailable")
}

// A browser sends a loopback cookie to every port, and a client chooses its path.
func TestLoopbackClientNeverGetsTheOwnersCookie(t *testing.T) {
	s := newSite(t).restarted(func(o *Options) { o.BaseURL = "" })
	const local, theirs = "127.0.0.1:4711", "http://127.0.0.1:5000/authorize/callback"
	jar, err := cookiejar.New(nil)
	must(t, err)
	send := s.send
	s.send = func(r *http.Request) (*http.Response, error) {
		address := &url.URL{Scheme: "http", Host: local, Path: r.URL.Path}
		r.Host = local
		response, err := send(r)
		if err == nil {
			jar.SetCookies(address, response.Cookies())
		}
		return response, err
	}
	query := ask(s.register(theirs), "redirect_uri", theirs)
	// the cookie is not enough
	s.expect(s.do("GET", authorizePath+"?"+query, "", "Cookie", s.signIn(query)), 200, signInPath)
	for name, leave := range map[string]func() reply{
		"allowing less": func() reply { return s.decideLocally(query, "scope", "read") },
		"denying":       func() reply { return s.decideLocally(query, "decision", "deny") },
		"a bad request": func() reply {
			fields, cookie := s.consentForm(query)
			return s.do("GET", authorizePath+"?"+strings.Replace(fields.Get("request"), "S256", "plain", 1),
				"", "Cookie", cookie)
		},
	} {
		next, err := url.Parse(s.expect(leave(), 303, theirs).header.Get("Location"))
		must(t, err)
		if sent := jar.Cookies(next); len(sent) > 0 {
			t.Errorf("after %s, the client is sent %s", name, sent[0].Name)
		}
	}
}

func (s *site) decideLocally(query string, changes ...string) reply {
	fields, cookie := s.consentForm(query)
	return s.do("POST", consentPath, form(fields, changes...).Encode(), "Cookie", cookie)
}
