// Package portal_test uses the portal through the real program.
package portal_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"mycelium/test/harness"
)

var expect = harness.Expect

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

var menu = []string{
	"/", "/search", "/conversations", "/timeline", "/library", "/facts", "/tasks", "/mindscape", "/health",
	"/bridge", "/import", "/takeback", "/access",
}

// demoPages adds the demo's inner pages to the menu's.
var demoPages = append([]string{
	"/search?q=sourdough+starter", "/search?q=atlas&from=2001-01-01", "/message?id=demo-1-0-1",
	"/revisions?id=atlas/plan", "/takeback?matching=marit&now=1", "/document?id=atlas/plan&revision=1",
	"/document?id=atlas/plan", "/document?id=kitchen/rye-loaf",
	"/edit?id=atlas/plan", "/compare?id=atlas/plan", "/facts?show=people", "/facts?show=notes",
	"/fact?id=work/atlas_deadline",
	"/entity?id=the+atlas", "/mindfile?id=model.md", "/tasks?show=closed", "/mindscape?territory=1&level=theme",
	"/health?days=365",
	"/client?id=cursor",
}, menu...)

// site is a running portal.
type site struct {
	*harness.Home
	daemon *harness.Daemon
	url    string
}

func start(home *harness.Home, command ...string) *site {
	daemon := home.Start(command...)
	return &site{home, daemon, daemon.URL("Portal")}
}

func newSite(t *testing.T, settings ...string) *site {
	return start(harness.NewHome(t, settings...), "serve")
}

func newDemo(t *testing.T) *site { return start(harness.NewHome(t), "demo") }

// send makes a request with headers given as names and values.
func (s *site) send(method, path, body string, headers ...string) (*http.Response, string) {
	s.T.Helper()
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.T.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.T.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.T.Fatal(err)
	}
	return response, string(text)
}

// page returns a page that must exist.
func (s *site) page(path string) string {
	s.T.Helper()
	response, text := s.send("GET", path, "")
	if response.StatusCode != http.StatusOK {
		s.T.Fatalf("%s: status %d\n%s\n%s", path, response.StatusCode, text, s.daemon.Log())
	}
	return text
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// call calls a tool over REST, and returns its reply or its error.
func (s *site) call(tool string, arguments args) string {
	s.T.Helper()
	_, text := s.send("POST", "/api/v1/"+tool, toJSON(arguments))
	var envelope struct{ Result, Error string }
	if err := json.Unmarshal([]byte(text), &envelope); err != nil {
		s.T.Fatalf("%s: %v in %s", tool, err, text)
	}
	return envelope.Result + envelope.Error
}

// export is a Claude export of one message.
func export(text string) string {
	return toJSON([]args{{"uuid": "c1", "name": text, "created_at": "2024-03-01T10:00:00Z", "chat_messages": []args{
		{"uuid": "m1", "sender": "human", "text": text, "created_at": "2024-03-01T10:00:00Z"},
	}}})
}
