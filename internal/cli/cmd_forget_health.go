package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// forgetHealth previews the forgetting of a health metric, and does it if the owner agrees.
func (b *bulk) forgetHealth(ctx context.Context, a *app.App, metric string) error {
	ctx = asOwner(ctx)
	args := service.ForgetHealthArgs{Metric: metric, Source: b.Source, From: b.From, To: b.To}
	var preview service.HealthForgotten
	err := a.Operations.Read(ctx, func(r *vault.Reader) (err error) {
		preview, err = a.Operations.PreviewForgetHealth(r, args)
		return err
	})
	switch {
	case memory.CodeOf(err) == memory.Invalid:
		return misuse{err}
	case err != nil:
		return err
	case preview.Days == 0:
		return printText("No health data matches, so nothing was changed.")
	}
	text := "This would forget " + describeHealth(preview.HealthSelection) + ".\n"
	if sources := preview.Sources; len(sources) > 0 {
		for i := range sources {
			sources[i] = quoted(sources[i])
		}
		text += "  Sources: " + strings.Join(sources[:min(len(sources), 30)], ", ") + "\n"
	}
	if agreed, err := agrees(ctx, b.yes, text); !agreed {
		return err
	}
	done, err := a.Operations.ForgetHealth(ctx, args)
	if a.Registry.Observed(ctx, "forget health data", err != nil); err != nil {
		return err
	}
	return printText(strings.Join(append([]string{"Forgot " + describeHealth(done.HealthSelection) + "."},
		done.Caveats()...), "\n"))
}

// describeHealth writes "sleep and steps for 12 days, from 2025-03-01 to 2025-03-14".
func describeHealth(s vault.HealthSelection) string {
	var groups []string
	for _, group := range s.Groups {
		groups = append(groups, string(group))
	}
	return fmt.Sprintf("%s for %s, from %s to %s", english.WordSeries(groups, "and"), count(s.Days, "day"),
		s.First, s.Last)
}
