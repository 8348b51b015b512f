package portal_test

import (
	"bytes"
	"encoding/base64"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/test/harness"
)

func TestDemoFillsEveryPageAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newDemo(t)
	for _, path := range demoPages {
		if text := s.page(path); path != "/search" {
			expect(t, text, `!class="empty"`, "fictional", "!ZgotmplZ")
		}
	}
	expect(t, s.page("/mindscape"), `class="thread`, "The week of")
	if status := s.daemon.Stop(); status != 0 {
		t.Errorf("exit %d: %s", status, s.daemon.Log())
	}
	if left, _ := os.ReadDir(s.Dir); len(left) > 0 {
		t.Errorf("the demo left %v in the home and temporary folder", left)
	}
}

func TestEmptyVaultShowsTheFirstSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	expect(t, s.page("/"), "mycelium key show", `href="/import"`, "mycelium connect")
	for _, path := range menu {
		expect(t, strings.ToLower(s.page(path)), "!"+harness.Key, "!fictional")
	}
	s.Must("call", "createTask", `{"content": "Plant a tree"}`)
	expect(t, s.page("/"), "!starts here", "No assistant has called yet")
	s.call("remember", args{"category": "home", "key": "tree_of_choice", "value": "Rowan (mostly): red"})
	s.call("remember", args{"category": "home", "key": "safe", "value": "behind the clock", "sensitive": true})
	expect(t, s.page("/"), ">Tree of choice</a> Rowan (mostly): red", "!behind the clock")
}

func TestOddAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t, "MYCELIUM_TZ=America/Santiago")
	s.call("importMessages", args{"messages": []args{
		{"content": "late evening", "timestamp": "2023-09-03T03:30:00Z"}, // the clocks skip the next midnight
		{"content": "next morning", "timestamp": "2023-09-03T12:00:00Z"},
	}})
	s.call("saveDocument", args{"path": "a%5D]&b#c", "content": "odd path"})
	s.call("saveDocument", args{"path": "notes/orchard", "title": "The orchard plan", "content": "Six trees."})
	for path, want := range map[string][]string{
		"/timeline?day=2023-09-02":                     {"late evening", "!next morning", "Sun 3 Sep: 1 message"},
		"/timeline?day=2023-09-03&page=99":             {"!late evening", "next morning"},
		"/timeline?day=soon":                           {"That did not work", "The day"},
		"/search?q=late&from=2024-01-01&to=2023-01-01": {"swap them"},
		"/search?q=late&page=-4&kind=task":             {"No matches"},
		"/search?q=evenings":                           {"late <mark>evening</mark>"},
		"/search?q=orchard": {">The <mark>orchard</mark> plan</a>",
			"<bdi>notes/<mark>orchard</mark></bdi>"},
		"/library": {"id=" + url.QueryEscape("a%255D%5D&b#c")},
		"/compare?id=a%25255D%255D%26b%23c&from=9": {"The two are the same"},
		"/message?id=none":                         {"Not found"},
		"/bridge/media?day=..&name=mycelium.db":    {"Not found"},
		"/static/..%2Fportal.go":                   {"404"},
		"/nowhere":                                 {"Not found"},
	} {
		_, text := s.send("GET", path, "")
		expect(t, text, want...)
	}
}

// upload sends a file, less its last cut bytes, with fields given as names and values.
func (s *site) upload(name, content string, cut int, fields ...string) string {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for field := range slices.Chunk(fields, 2) {
		_ = form.WriteField(field[0], field[1])
	}
	file, _ := form.CreateFormFile("file", name)
	_, _ = file.Write([]byte(content))
	_ = form.Close()
	_, text := s.send("POST", "/import", body.String()[:body.Len()-cut], "Content-Type", form.FormDataContentType())
	return text
}

func (s *site) importReport() string {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if text := s.page("/import"); !strings.Contains(text, "data-poll") || time.Now().After(deadline) {
			return text
		}
	}
}

func TestImportKeepsNoCopy(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	s := start(home, "serve")
	whole := export("Medlars ripen late.")
	expect(t, s.upload("conversations.json", whole, 90), "broke off")
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"../../conversations.json", whole, []string{"Import finished", `"name">conversations.json<`}},
		{"cut.json", whole[:len(whole)-1], []string{"Import incomplete", "Not read in full"}},
		{"Orchard.md", "# Orchard\n\nSix trees.", []string{"Import finished", "Documents"}},
		{"picture.bin", "\x00\x01\x02", []string{"Nothing was imported", "picture.bin"}},
	} {
		expect(t, s.upload(c.name, c.content, 0), "!error")
		expect(t, s.importReport(), append(c.want, "!uploads/")...)
	}
	expect(t, s.page("/search?q=medlar"), "<mark>Medlars</mark>")
	expect(t, s.call("listDocuments", nil), "[document:notes/uploads/Orchard.md]")
}

func TestOnlyItsOwnPagesAreServed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.call("captureMessage", args{"id": "m", "content": "the spare key"})
	for _, headers := range [][]string{
		{"Origin", "https://site.example"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Host", "rebound.example"},
		{"X-Forwarded-For", "192.0.2.1"},
	} {
		for _, route := range slices.Concat(menu, []string{"/message?id=m", "/bridge/media", "/static/portal.js",
			"POST /do/forget", "POST /import", "POST /draft"}) {
			method := "GET"
			if path, ok := strings.CutPrefix(route, "POST "); ok {
				method, route = "POST", path
			}
			if response, _ := s.send(method, route, `{"type":"message","id":"m"}`,
				headers...); response.StatusCode != http.StatusForbidden {
				t.Errorf("%s %s with %v: status %d", method, route, headers, response.StatusCode)
			}
		}
	}
	s.send("GET", "/do/forget?type=message&id=m", `{"type":"message","id":"m"}`)
	response, text := s.send("GET", "/message?id=m", "", "Origin", s.url, "Sec-Fetch-Site", "same-origin")
	expect(t, text, "the spare key")
	expect(t, toJSON(response.Header), "default-src 'none'", "frame-ancestors 'none'", "!unsafe", "no-store", "nosniff",
		"!Access-Control", "!Set-Cookie")
	s.daemon.Stop()
	s = start(s.Home, "serve")
	expect(t, s.page("/access"), "<td>captureMessage", "!view message")
	expect(t, s.page("/access?client=Portal"), "!captureMessage", "<td>view message")
}

func TestTokenIsAskedForAsAPassword(t *testing.T) {
	t.Parallel()
	const token = "a-long-and-private:token"
	s := newSite(t, "MYCELIUM_REST_TOKEN="+token)
	for password, want := range map[string]int{token: http.StatusOK, "": http.StatusUnauthorized,
		token + "x": http.StatusUnauthorized} {
		response, _ := s.send("GET", "/facts", "", "Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+password)))
		if challenge := response.Header.Get("WWW-Authenticate"); response.StatusCode != want || want != http.StatusOK &&
			!strings.HasPrefix(challenge, "Basic ") {
			t.Errorf("password %q: status %d, challenge %q", password, response.StatusCode, challenge)
		}
	}
}

func TestNoPortal(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	daemon := home.Start("serve", "--no-portal")
	s := &site{home, daemon, daemon.URL("REST API")}
	if response, _ := s.send("GET", "/search", ""); response.StatusCode != http.StatusNotFound {
		t.Errorf("status %d", response.StatusCode)
	}
	expect(t, daemon.Log(), "!Portal:")
	expect(t, s.call("listTasks", nil), "task")
}

func TestStdioInitMakesTheVaultThatThePortalShows(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t, "USER_MASTER_KEY=", "MYCELIUM_KEY_SOURCE=file")
	if result := home.Run("", "stdio"); result.Status != 1 {
		t.Errorf("without --init: %+v", result)
	}
	for _, word := range []string{"first", "second"} {
		client := harness.Connect(t, &mcp.CommandTransport{Command: home.Command("stdio", "--init")})
		client.Call("captureMessage", args{"content": word + " visit"})
	}
	expect(t, start(home, "serve").page("/timeline"), "first visit", "second visit")
}

func TestAConversationShowsFrontMatter(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for id, content := range map[string]string{"toml": "+++\nnote = 'an aside'\n+++\nshown",
		"marked": "\ufeff---\nnote: an aside\n---\nshown"} {
		s.call("captureMessage", args{"id": id, "content": content, "role": "assistant", "conversationId": id})
		expect(t, s.page("/message?id="+id), "an aside")
	}
}
