package portal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"mycelium/test/harness"
)

func TestExternalEveryPageIsAccessible(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	empty, full := newSite(t), newDemo(t)
	for _, path := range demoPages {
		b.Open(full.url + path)
		b.inspect("full" + path)
	}
	for _, path := range menu {
		b.Open(empty.url + path)
		b.inspect("empty" + path)
	}
	harness.Eval[bool](b.Tab, `!document.querySelector("main").append(document.createElement("button"))`)
	if len(b.seriousFindings()) == 0 {
		t.Error("axe-core missed a button without a name")
	}
}

// The jobs that both browsers do are in jobs_test.go.
func TestExternalOtherActions(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	b.wear(desktop)
	s := newDemo(t)
	for _, drive := range []func(*testing.T, *tab, *site){
		driveImport, driveHome, driveTimeline, driveMindscape, driveMindscapeOnAPhone,
		driveHealth, driveBridge, driveAccess,
	} {
		drive(t, b, s)
	}
}

func driveImport(t *testing.T, b *tab, s *site) {
	file := filepath.Join(t.TempDir(), "conversations.json")
	if err := os.WriteFile(file, []byte(export("The quince jelly has set.")), 0o600); err != nil {
		t.Fatal(err)
	}
	b.Open(s.url + "/import")
	b.Do("choosing a file", chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	b.Sees(".report", "Import finished")
	b.Sees(".report .line", "conversations.json")
	b.inspect("report")

	harness.Eval[bool](b.Tab, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Uint8Array([0, 1, 2, 0, 255])], "holiday.bin"));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`)
	b.Sees(".report", "Nothing was imported")
}

func driveHome(_ *testing.T, b *tab, s *site) {
	b.Open(s.url + "/")
	b.Click(`.briefing a[href*="coffee"]`)
	b.Sees("textarea", "never after noon")
	b.Write("textarea", kb.End+", except on Sundays")
	b.Click("main .primary")
	b.Sees(".history li:nth-child(2)", "never after noon")
	b.Press("/")
	b.Until(`document.activeElement.name == "q"`)
}

func driveTimeline(t *testing.T, b *tab, s *site) {
	s.call("captureMessage", args{"content": "A leap day.", "timestamp": "2020-02-29 12:00"})
	b.Open(s.url + "/timeline?day=2020-02-21")
	b.Sees("#day", "No messages on this day.")
	b.Write("[data-calendar] [aria-current]", kb.ArrowDown+kb.ArrowRight)
	expect(t, harness.Eval[string](b.Tab, "document.activeElement.title"), "29 Feb: 1 message")
	b.Press(kb.Enter)
	b.Sees("#day .item", "A leap day.")
}

func driveMindscape(t *testing.T, b *tab, s *site) {
	const view = `document.querySelector("[data-map]").getAttribute("viewBox")`
	b.Open(s.url + "/mindscape")
	whole := harness.Eval[string](b.Tab, view)
	// Only lately discussed territories have links, so choose one where a link starts.
	start := strings.Fields(harness.Eval[string](b.Tab,
		`document.querySelector(".thread").getAttribute("d").slice(1)`))[0]
	b.Click(harness.Eval[string](b.Tab, `{
		const off = c => Math.abs(c.cx.baseVal.value - `+start+`);
		const [circle] = [...document.querySelectorAll("[data-map] a circle")].sort((a, b) => off(a) - off(b));
		"[data-map] [data-territory='" + circle.parentNode.dataset.territory + "'] circle"
	}`))
	b.Until(`document.querySelector("#messages .item") && document.querySelector(".thread.chosen")`)
	b.Click(`[aria-label="Zoom in"]`)
	zoomed := harness.Eval[string](b.Tab, view)
	b.Write("[data-map]", kb.ArrowLeft)
	moved := harness.Eval[string](b.Tab, view)
	if width := func(box string) string { return strings.Fields(box)[2] }; width(zoomed) == width(whole) ||
		moved == zoomed || width(moved) != width(zoomed) {
		t.Errorf("the view went from %s to %s and %s", whole, zoomed, moved)
	}
	name := harness.Eval[string](b.Tab, `document.querySelector("[data-partners] bdi").textContent`)
	b.Click("[data-partners] a")
	b.Sees(".legend h2", name[1:])
	if now := harness.Eval[string](b.Tab, view); now != moved {
		t.Errorf("choosing a territory moved the view from %s to %s", moved, now)
	}
}

func driveHealth(_ *testing.T, b *tab, s *site) {
	b.Open(s.url + "/health")
	b.Click(`a[href*="days=90"]`)
	b.Until(`[...document.querySelectorAll(".chart svg")].filter(c => c.viewBox.baseVal.width == 90 && c.querySelectorAll("rect").length > 75).length == 4`)
}

func driveBridge(t *testing.T, b *tab, s *site) {
	b.Open(s.url + "/bridge")
	b.Until(`document.querySelector(".gallery img").naturalWidth == 480`)
	b.Write(".question + .question textarea", "Half written")
	b.Write(".question textarea", "Yes, at the steps.")
	b.Click(".question .primary")
	b.told("Answer sent.")
	if left := harness.Eval[[]string](b.Tab,
		`[...document.querySelectorAll("textarea")].map(a => a.value)`); len(left) != 1 || left[0] != "Half written" {
		t.Errorf("the drafts left are %q", left)
	}
	b.Click(".question .primary")
	b.Sees("main", "No questions are waiting.")
}

func driveAccess(_ *testing.T, b *tab, s *site) {
	b.Open(s.url + "/access")
	b.Sees(".log", "Claude Desktop")
	b.Click(`[aria-label="Revoke Sunday digest"]`)
	b.confirm()
	b.told("Revoked.")
	b.Until(`document.querySelectorAll(".grant .danger").length == 1`)
}
