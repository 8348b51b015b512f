package cli

import (
	"context"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func portalCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "demo",
		Short: "Look around the portal, with a fictional person's memory",
		Long: "Run the portal on a scratch vault of fictional data, on any free port, until interrupted.\n" +
			"It touches neither your vault nor your key, downloads nothing, and deletes itself when it stops.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			say("Making a fictional year in a scratch vault. Open the portal in a browser; " +
				"Ctrl-C stops and deletes it.")
			return host.Demo(ctx, announce)
		}),
	}}
}
