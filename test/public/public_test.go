// Package public_test drives published pages, the access log and the research
// tools through the real program.
package public_test

import (
	"io"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

var (
	has        = harness.Has
	lacks      = harness.Lacks
	eventually = harness.Eventually
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// site is a public server, and an assistant in another process on the same vault.
type site struct {
	*harness.Client
	daemon *harness.Daemon
	url    string
}

func newSite(t *testing.T) site {
	t.Helper()
	home := harness.NewHome(t)
	client := home.Stdio()
	daemon := home.Start("--public")
	s := site{client, daemon, daemon.URL("Public pages")}
	s.save("probe", "", "probe")
	eventually(t, "the server's address to be known", func() bool {
		return s.publish(args{"path": "probe"}) == s.url+"/p/probe"
	})
	return s
}

func (s site) save(path, title, content string) string {
	s.T.Helper()
	return s.Call("saveDocument", args{"path": path, "title": title, "content": content})
}

var anyURL = regexp.MustCompile(`https?://\S+`)

// publish returns the URL that the reply gives.
func (s site) publish(a args) string {
	s.T.Helper()
	if a["visibility"] == nil {
		a["visibility"] = "public"
	}
	return anyURL.FindString(s.Call("publishDocument", a))
}

type page struct {
	status int
	header http.Header
	body   string
}

func request(t *testing.T, method, url string, headers ...string) page {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	response.Header.Del("Date")
	return page{response.StatusCode, response.Header, string(body)}
}

func get(t *testing.T, url string) page { t.Helper(); return request(t, http.MethodGet, url) }

func TestPageFollowsItsDocument(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.save("therapy/walks", "Crème brûlée: a Guide!", "Use **six** yolks.")
	url := s.publish(args{"path": "therapy/walks"})
	if url != s.url+"/p/creme-brulee-a-guide" {
		t.Fatalf("the URL is %s", url)
	}
	p := get(t, url)
	has(t, p.body, "<title>Crème brûlée: a Guide!</title>", "<strong>six</strong>")
	lacks(t, p.body, "therapy")
	has(t, p.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	has(t, p.header.Get("Cache-Control")+p.header.Get("Referrer-Policy"), "no-store", "no-referrer")

	has(t, s.save("therapy/walks", "Custard", "Use five yolks."), "still shows revision 1", "stays private")
	s.Call("updateDocument", args{
		"path": "therapy/walks", "entry": "Chill overnight.", "entryType": "note", "confidence": "low",
	})
	has(t, get(t, url).body, "six")
	lacks(t, get(t, url).body, "Custard", "five yolks", "Chill overnight.")
	has(t, s.Call("publishDocument", args{"path": "therapy/walks"}), "Published", "revision 3")
	has(t, get(t, url).body, "<title>Custard</title>", "five yolks", "Chill overnight.")

	s.Call("forget", args{"type": "document", "id": "therapy/walks"})
	s.save("other", "Custard", "Another text.")
	s.publish(args{"path": "other", "slug": "creme-brulee-a-guide"})
	lacks(t, get(t, url).body, "yolks")
	lacks(t, s.daemon.Log(), "creme", "yolks")
}

func TestAPageShowsNoCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.save("setup", "Setup", "Connect to postgres://app:Tr0ub4dor9x@db.example.org/shop first.")
	body := get(t, s.publish(args{"path": "setup"})).body
	has(t, body, "db.example.org", "hidden credential")
	lacks(t, body, "Tr0ub4dor9x")
}

func TestATitleGivesAwayNoCredentialOrComment(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.save("setup", "Setup postgres://app:tr0ub4dor9x@db %% draft for zoe %%", "Text.")
	url := s.publish(args{"path": "setup"})
	body := get(t, url).body
	has(t, body, "Setup")
	lacks(t, url+body, "tr0ub4dor9x", "draft for", "draft-for")
}

func TestAPageIsPublicOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for path, c := range map[string]struct {
		args   args
		public bool
	}{
		"bare":     {args{}, false},
		"expiring": {args{"slug": "expiring", "expires": "tomorrow"}, false},
		"slugged":  {args{"slug": "slugged"}, true},
		"asked":    {args{"visibility": "public"}, true},
	} {
		s.save(path, "", "\n---\nclinic: HIDDEN\n---\nShown %% HIDDEN `%% and `a %% b`\n\n%%\nHIDDEN\n\nto the end")
		c.args["path"] = path
		page := get(t, anyURL.FindString(s.Call("publishDocument", c.args)))
		has(t, page.body, "Shown", "a %% b")
		lacks(t, page.body, "HIDDEN", "to the end")
		if open := get(t, s.url+"/p/"+path).status == http.StatusOK; open != c.public {
			t.Errorf("with %v, the page is public: %v", c.args, open)
		}
	}
}

func TestSlugsAndRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	long := strings.Repeat("a", 70)
	for _, c := range [][3]string{
		{"a", "Plan", "plan"}, {"b", "Plan", "plan-2"}, {"c", "日記", "document"}, {"d", long, long[:64]},
		{"e", long, long[:62] + "-2"}, {"a", "Renamed", "plan"},
	} {
		s.save(c[0], c[1], "text")
		if url := s.publish(args{"path": c[0]}); url != s.url+"/p/"+c[2] || get(t, url).status != http.StatusOK {
			t.Errorf("%q is at %s", c[1], url)
		}
	}
	s.publish(args{"path": "b", "visibility": "private"})
	s.save("new", "", "text")
	s.save("diary", "", "text")
	s.Call("mark", args{"type": "document", "id": "diary", "sensitive": true})
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"path": "new", "slug": "plan-2"}, "belongs to another"},
		{args{"path": "new", "slug": "Not/Valid"}, "a-z, 0-9"},
		{args{"path": "new", "slug": long}, "1 to 64"},
		{args{"path": "a", "slug": "moved"}, "cannot change"},
		{args{"path": "new", "visibility": "public", "expires": "tomorrow"}, "only to a share link"},
		{args{"path": "new", "visibility": "link", "expires": "yesterday"}, "in the past"},
		{args{"path": "new", "visibility": "link", "expires": "soon"}, "not a valid date"},
		{args{"path": "diary"}, "sensitive"},
		{args{"path": "diary", "visibility": "link"}, "sensitive"},
	} {
		if text, failed := s.Try("publishDocument", c.args); !failed || !strings.Contains(text, c.want) {
			t.Errorf("%v gives %s", c.args, text)
		}
	}
	has(t, s.Call("getDocumentShareStatus", args{"path": "new"}), "Visibility: private", "Share links: 0")
}

func TestEveryRefusalIsTheSame404(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Each page is read first, so that it is in the server's cache when it ends.
	live := func(path string, a args) string {
		s.save(path, "", "words of "+path)
		a["path"] = path
		url := s.publish(a)
		has(t, get(t, url).body, "words of "+path)
		return url
	}
	link := live("linked", args{"visibility": "link"})
	_, token, _ := strings.Cut(link, "?t=")
	refused := []string{
		live("withdrawn", args{}), live("withdrawn", args{"visibility": "link"}),
		live("again", args{"visibility": "link"}),
		live("sensitive", args{}), live("cleared", args{"visibility": "link"}), live("forgotten", args{}),
		live("narrowed", args{}),
	}
	s.publish(args{"path": "withdrawn", "visibility": "private"})
	s.publish(args{"path": "again", "visibility": "private"})
	s.publish(args{"path": "again", "visibility": "link"})
	s.publish(args{"path": "narrowed", "visibility": "link"})
	s.Call("mark", args{"type": "document", "id": "sensitive", "sensitive": true})
	s.Call("mark", args{"type": "document", "id": "cleared", "sensitive": true})
	s.Call("mark", args{"type": "document", "id": "cleared", "sensitive": false})
	s.Call("forget", args{"type": "document", "id": "forgotten"})
	s.save("private", "", "text")
	expiring := s.publish(args{
		"path": "linked", "visibility": "link", "expires": time.Now().Add(2 * time.Second).Format(time.RFC3339Nano),
	})
	eventually(t, "the link to expire", func() bool { return get(t, expiring).status != http.StatusOK })
	has(t, s.Call("getDocumentShareStatus", args{"path": "linked"}), "Visibility: link", "Share links: 2", link,
		"never expires", "expired ")

	refused = append(refused, expiring, link+"x", link[:len(link)-1])
	for _, path := range []string{
		"/", "/p/", "/p/private", "/p/linked", "/p/linked?t=" + token, "/s/linked", "/s/linked?t=",
		"/s/again?t=" + token, "/s/probe",
		"/p/probe/", "/p/../p/probe", "//p/probe", "/p/%00", "/p/probe%00", "/api/v1/tools", "/mcp",
	} {
		refused = append(refused, s.url+path)
	}
	missing := get(t, s.url+"/p/missing")
	if missing.status != http.StatusNotFound {
		t.Fatalf("a missing page gives %d", missing.status)
	}
	for _, url := range refused {
		if p := get(t, url); !reflect.DeepEqual(p, missing) {
			t.Errorf("%s differs from a missing page: %d %v", url, p.status, p.header)
		}
	}
	if p := request(t, http.MethodPost, link); !reflect.DeepEqual(p, missing) {
		t.Errorf("a POST gives %d", p.status)
	}
	p := get(t, link)
	has(t, p.body+p.header.Get("X-Robots-Tag"), "words of linked", "noindex")
}

func TestVisitsAreCounted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	status := func() string { return s.Call("getDocumentShareStatus", args{"path": "probe"}) }
	get(t, s.url+"/p/probe")
	eventually(t, "the first visit", func() bool { return strings.Contains(status(), "Visits: 1\n") })
	lacks(t, status(), "not running")
	for range 20 {
		get(t, s.url+"/p/probe")
	}
	request(t, http.MethodHead, s.url+"/p/probe")
	get(t, s.url+"/s/probe?t=wrong")
	if exit := s.daemon.Stop(); exit != 0 {
		t.Errorf("exit %d: %s", exit, s.daemon.Log())
	}
	has(t, status(), "Visits: 21\n", "five minutes: 21\n", "not running", "mycelium serve --public")
}

func TestBehindATunnel(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	s := site{Client: home.Stdio()}
	s.save("plan", "", "text")
	has(t, s.Call("publishDocument", args{"path": "plan", "visibility": "public"}), "not running",
		"only on this machine")

	daemon := home.With("MYCELIUM_PUBLIC=1", "MYCELIUM_PUBLIC_URL=https://pages.example/ada/").Start("serve")
	url := daemon.URL("Public pages")
	reply := s.Call("publishDocument", args{"path": "plan", "visibility": "public"})
	has(t, reply, "https://pages.example/ada/p/plan")
	lacks(t, reply, "not running", "only on this machine")
	for _, c := range []struct {
		path, header, value string
		want                int
	}{
		{"/p/plan", "Host", "pages.example", http.StatusOK},
		{"/ada/p/plan", "Host", "pages.example", http.StatusOK},
		{"/p/plan", "Origin", "https://pages.example", http.StatusOK},
		{"/p/plan", "Host", "other.example", http.StatusForbidden},
		{"/p/plan", "Origin", "https://other.example", http.StatusForbidden},
	} {
		if p := request(t, http.MethodGet, url+c.path, c.header, c.value); p.status != c.want {
			t.Errorf("%v gives %d", c, p.status)
		}
	}

	if err := daemon.Cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	daemon.Stop()
	has(t, s.Call("publishDocument", args{"path": "plan", "visibility": "public"}), "not running")
}

const script = `</title>"><script>document.title="ran"</script><img src=x onerror="document.title='ran'">{{body}}`

func TestScriptStaysText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.save("a", script, script+"\n\n"+"Inline "+script)
	body := get(t, s.publish(args{"path": "a"})).body
	lacks(t, body, "<script", "<img")
	has(t, body, "<h1>&lt;/title&gt;&#34;&gt;&lt;script&gt;", "{{body}}</title>")
}
