package cli

import (
	"context"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func enrichCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "enrich",
		Short: "Embed what is waiting, and map the mindscape",
		Args:  cobra.NoArgs,
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error {
			var current string
			return a.Enrich(ctx, func(stage string, _, _ int) {
				if stage != current {
					current = stage
					say("%s", stage)
				}
			})
		}),
	}}
}
