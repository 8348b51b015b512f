package public_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"mycelium/test/harness"
)

func TestExternalPageOnAPhone(t *testing.T) {
	tab := harness.Browser(t)
	s := newSite(t)
	wide := strings.Repeat("wide", 60)
	s.save("a", script+wide, script+"\n\n"+wide+"\n\n    "+wide+"\n\n| a | b |\n|-|-|\n| "+wide+" | c |\n\n![a]("+
		s.url+"/p/probe)")
	url := s.publish(args{"path": "a"})

	const width = 360
	tab.Do("a phone's size", chromedp.EmulateViewport(width, 740, chromedp.EmulateMobile))
	tab.Open(url)
	type look struct {
		Title, Background string
		Width, Active     int
	}
	for scheme, background := range map[string]string{"light": "rgb(252, 250, 246)", "dark": "rgb(23, 25, 22)"} {
		tab.Prefer(scheme)
		got := harness.Eval[look](tab, `({
			Title: document.title,
			Background: getComputedStyle(document.body).backgroundColor,
			Width: document.documentElement.scrollWidth,
			Active: document.querySelectorAll("script, img").length,
		})`)
		if want := (look{script + wide, background, width, 0}); got != want {
			t.Errorf("%s: got %+v, want %+v", scheme, got, want)
		}
	}
}
