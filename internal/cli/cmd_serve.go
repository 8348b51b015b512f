package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/config"
)

func stdioCommand() *cobra.Command {
	var setUp bool
	cmd := &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP over stdin and stdout",
		Long: "Serve MCP over stdin and stdout. This is the command to give an MCP client.\n" +
			"Any number may run at once on one vault, with or without `serve`.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			if host.Login().Exists() {
				return host.RelayStdio(ctx, os.Stdin, os.Stdout)
			}
			run := func(a *app.App) error { return runStdio(ctx, a, nil) }
			if !setUp {
				return onVault(ctx, host, run)
			}
			a, setup, err := host.Init(ctx)
			if err != nil {
				return err
			}
			if setup.NewVault {
				say("%s", describeSetup(host, setup, os.Stderr))
			}
			return errors.Join(run(a), a.Close())
		}),
	}
	cmd.Flags().BoolVar(&setUp, "init", false, "Make the recovery key and the vault first, if there are none")
	return cmd
}

func runStdio(ctx context.Context, a *app.App, _ []string) error {
	return a.ServeStdio(ctx, os.Stdin, os.Stdout)
}

// optionalListeners are those that run only when a flag or a setting asks.
var optionalListeners = []struct {
	flag, usage string
	build       func(*app.App) (app.Service, error)
	// wanted reports whether the settings ask for it. Only a listener that has
	// this can also run alone, with no command.
	wanted func(*config.Config) bool
}{
	{"http", "Serve MCP over HTTP, behind OAuth", (*app.App).Remote,
		func(c *config.Config) bool { return c.Remote.Enabled }},
	{"public", "Serve published documents", (*app.App).Public,
		func(c *config.Config) bool { return c.PublicEnabled }},
	{"enrich", "Serve the enrichment listener", (*app.App).Enrichment,
		func(c *config.Config) bool { return c.Meaning.EnrichEnabled }},
	{"bridge", "Serve the muse bridge", (*app.App).Bridge, nil},
}

// addListenerFlags gives a command the flags of the optional listeners.
func addListenerFlags(cmd *cobra.Command, alone bool) {
	for _, l := range optionalListeners {
		if !alone {
			cmd.Flags().Bool(l.flag, false, l.usage+" too")
		} else if l.wanted != nil {
			cmd.Flags().Bool(l.flag, false, l.usage+", and nothing else")
		}
	}
}

// chosenListeners returns the builders of the optional listeners asked for.
func chosenListeners(cmd *cobra.Command, c *config.Config) (builders []func(*app.App) (app.Service, error)) {
	for _, l := range optionalListeners {
		on, _ := cmd.Flags().GetBool(l.flag) // false where the command lacks the flag
		if on || !cmd.Flags().Changed(l.flag) && l.wanted != nil && l.wanted(c) {
			builders = append(builders, l.build)
		}
	}
	return builders
}

// runBare is the program with no command: the listeners asked for, or else MCP
// over stdio, or on a terminal the help.
func runBare(cmd *cobra.Command, args []string) error {
	return withHost(func(ctx context.Context, host *app.Host, _ []string) error {
		chosen := chosenListeners(cmd, host.Config)
		if chosen == nil && isTerminal(os.Stdin) {
			return cmd.Help()
		}
		if chosen == nil && host.Login().Exists() {
			return host.RelayStdio(ctx, os.Stdin, os.Stdout)
		}
		return onVault(ctx, host, func(a *app.App) error {
			if chosen == nil {
				return runStdio(ctx, a, nil)
			}
			return serve(ctx, a, chosen)
		})
	})(cmd, args)
}

func serveCommand() *cobra.Command {
	var noPortal bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the portal and the REST API, setting up the vault on first use",
		Long: "Run the portal and the REST API on this machine, and any listener named, until interrupted.\n" +
			"With no vault and no key yet, it runs `init` first.",
		Args: cobra.NoArgs,
	}
	cmd.RunE = withHost(func(ctx context.Context, host *app.Host, _ []string) error {
		a, setup, err := host.Init(ctx)
		if err != nil {
			return err
		}
		if setup.NewVault {
			say("%s\n", describeSetup(host, setup, os.Stderr))
		} else {
			say("Vault: %s", host.Config.DB)
		}
		local := (*app.App).Portal
		if noPortal {
			local = (*app.App).REST
		}
		return errors.Join(serve(ctx, a, slices.Insert(chosenListeners(cmd, host.Config), 0, local)), a.Close())
	})
	cmd.Flags().BoolVar(&noPortal, "no-portal", false, "Serve the REST API without the portal's pages")
	addListenerFlags(cmd, false)
	return cmd
}

func serve(ctx context.Context, a *app.App, chosen []func(*app.App) (app.Service, error)) error {
	var builders []func() (app.Service, error)
	for _, build := range chosen {
		builders = append(builders, func() (app.Service, error) { return build(a) })
	}
	return a.Serve(ctx, builders, announce)
}

// announce says where a listener answers.
func announce(name, url string) { say("%s: %s", name, url) }
