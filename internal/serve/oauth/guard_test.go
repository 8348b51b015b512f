package oauth

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// tokenless lists the routes that need no token, each with a header that shows
// that its own guard ran. Every other route must demand one.
var tokenless = map[string]string{
	"/.well-known/oauth-protected-resource":       "Access-Control-Allow-Origin",
	"/.well-known/oauth-protected-resource/mcp":   "Access-Control-Allow-Origin",
	"/.well-known/oauth-authorization-server":     "Access-Control-Allow-Origin",
	"/.well-known/oauth-authorization-server/mcp": "Access-Control-Allow-Origin",
	"/register":               "Access-Control-Allow-Origin",
	"/token":                  "Access-Control-Allow-Origin",
	"/revoke":                 "Access-Control-Allow-Origin",
	"/":                       "Access-Control-Allow-Origin",
	"GET /{$}":                "X-Frame-Options",
	"GET /authorize":          "X-Frame-Options",
	"POST /authorize/sign-in": "X-Frame-Options",
	"POST /authorize/consent": "X-Frame-Options",
}

// watchedBody records whether it was read.
type watchedBody struct{ read bool }

func (b *watchedBody) Read([]byte) (int, error) {
	b.read = true
	return 0, io.EOF
}

// unguarded returns the patterns whose handlers let a stranger's request through.
func unguarded(routes map[string]http.Handler) []string {
	found := map[string]bool{}
	for pattern, handler := range routes {
		for _, method := range []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"} {
			w, body := httptest.NewRecorder(), &watchedBody{}
			handler.ServeHTTP(w, httptest.NewRequest(method, publicURL+"/any", body))
			guarded := w.Code == http.StatusUnauthorized && !body.read &&
				strings.Contains(w.Header().Get("WWW-Authenticate"), "resource_metadata")
			if header, listed := tokenless[pattern]; listed {
				guarded = w.Header().Get(header) != ""
			}
			if !guarded {
				found[pattern] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func TestEveryRouteIsGuarded(t *testing.T) {
	s := newSite(t).server
	routes := s.routes()
	if found := unguarded(routes); found != nil {
		t.Errorf("%q need a guard", found)
	}
	routes["/bare"], routes["/open"] = http.HandlerFunc(s.home), open(http.MethodGet, s.home)
	routes["POST "+consentPath] = http.HandlerFunc(s.consent)
	if found := unguarded(routes); !slices.Equal(found, []string{"/bare", "/open", "POST " + consentPath}) {
		t.Errorf("of three planted routes, the check found %q", found)
	}
}

func TestAResourceMustNameItsScope(t *testing.T) {
	if _, err := NewServer(newSite(t).store,
		Options{Resources: []Resource{{Pattern: "/new", Handler: http.NotFoundHandler()}}}); err == nil {
		t.Error("a route that any token would open was accepted")
	}
}

func TestDiscoveryAndPreflightsNeedNoToken(t *testing.T) {
	s := newSite(t)
	for _, suffix := range []string{"", MCPPath} {
		s.expect(s.do("GET", resourceMetadataPath+suffix, ""), 200, `"resource":"`+publicURL+`/mcp"`,
			`"authorization_servers":["`+publicURL+`"]`)
		s.expect(s.do("GET", serverMetadataPath+suffix, ""), 200, `"issuer":"`+publicURL+`"`,
			`"code_challenge_methods_supported":["S256"]`)
	}
	s.expect(s.do("GET", "/.well-known/openid-configuration", ""), 404)
	preflight := []string{
		"Origin", "http://localhost:6274", "Access-Control-Request-Method", "POST",
		"Access-Control-Request-Headers", "authorization",
	}
	for _, path := range []string{
		resourceMetadataPath + MCPPath, serverMetadataPath, registerPath, tokenPath, revokePath,
	} {
		s.expect(s.do("OPTIONS", path, "", preflight...), 204, "Access-Control-Allow-Origin:[*]",
			"Access-Control-Allow-Headers:[authorization]")
	}
	s.expect(s.do("OPTIONS", MCPPath, "", preflight...), 204, "Access-Control-Allow-Origin:[http://localhost:6274]")
	if r := s.do("GET", authorizePath+"?"+ask(s.register(callback)),
		""); r.header.Get("Access-Control-Allow-Origin") != "" {
		t.Error("another site may read the sign-in page")
	}
}
