package oauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// serveDocuments serves each document at its path, with ID standing for its address.
func serveDocuments(t *testing.T, documents map[string]string) (server *httptest.Server, fetches *atomic.Int32) {
	fetches = new(atomic.Int32)
	server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/good", http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, strings.ReplaceAll(documents[r.URL.Path], "ID", "https://"+r.Host+r.URL.Path))
	}))
	t.Cleanup(server.Close)
	return server, fetches
}

const goodFields = `"client_id":"ID","client_name":"Notes","redirect_uris":["` + callback + `"]`

func TestClientDocuments(t *testing.T) {
	mock, fetches := serveDocuments(t, map[string]string{
		"/good": "{" + goodFields + "}",
		"/either": "{" + goodFields + `,"token_endpoint_auth_method":"private_key_jwt",
			"token_endpoint_auth_methods_supported":["none","private_key_jwt"]}`,
		"/secret":    "{" + goodFields + `,"token_endpoint_auth_method":"client_secret_post"}`,
		"/other":     "{" + goodFields + `,"client_id":"ID2"}`,
		"/script":    "{" + goodFields + `,"redirect_uris":["javascript:x"]}`,
		"/elsewhere": "{" + goodFields + `,"redirect_uris":["https://other.example/"]}`,
		"/large":     "{" + goodFields + strings.Repeat(" ", maxDocument) + "}",
	})
	s := newSite(t).restarted(func(o *Options) { o.OfferDocuments = true })
	s.server.documents.Transport = mock.Client().Transport
	s.expect(s.do("GET", serverMetadataPath, ""), 200, `"client_id_metadata_document_supported":true`, registerPath)

	s.expect(s.do("GET", authorizePath+"?"+ask(mock.URL+"/good"), ""), 200, signInPath)
	s.expect(s.do("POST", consentPath, form(map[string][]string{}, "request", ask(mock.URL+"/good")).Encode()), 403)
	if fetches.Load() != 0 {
		t.Error("a stranger caused a fetch")
	}
	for _, path := range []string{"/good", "/either", "/good"} {
		a := approved{s, mock.URL + path, s.expect(s.decide(ask(mock.URL+path)), 303).answer("code")}
		c := connected{approved: a, refresh: s.expect(a.redeem(), 200).field("refresh_token")}
		s.expect(s.use(MCPPath, s.expect(c.renew(), 200).field("access_token")), 200)
	}
	cookie := s.signIn(ask(mock.URL + "/good"))
	for path, cause := range map[string]string{
		"/secret": "auth_method", "/other": "own address", "/script": "redirect_uris", "/large": "16 KiB",
		"/moved": "status 302", "/elsewhere": "did not register", "/": "not registered", "/a/../good": "not registered",
	} {
		s.expect(s.do("GET", authorizePath+"?"+ask(mock.URL+path), "", "Cookie", cookie), 400, cause)
	}
}

func TestDocumentsComeOnlyFromPublicAddresses(t *testing.T) {
	// This asks only for the guard's verdict. Nothing is dialled.
	for address, allowed := range map[string]bool{
		"8.8.8.8:443": true, "[2600::1]:443": true, "8.8.8.8:22": false, "127.0.0.1:443": false, "0.0.0.0:443": false,
		"10.1.2.3:443": false, "192.168.1.1:443": false, "100.64.0.1:443": false, "169.254.1.1:443": false,
		"[::1]:443": false, "[fd00::1]:443": false, "[fe80::1]:443": false, "[::ffff:10.0.0.1]:443": false,
		"[64:ff9b::a00:1]:443": false,
	} {
		if err := publicOnly("tcp4", address, nil); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
	mock, fetches := serveDocuments(t, map[string]string{"/good": "{" + goodFields + "}"})
	s, query := newSite(t), ask(mock.URL+"/good")
	s.expect(s.do("GET", authorizePath+"?"+query, "", "Cookie", s.signIn(query)), 400, "prohibited")
	if fetches.Load() != 0 {
		t.Error("the server on loopback was called")
	}
}
