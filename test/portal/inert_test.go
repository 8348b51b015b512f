package portal_test

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// markup would close whatever holds it, and then run, if it were ever trusted.
const markup = `"'></textarea></title></select><img src=x onerror="ran=1" data-planted><script>ran=1</script>`

// newMarkedSite stores markup in every field that a page shows, and returns every
// page that shows one.
func newMarkedSite(t *testing.T) (s *site, pages []string) {
	home := harness.NewHome(t)
	name := strings.ReplaceAll(markup, "/", "")
	text := markup + "\n\n[a](javascript:ran=1) ![b](http://127.0.0.1:1/b.png)\n\n# main\n\n" +
		strings.Repeat("wide", 80) +
		strings.ReplaceAll("\n\n```M\nM\n```\n\n```html\nM\n```\n\n$$\nM\n$$\n\n> [!note] M\n\n[[M]] [[a|M]] "+
			"==M==\n\n[r]: M", "M", markup) +
		"\n\n$\\href{javascript:ran=1}{a}$ $\\text{<img src=y data-planted>}$"
	home.Must("token", "create", name[:80])
	s = start(home, "serve")
	var messages []args
	for i := range 60 {
		messages = append(messages, args{
			"id": fmt.Sprint(markup, i), "content": fmt.Sprint("topic", i%3, " ", text),
			"role":   []string{"user", "assistant"}[i%2],
			"author": markup, "source": markup, "conversationId": markup,
			"timestamp": fmt.Sprintf("2024-03-01 11:%02d", i),
		})
	}
	client := home.Stdio()
	client.Call("importMessages", args{"messages": messages})
	for _, version := range []string{"old ", ""} {
		client.Call("saveDocument", args{
			"path": name + "/" + name, "title": markup, "summary": markup, "content": "---\n" + toJSON(markup) + ": " +
				toJSON(markup) + "\n---\n" + version + text,
		})
		client.Call("remember", args{"category": markup, "key": markup, "value": version + text})
	}
	client.Call("remember", args{
		"kind": "entity", "name": markup, "summary": text, "aliases": []string{"the " + markup},
	})
	client.Call("link", args{"entity": markup, "type": "document", "id": name + "/" + name})
	client.Call("createTask", args{"content": text, "projectPath": name, "deadline": "today"})
	client.Call("writeMindFileWhole", args{"filename": "model.md", "content": text})
	s.upload(name, export(markup), 0)
	s.importReport()
	home.Must("enrich")

	folder := s.bridgeFolder()
	if _, err := folder.Queue.Ask(text, false); err != nil {
		t.Fatal(err)
	}
	for file, mediaType := range map[string]string{name + ".html": "text/html", "a.svg": "image/svg+xml",
		"b.png": "image/png"} {
		content := `<svg xmlns="http://www.w3.org/2000/svg"><script>ran=1</script></svg>`
		if _, err := folder.Media.Save(t.Context(), file, mediaType,
			base64.StdEncoding.AppendEncode(nil, []byte(content))); err != nil {
			t.Fatal(err)
		}
	}
	token := regexp.MustCompile(`/client\?id=\w+`).FindString(s.page("/access"))
	id, document := url.QueryEscape(markup), url.QueryEscape(name+"/"+name)
	return s, []string{
		"/", "/search?q=" + id + "&author=" + id, "/search?q=script", "/timeline", "/message?id=" + id + "1",
		"/library", "/document?id=" + document,
		"/edit?id=" + document, "/compare?id=" + document, "/facts", "/facts?show=people",
		"/fact?id=" + url.QueryEscape(strings.ReplaceAll(markup, "/", "%2F")+"/"+markup),
		"/conversations", "/conversation?id=" + id, "/conversation?exact=1&id=" + id,
		"/message?q=onerror+src&id=" + id + "1",
		"/library?q=wide&tag=" + id, "/library?folder=" + url.QueryEscape(name), "/takeback?now=1&source=" + id,
		"/edit?path=" + id,
		"/revisions?id=" + document, "/document?revision=1&id=" + document, "/facts?show=notes",
		"/entity?id=" + id, "/mindfile?id=model.md", "/tasks", "/mindscape?territory=1", "/bridge", "/import",
		"/access", token,
	}
}

func TestMarkupIsEscaped(t *testing.T) {
	t.Parallel()
	s, pages := newMarkedSite(t)
	for _, path := range pages {
		t.Run(path[:min(len(path), 16)], func(t *testing.T) {
			expect(t, s.page(path), "&lt;img src=x", "!<img src=x", "!<script>", `!href="javascript:`, `!src="http`)
		})
	}
	links := regexp.MustCompile(`href="(/bridge/media[^"]*)"`).FindAllStringSubmatch(s.page("/bridge"), -1)
	if len(links) != 3 {
		t.Fatalf("%d media files are listed", len(links))
	}
	for _, link := range links {
		response, text := s.send("GET", html.UnescapeString(link[1]), "")
		expect(t, toJSON(response.Header)+text, "application/octet-stream", "attachment", "sandbox", "nosniff", "<svg")
	}
}

func TestExternalMarkupStaysInert(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	b.wear(phone)
	s, pages := newMarkedSite(t)
	const live = `"ran" in window || document.querySelectorAll("[data-planted], body script, [href^=javascript]").length > 0`
	for _, path := range pages {
		b.Open(s.url + path)
		if harness.Eval[bool](b.Tab, live) {
			t.Errorf("markup is live on %s", path)
		}
		b.checkFits(path)
	}
	// The script, too, puts stored text on the page.
	b.Open(s.url + "/conversation?id=" + url.QueryEscape(markup))
	b.Until(`document.querySelector(".assistant [data-code=html]").scrollIntoView(),
		document.querySelector("math") && document.querySelector(".hljs-tag")`)
	if harness.Eval[bool](b.Tab, live) {
		t.Error("markup is live in code or a formula")
	}
	b.Open(s.url + "/access")
	b.Click(".grant .danger")
	b.Sees("dialog[open]", "<img src=x")
	inDialog := harness.Eval[bool](b.Tab, live)
	b.Open(s.url + "/search")
	b.Write("[type=search]", "onerror")
	b.Sees("mark", "onerror")
	if inDialog || harness.Eval[bool](b.Tab, live) {
		t.Error("markup is live in the dialog or the results")
	}
}

func TestExternalOtherOriginsGetNothing(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	s := newDemo(t)
	picture := html.UnescapeString(
		regexp.MustCompile(`src="(/bridge/media[^"]*)"`).FindStringSubmatch(s.page("/bridge"))[1])
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<!doctype html><body>"))
	}))
	defer other.Close()
	attempt, err := os.ReadFile("testdata/attempt.js")
	if err != nil {
		t.Fatal(err)
	}
	try := func(from string) []string {
		b.Open(from)
		return harness.Eval[[]string](b.Tab,
			fmt.Sprintf("(%s)(%q, %q)", strings.TrimSuffix(strings.TrimSpace(string(attempt)), ";"), s.url, picture))
	}
	for _, from := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		if worked := try(from); len(worked) > 0 {
			t.Errorf("from %s, these worked: %v", from, worked)
		}
		expect(t, s.call("listTasks", nil), "!planted")
	}
	// The same attempts succeed from the portal's own origin, so they are sound.
	expect(t, strings.Join(try(s.url+"/tasks"), " "), "page", "api", "picture", "style")
	expect(t, s.call("listTasks", nil), "planted by fetch", "planted through the API")
	b.Open("about:blank")
	b.takeErrors() // the refusals
}
