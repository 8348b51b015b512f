package portal_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"mycelium/test/harness"
)

var shots = flag.String("shots", "", "a folder to save a screenshot of every page in")

// tab is a browser that fails the test on any console error.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

func newTab(t *testing.T) *tab {
	b := &tab{t: t, ctx: harness.Browser(t)}
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Type == chromedp.ConsoleError) {
				b.mu.Lock()
				b.errors = append(b.errors, m.String())
				b.mu.Unlock()
			}
		}
	}()
	t.Cleanup(func() {
		for _, text := range b.takeErrors() {
			t.Error("console:", text)
		}
	})
	return b
}

func (b *tab) takeErrors() (taken []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken, b.errors = b.errors, nil
	return taken
}

func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 30*time.Second)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b *tab) open(url string) { b.t.Helper(); b.do(url, chromedp.Navigate(url)) }

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(selector, chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) write(selector, keys string) {
	b.t.Helper()
	b.do(selector, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b *tab) press(keys string) { b.t.Helper(); b.do(keys, chromedp.KeyEvent(keys)) }

func eval[T any](b *tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%.200s: %v", script, err)
	}
	return value
}

// until waits for a condition to hold, across changes of page.
func (b *tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && !!(`+condition+")")); holds {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%.1500s", condition, eval[string](b, "location.href + document.body.innerText"))
}

// sees waits for an element to hold some text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))", toJSON(selector), toJSON(text)))
}

func (b *tab) told(text string) { b.t.Helper(); b.sees("[data-toast]", text) }

func (b *tab) confirm() { b.t.Helper(); b.click("dialog[open] [data-yes]") }

type look struct {
	name, scheme  string
	width, height int64
}

var (
	desktop = look{"desktop", "light", 1280, 800}
	phone   = look{"phone", "dark", 375, 740}
)

func (b *tab) wear(l look) {
	b.t.Helper()
	b.do(l.name, chromedp.EmulateViewport(l.width, l.height))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

// seriousFindings runs axe-core on the page, with only the rules named if any are.
func (b *tab) seriousFindings(rules ...string) []string {
	b.t.Helper()
	if !eval[bool](b, `"axe" in window`) {
		source, err := os.ReadFile(harness.Root(b.t, "node_modules/axe-core/axe.min.js"))
		if err != nil {
			b.t.Fatal(err)
		}
		eval[bool](b, string(source)+";true")
	}
	// Preloading would fetch style sheets in a way that the policy forbids.
	options := args{"preload": false, "resultTypes": []string{"violations"}}
	if rules != nil {
		options["runOnly"] = rules
	}
	return eval[[]string](b, `axe.run(`+toJSON(options)+`).then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary))`)
}

// inspect checks the open page in light on a desktop, and in dark on a phone.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, l := range []look{phone, desktop} {
		b.wear(l)
		var rules []string
		if l == phone { // the markup is the same, so only these can differ
			rules = []string{"color-contrast", "link-in-text-block", "scrollable-region-focusable"}
		}
		for _, finding := range b.seriousFindings(rules...) {
			b.t.Errorf("%s, %s: %s", name, l.name, finding)
		}
		b.checkFits(name)
		if *shots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			if err == nil {
				err = os.WriteFile(filepath.Join(*shots, l.name+"-"+regexp.MustCompile(`\W+`).ReplaceAllString(name, "-")+".png"), picture, 0o600)
			}
			if err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

func (b *tab) checkFits(name string) {
	b.t.Helper()
	if excess := eval[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); excess > 0 {
		b.t.Errorf("%s is %d pixels too wide", name, excess)
	}
}
