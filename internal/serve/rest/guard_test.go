package rest

import (
	"net/http/httptest"
	"strings"
	"testing"
)

var everyRoute = []string{
	"GET /", "GET /nope", "GET /api//v1", "GET /api/v1/tools", "GET /api/v1/openapi.json",
	"POST /api/v1/echo", "OPTIONS /api/v1/echo", "POST /api/v1/upload", "GET /api/v1/attachments/a1",
}

func TestEveryRouteIsGuarded(t *testing.T) {
	s := start(t, Options{Token: "sesame"}, 0)
	for _, route := range everyRoute {
		for _, header := range []string{
			"Host: other.example", "Origin: null", "Sec-Fetch-Site: cross-site", "X-Forwarded-For: 192.0.2.1",
		} {
			name, _, _ := strings.Cut(header, ":")
			s.do(route, "{}", header, "Authorization: Bearer sesame").fails(403, name)
		}
		s.do(route, "{}").fails(401, "MYCELIUM_REST_TOKEN")
	}
	stored, _ := s.store.stored()
	equal(t, stored.ID, "")
}

func TestWebPagesAndTunnelsAreRefused(t *testing.T) {
	s := start(t, Options{}, 0)
	for _, header := range []string{
		"Host: localhost.other.example", "Origin: https://other.example", "Origin: ", "Origin: http://127.0.0.1:1",
		"Origin: http://127.0.0.1",
		"Origin: https://" + s.Addr(), "Origin: " + s.URL() + ".other.example", "Sec-Fetch-Site: same-site",
		"Forwarded: for=x", "X-Forwarded-For: ", "X-Forwarded-Host: x", "X-Forwarded-Proto: x", "X_forwarded_for: x",
		"X-Real-Ip: x", "Via: x",
		"X-Original-Host: x", "Cf-Connecting-Ip: x", "Cf-Ray: x", "Cdn-Loop: x", "True-Client-Ip: x", "X-Client-Ip: x",
		"Fly-Client-Ip: x",
		"Tailscale-Funnel-Request: ?1", "Tailscale-User-Login: x", "Ngrok-Trace-Id: x", "X-Envoy-External-Address: x",
	} {
		name, _, _ := strings.Cut(header, ":")
		s.do("POST /api/v1/echo", "", header).fails(403, name)
	}
	s.do("POST /api/v1/echo", "", "Origin: "+s.URL(), "Origin: null").fails(403, "Origin")
}

func TestProgramsAndOwnPagesAreServed(t *testing.T) {
	s := start(t, Options{Hosts: []string{"vault.example"}}, 0)
	for _, headers := range [][]string{
		{"Host: localhost:9000"}, {"Host: [::1]:8787"}, {"Host: vault.example:8787"}, {"Sec-Fetch-Site: none"},
		{"Origin: " + s.URL(), "Sec-Fetch-Site: same-origin"},
		{"Sec-Fetch-Mode: cors", "X-Request-Id: 1", "Authorization: Bearer unasked"},
	} {
		s.do("POST /api/v1/echo", "", headers...).is(`{"ok":true,"result":""}`)
	}
}

func TestToken(t *testing.T) {
	s := start(t, Options{Token: "sesame"}, 0)
	for _, value := range []string{
		"", "Bearer", "Bearer made-up", "Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame",
	} {
		r := s.do("POST /api/v1/echo?token=sesame", "", "Authorization: "+value)
		r.fails(401, "token")
		equal(t, r.header.Get("WWW-Authenticate"), `Bearer realm="mycelium"`)
	}
	for _, value := range []string{"Bearer sesame", "bearer  sesame"} {
		s.do("POST /api/v1/echo", "", "Authorization: "+value).is(`{"ok":true,"result":""}`)
	}
}

func TestOtherMachinesNeedAToken(t *testing.T) {
	for host, safe := range map[string]bool{
		"": true, "127.0.0.1": true, "::1": true, "localhost": true, "0.0.0.0": false, "::": false, "192.0.2.1": false,
	} {
		equal(t, CheckBind(host, "") == nil, safe)
		must(t, CheckBind(host, "sesame"))
	}
	// The handler holds to this even if nobody called CheckBind.
	for token, status := range map[string]int{"": 403, "sesame": 200} {
		request, reply := httptest.NewRequest("GET", "http://localhost/", nil), httptest.NewRecorder()
		request.RemoteAddr = "192.0.2.1:1234"
		request.Header.Set("Authorization", "Bearer sesame")
		Handler(Options{Registry: testRegistry(t), Token: token}).ServeHTTP(reply, request)
		equal(t, reply.Code, status)
	}
}
