package harness

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// tabPatience is how long a step may take on a busy machine.
const tabPatience = time.Minute

// Tab drives a browser as a person would, and fails the test if a step fails.
// It finds elements by script, since chromedp's node ids go stale when a click
// leads to another page.
type Tab struct {
	Context context.Context // for package chromedp
	t       testing.TB
}

func newTab(ctx context.Context, t testing.TB) *Tab {
	t.Helper()
	// A page that is being left looks complete until the next one arrives.
	const markLeaving = `navigation.addEventListener("navigate", (e) => { window.leaving ||= !e.destination.sameDocument })`
	if _, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: markLeaving}); err != nil {
		t.Fatal(err)
	}
	return &Tab{ctx, t}
}

// Do runs steps of chromedp's own. what names them in a failure.
func (b *Tab) Do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Context, tabPatience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

// Open loads a page.
func (b *Tab) Open(url string) { b.t.Helper(); b.Do(url, chromedp.Navigate(url)) }

// Prefer sets the colour scheme, "light" or "dark", and stills all motion.
func (b *Tab) Prefer(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}
	if _, err := chromedp.Call(b.Context, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

// Click waits until the first element that matches lies uncovered, and clicks its middle.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	at := await[[2]float64](b, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center", inline: "center"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		const top = document.elementFromPoint(x, y);
		return (e.contains(top) || (e.closest("a, label") ?? e).contains(top)) && [x, y];
	})(document.querySelector(%q))`, selector))
	b.Do(selector, chromedp.MouseClickXY(at[0], at[1]))
}

// Write waits until the first element that matches takes the focus, and types.
func (b *Tab) Write(selector, keys string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("((e) => (e.focus(), e == document.activeElement))(document.querySelector(%q))", selector))
	b.Press(keys)
}

// Press types keys wherever the focus is.
func (b *Tab) Press(keys string) { b.t.Helper(); b.Do(keys, chromedp.KeyEvent(keys)) }

// Sees waits for an element to hold some text.
func (b *Tab) Sees(selector, text string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text))
}

// Until waits for a condition to hold, across changes of page.
func (b *Tab) Until(condition string) { b.t.Helper(); await[bool](b, "!!("+condition+")") }

// await returns an expression's first truthy value on a page that has loaded.
func await[T any](b *Tab, expression string) T {
	b.t.Helper()
	script := `[document.readyState == "complete" && !window.leaving && (` + expression + `)].filter(Boolean)`
	var err error
	for deadline := time.Now().Add(tabPatience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		var found []T
		if found, err = chromedp.Run(b.Context, chromedp.Evaluate[[]T](script)); len(found) > 0 {
			return found[0]
		}
	}
	b.t.Fatalf("never true (%v): %s\n%.1500s", err, expression,
		Eval[string](b, "location.href + document.body.innerText"))
	panic("unreachable")
}

// Eval returns the value of a script, or of the promise that it ends in.
func Eval[T any](b *Tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%.200s: %v", script, err)
	}
	return value
}
