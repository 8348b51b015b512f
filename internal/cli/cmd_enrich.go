package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

func enrichCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "enrich",
		Short: "Fetch the models, embed what is waiting and map the mindscape",
		Long: "Fetch the embedder and the reranker, embed what is waiting and map the mindscape, then exit.\n" +
			"`serve` and `stdio` do the same in the background, on half the cores. This uses them all, and\n" +
			"may run beside either. If it is interrupted, the next run carries on from there.",
		Args: cobra.NoArgs,
		RunE: withVault(runEnrich),
	}}
}

func runEnrich(ctx context.Context, a *app.App, _ []string) error {
	var shown stages
	tally, err := a.Enrich(ctx, shown.report)
	shown.bar.clear()
	if err != nil {
		return err
	}
	var b strings.Builder
	if a.Config.Meaning.Disabled {
		b.WriteString("Embedded nothing, as " + config.DisableEmbed + " is set.\n")
	} else {
		fmt.Fprintf(&b, "Embedded %s.\n", count(tally.Embedded, "item"))
	}
	if tally.Failed > 0 {
		fmt.Fprintf(&b, "The embedder refused %s, which keywords still find. The next `mycelium enrich` tries again.\n",
			count(tally.Failed, "item"))
	}
	line := func(label string, value any) { fmt.Fprintf(&b, "%-12s %v\n", label, value) }
	err = a.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		var s status
		s.meaningStatus.read(a, r)
		s.mindscapeStatus.read(a, r)
		s.meaningStatus.describe(line, a.Config.Zone)
		s.mindscapeStatus.describe(line, a.Config.Zone)
		return nil
	})
	if err != nil {
		return err
	}
	return printText(b.String())
}

// lineGap is the time between lines of progress, where no bar can be drawn.
const lineGap = 5 * time.Second

// stages shows the progress of jobs: as a bar on a terminal, and otherwise in lines.
type stages struct {
	bar         progress
	stage       string
	began, said time.Time
	first       int // what was done when the stage began
}

func (s *stages) report(stage string, done, total int) {
	fresh := stage != s.stage
	if fresh {
		s.stage, s.began, s.first = stage, time.Now(), done
		s.bar.clear()
		s.bar.bytes = strings.HasPrefix(stage, models.Downloading)
	}
	label := strings.ToUpper(stage[:min(1, len(stage))]) + stage[min(1, len(stage)):]
	switch {
	case total > 0 && isTerminal(os.Stderr):
		s.bar.set(label, int64(done), int64(total))
	case fresh || total > 0 && time.Since(s.said) >= lineGap:
		s.said = time.Now()
		say("%s%s", label, s.extent(done, total))
	}
}

func (s *stages) extent(done, total int) string {
	if total == 0 {
		return "…"
	}
	spell := func(n int) string { return humanize.Comma(int64(n)) }
	if s.bar.bytes {
		spell = func(n int) string { return humanize.Bytes(uint64(n)) }
	}
	text := ": " + spell(done) + " of " + spell(total)
	if done > s.first {
		left := time.Duration(float64(time.Since(s.began)) * float64(total-done) / float64(done-s.first))
		text += ", about " + left.Round(time.Second).String() + " left"
	}
	return text
}
