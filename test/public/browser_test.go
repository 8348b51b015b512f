package public_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"mycelium/test/harness"
)

func TestExternalPageOnAPhone(t *testing.T) {
	harness.External(t, "Chromium")
	s := newSite(t)
	wide := strings.Repeat("wide", 60)
	s.save("a", script+wide, script+"\n\n"+wide+"\n\n    "+wide+"\n\n| a | b |\n|-|-|\n| "+wide+" | c |\n\n![a]("+s.url+"/p/probe)")
	url := s.publish(args{"path": "a"})

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox)...)
	defer stopBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	const width = 360
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, 740, chromedp.EmulateMobile), chromedp.Navigate(url)); err != nil {
		t.Fatal(err)
	}
	type look struct {
		Title, Background string
		Width, Active     int
	}
	for scheme, background := range map[string]string{"light": "rgb(252, 250, 246)", "dark": "rgb(23, 25, 22)"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		got, err := chromedp.Run(ctx, chromedp.Evaluate[look](`({
			Title: document.title,
			Background: getComputedStyle(document.body).backgroundColor,
			Width: document.documentElement.scrollWidth,
			Active: document.querySelectorAll("script, img").length,
		})`))
		if want := (look{script + wide, background, width, 0}); err != nil || got != want {
			t.Errorf("%s: got %+v, want %+v (%v)", scheme, got, want, err)
		}
	}
}
