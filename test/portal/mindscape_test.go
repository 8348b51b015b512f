package portal_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"mycelium/test/harness"
)

func TestTheOwnerRenamesTopics(t *testing.T) {
	t.Parallel()
	s := newDemo(t)
	for level, scope := range map[string]string{"territory": "territories", "theme": "themes", "realm": "realms"} {
		page, name := "/mindscape?"+level+"=1", "<b>My "+level
		rename := s.form(page, "renameTopic")
		expect(t, rename(args{"name": name}), "!error")
		expect(t, s.page(page), "&lt;b&gt;My "+level, "!<b>My")
		expect(t, s.call("searchMindscape", args{"scope": scope, "query": level}), "**"+name+"** ("+level+" 1)")
		expect(t, rename(args{"name": strings.Repeat("x", 81)}), "shorten it")
		expect(t, rename(args{"name": "x", "id": 9999}), "no longer on the map")
		expect(t, rename(args{"name": ""}), "!error")
		expect(t, s.page(page), "!My "+level)
	}
	expect(t, s.page("/mindscape?territory=none"), "<h2>No topic</h2>")
}

// driveMindscapeOnAPhone reads the labels, goes in and back, and renames a topic.
func driveMindscapeOnAPhone(t *testing.T, b *tab, s *site) {
	b.wear(phone)
	defer b.wear(desktop)
	b.Open(s.url + "/mindscape")
	b.Until(`document.querySelector("[data-map] .crowded")`)
	sizes := harness.Eval[[]float64](b.Tab, `[...document.querySelectorAll("[data-map] a text:not(.crowded)")]
		.map(label => label.getAttribute("font-size") * label.getScreenCTM().a)`)
	for _, pixels := range sizes {
		if pixels < 9.9 {
			t.Errorf("a label is %.1f pixels high", pixels)
		}
	}
	if len(sizes) < 10 {
		t.Errorf("%d circles have labels", len(sizes))
	}

	b.Click(`.legend a[href^="?realm="]`)
	b.Sees(".legend", "A realm of")
	b.Click("[data-map] .chosen circle")
	b.Sees(".legend", "A territory of")
	b.Click(".legend summary")
	b.Write(".legend [name=name]", "Sea charts"+kb.Enter)
	b.Sees(".legend h2", "Sea charts")
	b.Sees("[data-map] .chosen text:not(.crowded)", "Sea charts")
	for _, legend := range []string{"A realm of", "Each circle is a topic"} {
		harness.Eval[bool](b.Tab, "history.back(), true")
		b.Sees(".legend", legend)
	}
	harness.Eval[bool](b.Tab, "history.forward(), true")
	b.Sees(".legend", "A realm of")
}
