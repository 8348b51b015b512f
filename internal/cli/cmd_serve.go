package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func stdioCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP over stdin and stdout",
		Long:  "Serve MCP over stdin and stdout. This is the command to give an MCP client.\nAny number may run at once on one vault, with or without `serve`.",
		Args:  cobra.NoArgs,
		RunE:  withVault(runStdio),
	}
}

func runStdio(ctx context.Context, a *app.App, _ []string) error {
	return a.ServeStdio(ctx, os.Stdin, os.Stdout)
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the REST API, setting up the vault on first use",
		Long:  "Run the REST API on this machine until interrupted. With no vault and no key yet, run `init` first.",
		Args:  cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) (err error) {
			a, setup, err := host.Init(ctx)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, a.Close()) }()
			if setup.NewVault {
				say("%s\n", describeSetup(host, setup, os.Stderr))
			} else {
				say("Vault: %s", host.Config.DB)
			}
			rest, err := a.REST()
			if err != nil {
				return err
			}
			return host.Serve(ctx, []app.Service{rest}, func(name, url string) { say("%s: %s", name, url) })
		}),
	}
}
