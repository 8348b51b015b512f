package portal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestExternalEveryPageIsAccessible(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	empty, full := newSite(t), newDemo(t)
	for _, path := range demoPages {
		b.open(full.url + path)
		b.inspect("full" + path)
	}
	for _, path := range menu {
		b.open(empty.url + path)
		b.inspect("empty" + path)
	}
	eval[bool](b, `!document.querySelector("main").append(document.createElement("button"))`)
	if len(b.seriousFindings()) == 0 {
		t.Error("axe-core missed a button without a name")
	}
}

func TestExternalMainActions(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	b.wear(desktop)
	s := newDemo(t)
	for _, drive := range []func(*testing.T, *tab, *site){
		driveImport, driveHome, driveSearch, driveTimeline, driveLibrary, driveFacts, driveTasks, driveMindscape, driveHealth, driveBridge, driveAccess,
	} {
		drive(t, b, s)
	}
}

func driveImport(t *testing.T, b *tab, s *site) {
	file := filepath.Join(t.TempDir(), "conversations.json")
	if err := os.WriteFile(file, []byte(export("The quince jelly has set.")), 0o600); err != nil {
		t.Fatal(err)
	}
	b.open(s.url + "/import")
	b.do("choosing a file", chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	b.sees(".report", "Import finished")
	b.sees(".report .line", "conversations.json")
	b.inspect("report")

	eval[bool](b, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Uint8Array([0, 1, 2, 0, 255])], "holiday.bin"));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`)
	b.sees(".report", "Nothing was imported")
}

func driveHome(_ *testing.T, b *tab, s *site) {
	b.open(s.url + "/")
	b.click(`.briefing a[href*="coffee"]`)
	b.sees("textarea", "never after noon")
}

func driveSearch(t *testing.T, b *tab, s *site) {
	b.open(s.url + "/tasks")
	b.press("/")
	b.until(`document.activeElement.name == "q"`)
	b.press("quinces")
	b.sees("mark", "quince")
	b.click(`[name=kind][value=fact]`)
	b.sees("main", "No matches")
	b.click(`[name=kind][value=message]`)
	b.sees("mark", "quince")
	found := func() string { return s.call("searchMindscape", args{"query": "quince", "scope": "messages"}) }

	b.click(`.item [name=pinned]`)
	b.told("Pinned.")
	b.until(`document.activeElement.ariaPressed == "true"`)
	b.click(`.item .name`)
	b.sees("#here", "The quince jelly has set.")
	b.click(`#here [name=sensitive]`)
	b.told("Marked sensitive.")
	expect(t, found(), "pinned, sensitive")

	b.click("#here .danger")
	b.sees("dialog[open]", "Forget this message for good?")
	b.inspect("dialog")
	b.press(kb.Escape)
	b.until(`!document.querySelector("dialog[open]")`)
	expect(t, found(), "jelly")
	b.click("#here .danger")
	b.confirm()
	b.told("Forgotten.")
	expect(t, found(), "No matches")
}

func driveTimeline(t *testing.T, b *tab, s *site) {
	s.call("captureMessage", args{"content": "A leap day.", "timestamp": "2020-02-29 12:00"})
	b.open(s.url + "/timeline?day=2020-02-21")
	b.sees("#day", "No messages on this day.")
	b.write("[data-calendar] [aria-current]", kb.ArrowDown+kb.ArrowRight)
	expect(t, eval[string](b, "document.activeElement.title"), "29 Feb: 1 message")
	b.press(kb.Enter)
	b.sees("#day .item", "A leap day.")
}

func driveLibrary(t *testing.T, b *tab, s *site) {
	b.open(s.url + "/library")
	b.click(`a[href="/edit"]`)
	b.until(`location.pathname == "/edit"`)
	b.write("[name=path]", "notes/pears")
	b.write("textarea", "Pick them hard.")
	b.click("main .primary")
	b.told("Saved.")
	b.click(`.shelf a[href*="pears"]`)
	b.click(`.side .primary`)
	b.until(`location.pathname == "/edit"`)
	b.write("textarea", kb.End+kb.Enter+"Ripen them indoors.")
	b.click("main .primary")
	b.sees("article", "Ripen them indoors.")
	b.click(".revisions a")
	b.sees("ins", "Ripen them indoors.")

	b.open(s.url + "/document?id=notes/pears")
	b.click("[value=public]")
	b.confirm()
	b.sees(".command", "/p/pears")
	expect(t, s.call("getDocumentShareStatus", args{"path": "notes/pears"}), "Visibility: public")
	b.click("[value=private]")
	b.told("Withdrawn.")
	expect(t, s.call("getDocumentShareStatus", args{"path": "notes/pears"}), "Visibility: private")
}

func driveFacts(t *testing.T, b *tab, s *site) {
	b.open(s.url + "/facts")
	b.click(`.item a[href*="coffee"]`)
	b.until(`location.pathname == "/fact"`)
	b.write("textarea", kb.End+", except on Sundays")
	b.click("main .primary")
	b.sees(".history li:nth-child(2)", "never after noon")
	expect(t, s.call("getContext", nil), "never after noon, except on Sundays")

	b.open(s.url + "/mindfile?id=model.md")
	s.call("updateInternalModel", args{"section": "notes", "content": "Written meanwhile."})
	b.write("textarea", "Corrected by hand. ")
	b.click("main .primary")
	b.told("Saved.")
	expect(t, s.call("readMindFile", args{"filename": "model.md"}), "Corrected by hand.", "Written meanwhile.")
}

func driveTasks(t *testing.T, b *tab, s *site) {
	b.open(s.url + "/tasks")
	b.write("input[name=content]", "Oil the gate"+kb.Enter)
	b.told("Added.")
	b.click(`[aria-label="Complete: Oil the gate"]`)
	b.told("Done.")
	expect(t, s.call("listTasks", args{"status": "completed"}), "Oil the gate")
	b.click(`[aria-label="Complete: Turn the compost"]`)
	b.told("moved to its next date")
	expect(t, s.call("listTasks", nil), "last completed")
}

func driveMindscape(t *testing.T, b *tab, s *site) {
	const view = `document.querySelector("[data-map]").getAttribute("viewBox")`
	b.open(s.url + "/mindscape")
	whole := eval[string](b, view)
	// Only lately discussed territories have links, so choose one where a link starts.
	start := strings.Fields(eval[string](b, `document.querySelector(".thread").getAttribute("d").slice(1)`))[0]
	b.click(eval[string](b, `{
		const off = c => Math.abs(c.cx.baseVal.value - `+start+`);
		const [circle] = [...document.querySelectorAll("[data-map] a circle")].sort((a, b) => off(a) - off(b));
		"[data-map] [data-territory='" + circle.parentNode.dataset.territory + "'] circle"
	}`))
	b.until(`document.querySelector("#messages .item") && document.querySelector(".thread.chosen")`)
	b.click(`[aria-label="Zoom in"]`)
	zoomed := eval[string](b, view)
	b.write("[data-map]", kb.ArrowLeft)
	moved := eval[string](b, view)
	if width := func(box string) string { return strings.Fields(box)[2] }; width(zoomed) == width(whole) || moved == zoomed || width(moved) != width(zoomed) {
		t.Errorf("the view went from %s to %s and %s", whole, zoomed, moved)
	}
	name := eval[string](b, `document.querySelector(".places bdi").textContent`)
	b.click(".places a")
	b.sees(".legend h2", name[1:])
	if now := eval[string](b, view); now != moved {
		t.Errorf("choosing a territory moved the view from %s to %s", moved, now)
	}
}

func driveHealth(_ *testing.T, b *tab, s *site) {
	b.open(s.url + "/health")
	b.click(`a[href*="days=90"]`)
	b.until(`[...document.querySelectorAll(".chart svg")].filter(c => c.viewBox.baseVal.width == 90 && c.querySelectorAll("rect").length > 75).length == 4`)
}

func driveBridge(t *testing.T, b *tab, s *site) {
	b.open(s.url + "/bridge")
	b.until(`document.querySelector(".gallery img").naturalWidth == 480`)
	b.write(".question + .question textarea", "Half written")
	b.write(".question textarea", "Yes, at the steps.")
	b.click(".question .primary")
	b.told("Answer sent.")
	if left := eval[[]string](b, `[...document.querySelectorAll("textarea")].map(a => a.value)`); len(left) != 1 || left[0] != "Half written" {
		t.Errorf("the drafts left are %q", left)
	}
	b.click(".question .primary")
	b.sees("main", "No questions are waiting.")
}

func driveAccess(_ *testing.T, b *tab, s *site) {
	b.open(s.url + "/access")
	b.sees(".log", "Claude Desktop")
	b.click(`[aria-label="Revoke Sunday digest"]`)
	b.confirm()
	b.told("Revoked.")
	b.until(`document.querySelectorAll(".grant").length == 1`)
}
