package rest

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

func TestCall(t *testing.T) {
	s := start(t, Options{}, 0)
	for _, contentType := range []string{"application/json", "application/x-www-form-urlencoded", "text/plain", ""} {
		s.do("POST /api/v1/echo", `{"text":"<a&b> 日本"}`, "Content-Type: "+contentType).is(
			`{"ok":true,"result":"<a&b> 日本"}`)
	}
	s.do("POST /api/v1/echo", "").is(`{"ok":true,"result":""}`)
}

func TestFailuresHaveEnvelopes(t *testing.T) {
	s := start(t, Options{}, 0)
	for _, test := range []struct {
		route, body string
		status      int
		part        string
	}{
		{"POST /api/v1/echo", `{"text":`, 400, "not valid JSON"},
		{"POST /api/v1/echo", strings.Repeat("[", 101), 400, "100 levels"},
		{"POST /api/v1/fail", ``, 400, "code is required"},
		{"POST /api/v1/fail", `{"code":"unsupported"}`, 400, "it failed"},
		{"POST /api/v1/fail", `{"code":"not-found"}`, 404, "it failed"},
		{"POST /api/v1/fail", `{"code":"too-large"}`, 413, "it failed"},
		{"POST /api/v1/fail", `{"code":"busy"}`, 500, "it failed"},
		{"POST /api/v1/fail", `{"code":"unavailable"}`, 500, "it failed"},
		{"POST /api/v1/fail", `{"code":"damaged"}`, 500, "it failed"},
		{"POST /api/v1/fail", `{"code":"panic"}`, 500, tool.Unexpected},
		{"POST /api/v1/nope", ``, 404, `"nope"`},
		{"GET /api/v1/nope", ``, 404, `"nope"`},
		{"GET /nope", ``, 404, "No such route"},
		{"GET /api/v1", ``, 404, "No such route"},
		{"GET /api/v1/", ``, 404, "No such route"},
		{"GET /api//v1/tools", ``, 404, "No such route"},
		{"GET /api/v1/../v1/tools", ``, 404, "No such route"},
		{"GET /api/v1/attachments/none", ``, 404, "no such attachment"},
		{"GET /api/v1/echo", ``, 405, "use POST"},
		{"OPTIONS /api/v1/echo", ``, 405, "use POST"},
		{"GET /api/v1/upload", ``, 405, "use POST"},
		{"POST /api/v1/tools", ``, 405, "use GET"},
		{"DELETE /", ``, 405, "use GET"},
	} {
		s.do(test.route, test.body).fails(test.status, test.part)
	}
	equal(t, s.do("PUT /api/v1/tools", "").header.Get("Allow"), "GET, HEAD")
	equal(t, s.do("POST /api/v1/fail", `{"code":"busy"}`).header.Get("Retry-After"), "1")
}

func TestRequestLimit(t *testing.T) {
	s := start(t, Options{}, 0)
	r, err := s.try("POST /api/v1/echo", io.LimitReader(spaces{}, memory.MaxRequest))
	must(t, err)
	r.is(`{"ok":true,"result":""}`)
	r, err = s.try("POST /api/v1/echo", io.LimitReader(spaces{}, memory.MaxRequest+1))
	must(t, err)
	r.fails(413, "limit of 40 MiB")
	s.raw("/api/v1/echo", memory.MaxRequest+1, "", false).fails(413, "limit of 40 MiB")
}

func TestIndexAndToolList(t *testing.T) {
	s := start(t, Options{}, 0)
	index := s.do("GET /", "")
	equal(t, index.header.Get("Content-Type"), "text/plain; charset=utf-8")
	equal(t, strings.Contains(index.body, "/api/v1/tools"), true)
	s.do("GET /api/v1/tools", "").is(`{"ok":true,"tools":[` +
		`{"name":"echo","description":"Repeats.","inputSchema":{"properties":{"text":{"description":"What to say.","type":"string"}},"type":"object"}},` +
		`{"name":"fail","description":"Fails.","inputSchema":{"properties":{"code":{"type":"string"}},"required":["code"],"type":"object"}}]}`)
}

func TestOpenAPIMatchesTheRoutes(t *testing.T) {
	for _, token := range []string{"", "sesame"} {
		s := start(t, Options{Token: token}, 0)
		var doc struct {
			OpenAPI  string
			Info     struct{ Version string }
			Security []any
			Paths    map[string]map[string]struct {
				RequestBody struct {
					Required bool
					Content  map[string]struct{ Schema json.RawMessage }
				}
				Responses map[int]any
			}
		}
		must(t, json.Unmarshal([]byte(s.do("GET /api/v1/openapi.json", "", "Authorization: Bearer sesame").body), &doc))
		equal(t, doc.OpenAPI+" "+doc.Info.Version, "3.1.0 1.2.3")
		equal(t, len(doc.Security) > 0, token != "")
		equal(t, len(doc.Paths), 6)
		for path, methods := range doc.Paths {
			for method, operation := range methods {
				for _, header := range []string{
					"Authorization: Bearer sesame", "Authorization: Bearer wrong", "Origin: null",
				} {
					r := s.do(strings.ToUpper(method)+" "+path, "", header)
					if operation.Responses[r.status] == nil || strings.Contains(r.body, "No such route") {
						t.Errorf("%s %s: undocumented %d %.100s", method, path, r.status, r.body)
					}
				}
			}
		}
		body := doc.Paths["/api/v1/fail"]["post"].RequestBody
		equal(t, body.Required, true)
		equal(t, string(body.Content["application/json"].Schema),
			`{"properties":{"code":{"type":"string"}},"required":["code"],"type":"object"}`)
	}
}
