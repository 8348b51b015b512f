package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/connect"
	"mycelium/internal/admin/hook"
	"mycelium/internal/app"
	"mycelium/internal/config"
)

// hookCommand never exits with the status for wrong usage, 2, because that tells a client to block the turn.
func hookCommand() *cobra.Command {
	var settings []string
	parent := &cobra.Command{
		Use:   "hook",
		Short: "Run as a coding agent's hook",
		Long: "Read one hook event from stdin. When a conversation starts, print the briefing; otherwise store\n" +
			"what was said. The client runs this itself once you run `mycelium connect CLIENT --hook`.",
		Args: cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return failure{fmt.Errorf("name the client: %s", strings.Join(connect.HookNames(), ", "))}
		},
	}
	parent.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return failure{err} })
	parent.PersistentFlags().StringArrayVar(&settings, "set", nil, "A setting, as `NAME=VALUE`; repeat it for more")
	for _, client := range connect.Clients("", "") {
		if client.HookFile == "" {
			continue
		}
		parent.AddCommand(&cobra.Command{
			Use:   client.Name,
			Short: "Brief " + client.Title + " at its start, and capture its conversation",
			RunE: func(cmd *cobra.Command, args []string) error {
				if err := applySettings(settings); err != nil {
					return failure{err}
				}
				return withHost(func(ctx context.Context, host *app.Host, _ []string) error {
					return runHook(ctx, host, client)
				})(cmd, args)
			},
		})
	}
	return parent
}

func runHook(ctx context.Context, host *app.Host, client connect.Client) error {
	host.Config.Client = client.Name
	output, err := hook.Hook{
		Client:   client.Name,
		Vault:    host.HookVault(client.Title + " hook"),
		StateDir: filepath.Join(host.Config.DataDir, "hooks"),
	}.Run(ctx, os.Stdin)
	if err != nil || output == "" {
		return err
	}
	return printText(output)
}

// applySettings puts settings given as NAME=VALUE into the environment, for a caller that cannot set variables.
func applySettings(settings []string) error {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if !slices.ContainsFunc(config.Settings(), func(s config.Setting) bool { return s.Name == name && !s.Secret }) {
			return fmt.Errorf("--set takes a setting that is not a secret, such as %s=FOLDER", config.DataDir)
		}
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
