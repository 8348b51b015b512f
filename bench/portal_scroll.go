package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
)

const (
	longMessages = 2000
	longBatch    = 200
	answerBytes  = 4000
	// scrollStep is half the window's height, so that every line is drawn.
	scrollStep = 400
	// A frame that takes longer than slowFrame seconds is seen as a jolt.
	slowFrame = 0.05
)

//go:embed portal_scroll.js
var scrollScript string

// longConversation alternates questions and long answers, each with a list, code and a formula.
func longConversation(history *corpus) []message {
	began, messages := time.Date(2019, 6, 1, 9, 0, 0, 0, time.UTC), make([]message, longMessages)
	for i := range messages {
		role, text := "user", history.next().Content
		if i%2 == 1 {
			role = "assistant"
			text = fmt.Sprintf("## Step %d\n\n- **First**, $x_%[1]d^2 + \\frac{a}{b}$\n- Then:\n\n```go\n%s```\n\n", i,
				strings.Repeat("if total := add(1, 2); total > 2 { return \"more\" }\n", 12))
			for len(text) < answerBytes {
				text += history.next().Content + "\n\n"
			}
		}
		messages[i] = message{
			ID: fmt.Sprint("long-", i), Role: role, Conversation: "long", Content: text,
			Timestamp: began.Add(time.Duration(i) * time.Minute).Format(time.RFC3339),
		}
	}
	return messages
}

// timeScrolling scrolls the long conversation from top to bottom in a browser.
func timeScrolling(browser, address string) error {
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser), chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	if err := chromedp.Do(ctx, chromedp.Navigate(address+"/conversation?id=long")); err != nil {
		return fmt.Errorf("starting %s: %w", browser, err)
	}
	_, enableErr := chromedp.Call(ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	type scroll struct {
		Frames   []float64 `json:"frames"`
		Stalls   int       `json:"stalls"`
		Messages int       `json:"messages"`
	}
	script := fmt.Sprintf("%s(%d)", scrollScript, scrollStep)
	s, scrollErr := chromedp.Run(ctx, chromedp.Evaluate[scroll](script, chromedp.EvalAwaitPromise))
	metrics, err := chromedp.Call(ctx, performance.GetMetrics, cdp.Empty{})
	if err = errors.Join(enableErr, scrollErr, err); err != nil {
		return err
	}
	slow := len(slices.DeleteFunc(slices.Clone(s.Frames), func(seconds float64) bool { return seconds <= slowFrame }))
	fmt.Printf("\nScrolled %d messages in %d frames: median %.1f ms, p99 %.1f ms; %d over %.0f ms; "+
		"%d waited for text\n",
		s.Messages, len(s.Frames), percentile(s.Frames, 50), percentile(s.Frames, 99), slow, 1000*slowFrame, s.Stalls)
	for _, m := range metrics.Metrics {
		if slices.Contains([]string{"TaskDuration", "ScriptDuration", "LayoutDuration",
			"RecalcStyleDuration"}, m.Name) {
			fmt.Printf("%-20s %5.1f ms of the page's CPU a frame\n", m.Name, 1000*m.Value/float64(len(s.Frames)))
		}
	}
	if s.Messages != longMessages || slow+s.Stalls > len(s.Frames)/100 {
		return errors.New("the conversation did not scroll smoothly to its end")
	}
	return nil
}
