package portal_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"mycelium/test/harness"
)

var shots = flag.String("shots", "", "a folder to save a screenshot of every page in")

// tab is a browser that fails the test on any console error.
type tab struct {
	*harness.Tab
	t *testing.T

	mu     sync.Mutex
	errors []string
}

func newTab(t *testing.T) *tab {
	b := &tab{Tab: harness.Browser(t), t: t}
	messages := chromedp.Console(b.Context)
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

func (b *tab) told(text string) { b.t.Helper(); b.Sees("[data-toast]", text) }

func (b *tab) confirm() { b.t.Helper(); b.Click("dialog[open] [data-yes]") }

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
	b.Do(l.name, chromedp.EmulateViewport(l.width, l.height))
	b.Prefer(l.scheme)
}

// seriousFindings runs axe-core on the page, with only the rules named if any are.
func (b *tab) seriousFindings(rules ...string) []string {
	b.t.Helper()
	if !harness.Eval[bool](b.Tab, `"axe" in window`) {
		source, err := os.ReadFile(harness.Root(b.t, "node_modules/axe-core/axe.min.js"))
		if err != nil {
			b.t.Fatal(err)
		}
		harness.Eval[bool](b.Tab, string(source)+";true")
	}
	// Preloading would fetch style sheets in a way that the policy forbids.
	options := args{"preload": false, "resultTypes": []string{"violations"}}
	if rules != nil {
		options["runOnly"] = rules
	}
	return harness.Eval[[]string](b.Tab, `axe.run(`+toJSON(options)+
		`).then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact))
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
			picture, err := chromedp.Run(b.Context, chromedp.FullScreenshot(100))
			if err == nil {
				err = os.WriteFile(filepath.Join(*shots,
					l.name+"-"+regexp.MustCompile(`\W+`).ReplaceAllString(name, "-")+".png"), picture, 0o600)
			}
			if err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

func (b *tab) checkFits(name string) {
	b.t.Helper()
	if excess := harness.Eval[int](b.Tab,
		"document.documentElement.scrollWidth - document.documentElement.clientWidth"); excess > 0 {
		b.t.Errorf("%s is %d pixels too wide", name, excess)
	}
}
