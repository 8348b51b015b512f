package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
)

// say writes a line to stderr.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// printText writes a result to stdout, ending in a newline.
func printText(text string) error {
	_, err := fmt.Println(strings.TrimSuffix(text, "\n"))
	return err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// count writes "1 message" or "1,200 messages".
func count(n int, noun string) string { return english.Plural(n, noun, "") }

// progress is a bar on stderr, which shows only on a terminal.
type progress struct {
	bytes bool
	stage string
	bar   *progressbar.ProgressBar
}

// set shows how far a stage is. A failure to draw is not worth stopping for.
func (p *progress) set(stage string, done, total int64) {
	if stage != p.stage {
		p.clear()
		if p.stage = stage; isTerminal(os.Stderr) {
			p.bar = progressbar.NewOptions64(max(total, 1),
				progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(stage),
				progressbar.OptionShowBytes(p.bytes), progressbar.OptionShowCount(),
				progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionClearOnFinish())
		}
	}
	if p.bar != nil {
		_ = p.bar.Set64(done)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// logHandler writes log records to stderr as plain lines for a person.
type logHandler struct {
	level slog.Level
	attrs string
}

func newLogHandler(debug bool) logHandler {
	if debug {
		return logHandler{level: slog.LevelDebug}
	}
	return logHandler{level: slog.LevelInfo}
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h logHandler) Handle(_ context.Context, r slog.Record) error {
	r.Attrs(func(a slog.Attr) bool {
		h.attrs += " " + a.String()
		return true
	})
	label := map[slog.Level]string{slog.LevelDebug: "debug: ", slog.LevelWarn: "warning: ",
		slog.LevelError: "error: "}[r.Level]
	say("%s%s%s", label, r.Message, h.attrs)
	return nil
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		h.attrs += " " + a.String()
	}
	return h
}

func (h logHandler) WithGroup(string) slog.Handler { return h }
