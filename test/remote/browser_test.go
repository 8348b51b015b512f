package remote_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"mycelium/test/harness"
)

func TestExternalSignInAndConsent(t *testing.T) {
	tab := harness.Browser(t)
	s := serve(newHome(t))
	const name = `<script>document.title="ran"</script><img src=x>`
	// The client's callback redirects again, to a third origin, as claude.ai's does.
	last := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<p id="arrived">Arrived</p><iframe src="%s"></iframe>`,
			html.EscapeString(r.FormValue("frame")))
	}))
	defer last.Close()
	first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) > 0 || r.Referer() != "" {
			t.Errorf("the client was sent %v from %q", r.Cookies(), r.Referer())
		}
		if r.FormValue("code") != "" { // a client takes a moment, in which the consent page still shows
			time.Sleep(600 * time.Millisecond)
		}
		http.Redirect(w, r, last.URL+"/done?"+r.URL.RawQuery, http.StatusFound)
	}))
	defer first.Close()
	client := s.register(name, first.URL+"/authorize/callback")

	arrival := func() *url.URL {
		t.Helper()
		tab.Sees("#arrived", "Arrived")
		address, err := url.Parse(harness.Eval[string](tab, "location.href"))
		must(t, err)
		return address
	}
	tab.Do("a phone's size", chromedp.EmulateViewport(360, 740))
	tab.Open(client.signInURL())
	inspect(t, tab, "sign-in", name)
	tab.Write("#password", "wrong\r")
	tab.Sees(".alert", "")
	inspect(t, tab, "wrong-password", "The email or password is wrong")
	tab.Write("#password", owner.Password+"\r")
	tab.Sees("#destination", "")
	inspect(t, tab, "consent", name, strings.TrimPrefix(first.URL, "http://"), "Read and write")
	tab.Click(`[value="read"]`)
	harness.Eval[bool](tab,
		`[0, 300].map(delay => setTimeout(() => document.querySelector("[value=allow]").click(), delay)) && true`)
	token := client.redeem(t, arrival())
	s.rpc(token.AccessToken, "tools/call", `{"name":"createTask"}`).is(200, "has the scope read")

	// On loopback the sign-in ended with that answer.
	tab.Open(client.signInURL())
	tab.Write("#password", owner.Password+"\r")
	tab.Click(`[value="deny"]`)
	if answer := arrival().Query(); answer.Get("error") != "access_denied" || answer.Has("code") {
		t.Errorf("Deny led to %v", answer)
	}

	// In a frame, the browser shows its own error page.
	tab.Open(last.URL + "/?frame=" + url.QueryEscape(client.signInURL()))
	tree, err := chromedp.Call(tab.Context, page.GetFrameTree, cdp.Empty{})
	must(t, err)
	if frames := tree.FrameTree.ChildFrames; len(frames) != 1 || frames[0].Frame.UnreachableURL == "" {
		t.Errorf("the consent page loaded in a frame: %+v", frames)
	}

	tab.Open(s.url + "/authorize?client_id=unknown")
	inspect(t, tab, "problem", "Nothing was connected")
	tab.Open(s.url)
	inspect(t, tab, "home", s.url+"/mcp")
}

// inspect checks that a page shows the texts, runs nothing, fits a phone, and is
// styled and accessible in both colour schemes. With -artifacts it keeps screenshots.
func inspect(t *testing.T, tab *harness.Tab, name string, texts ...string) {
	t.Helper()
	mustHold(t, harness.Eval[string](tab, "document.body.innerText"), texts...)
	axe, err := os.ReadFile(harness.Root(t, "node_modules/axe-core/axe.min.js"))
	must(t, err)
	harness.Eval[bool](tab, string(axe)+";true")
	for _, scheme := range []string{"light", "dark"} {
		tab.Prefer(scheme)
		if faults := harness.Eval[[]string](tab, `axe.run().then(({violations}) => [
			...violations.map((violation) => violation.id),
			document.querySelector("body script, img") && "markup from a client",
			document.documentElement.scrollWidth > innerWidth && "too wide",
			getComputedStyle(document.body).display !== "flex" && "unstyled",
		].filter(Boolean))`); len(faults) > 0 {
			t.Errorf("%s, %s: %q", name, scheme, faults)
		}
		image, err := chromedp.Run(tab.Context, chromedp.FullScreenshot(100))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+"-"+scheme+".png"), image, 0o600))
	}
}
