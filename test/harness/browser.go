package harness

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Browser starts headless Chromium with an empty profile, and returns its first
// tab. It is an [External] need. The browser can reach only loopback, and closes
// at the end of the test.
func Browser(t testing.TB) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Chromium(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return newTab(ctx, t)
}

// Chromium returns the browser's program. It is an [External] need.
func Chromium(t testing.TB) string {
	t.Helper()
	return findBrowser(t, "chromium", "chromium-browser", "google-chrome")
}

// Firefox returns the browser's program. It is an [External] need.
func Firefox(t testing.TB) string {
	t.Helper()
	return findBrowser(t, "firefox-esr", "firefox")
}

func findBrowser(t testing.TB, names ...string) string {
	t.Helper()
	External(t, names[0])
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not on PATH; run .ci/install", names[0])
	return ""
}
