package oauth

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// FuzzEndpoints plays a stranger who knows a client's id and has seen its spent
// code. Nothing that they send may fail the server, get a credential, be sent on
// to another site, put markup in a page or cost that client its access.
func FuzzEndpoints(f *testing.F) {
	paths := []string{
		registerPath, tokenPath, revokePath, authorizePath, signInPath, consentPath, MCPPath, "/ingest/message",
	}
	query := ask("CLIENT")
	for path, body := range []string{
		`{"client_name":"<script>","redirect_uris":["cursor://a/b","http://[::1]:1/"],"token_endpoint_auth_method":"client_secret_post"}`,
		"grant_type=authorization_code&client_id=CLIENT&code=CODE&code_verifier=guess&resource=" + publicURL,
		"token=CODE&client_id=CLIENT",
		query + "&scope=<script>",
		form(map[string][]string{}, "request", query, "email", "<script>", "password", "guess").Encode(),
		form(map[string][]string{}, "request", query, "decision", "allow", "csrf", "guess").Encode(),
		"{}",
		"{}",
	} {
		f.Add(uint8(path), body, "Bearer CODE", "__Host-mycelium-owner=9999999999.a~b")
		f.Add(uint8(path), body, "", "")
	}
	s := newSite(f)
	c := s.connect()
	// Each input gets fresh limits, so that they hide nothing behind them.
	roomy := limit{1 << 20, time.Second}
	known := strings.NewReplacer("CLIENT", c.id, "CODE", c.code)

	f.Fuzz(func(t *testing.T, index uint8, input, authorization, cookie string) {
		s.server.passwords, s.server.registrations = newThrottle(roomy, roomy), newThrottle(roomy, roomy)
		path, input := paths[int(index)%len(paths)], known.Replace(input)
		r := httptest.NewRequest(http.MethodPost, publicURL+path, strings.NewReader(input))
		if path == authorizePath {
			r.Method, r.URL.RawQuery = http.MethodGet, input
		}
		r.Header = http.Header{
			"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {known.Replace(authorization)},
			"Cookie": {cookie},
		}
		w := httptest.NewRecorder()
		s.server.ServeHTTP(w, r)

		body, isPage := w.Body.String(), strings.HasPrefix(w.Header().Get("Content-Type"), "text/html")
		mayPass := path == registerPath || path == revokePath || path == authorizePath
		switch {
		case w.Code >= 500, w.Code < 400 && !mayPass, w.Header().Get("Location") != "", w.Header().Get(
			"Set-Cookie") != "":
			t.Errorf("%s answered %d: %v %s", path, w.Code, w.Header(), body)
		case isPage && (strings.Count(body, "<script") > 1 || strings.Contains(body, `name="csrf"`)),
			!isPage && !json.Valid(w.Body.Bytes()):
			t.Errorf("%s answered %s", path, body)
		}
		r, w = httptest.NewRequest(http.MethodGet, publicURL+MCPPath, nil), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+c.access)
		if s.server.ServeHTTP(w, r); w.Code != http.StatusOK {
			t.Errorf("the client was signed out: %s", w.Body)
		}
	})
}
