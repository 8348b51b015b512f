package rest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// visit sends a request over a connection whose user cannot be told.
func visit(h http.Handler, path string, headers ...string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest("GET", "http://localhost"+path, nil), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:1234"
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	h.ServeHTTP(reply, request)
	return reply
}

func TestAnUnknownUserNeedsTheLink(t *testing.T) {
	signIn := &SignIn{}
	options := Options{SignIn: signIn, Registry: testRegistry(t), Pages: http.HandlerFunc(noRoute)}
	h := Handler(options)
	for _, path := range []string{"/", "/api/v1/tools", signInPath, signInPath + "?code="} {
		equal(t, visit(h, path, "Authorization: Bearer ", "Cookie: a=").Code, 401)
	}
	equal(t, visit(EnrichHandler(Enricher{}, ""), "/health").Code, 401)

	var links []string
	signIn.Start(func(path string) { links = append(links, path) })
	equal(t, visit(h, links[0]+"x").Code, 401)
	equal(t, visit(h, links[0], "X-Forwarded-For: 192.0.2.1").Code, 403)
	equal(t, len(links), 1)
	first := visit(h, links[0])
	equal(t, first.Code, 303)
	cookie, _, _ := strings.Cut("Cookie: "+first.Header().Get("Set-Cookie"), ";")
	equal(t, visit(h, "/api/v1/tools", cookie).Code, 200)
	equal(t, visit(h, "/api/v1/tools", cookie+"x").Code, 401)
	equal(t, visit(h, "/api/v1/tools", cookie, "Sec-Fetch-Site: same-site").Code, 403)

	equal(t, visit(h, links[0]).Code, 401)
	equal(t, len(links), 2)
	equal(t, visit(h, links[1]).Code, 303)

	// Over another user's connection the cookie is no good.
	other := start(t, Options{SignIn: signIn, Token: "sesame"}, 0)
	other.do("GET /api/v1/tools", "", cookie).fails(401, "token")
}

func TestGuessesAtAShortTokenAreSlowed(t *testing.T) {
	for token, status := range map[string]int{"sesame": 401, "a token too long to guess": 200} {
		h := Handler(Options{Registry: testRegistry(t), Token: token})
		for range 20 {
			equal(t, visit(h, "/", "Authorization: Bearer "+token).Code, 200)
		}
		for range 20 {
			equal(t, visit(h, "/", "Authorization: Bearer guess").Code, 401)
		}
		equal(t, visit(h, "/", "Authorization: Bearer "+token).Code, status)
	}
}

func TestAnUploadIsNotLeftUnmarked(t *testing.T) {
	start(t, Options{}, 0).do("POST /api/v1/upload?isSensitive=1", "x").fails(400, "nothing was stored")
}
