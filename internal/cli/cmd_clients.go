package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/service"
)

func clientsListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List local and remote clients, with what each may see",
		Args:  cobra.NoArgs,
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error {
			clients, err := a.ListClients(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(append([]service.Client{}, clients...))
			case clients == nil:
				return printText("No clients or tokens. Run `mycelium connect CLIENT` or `mycelium token create NAME`.")
			}
			return printClients(clients, a.Config.Zone)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print JSON, with each client's recent calls")
	return cmd
}

func printClients(clients []service.Client, zone *time.Location) error {
	rows := "ID\tNAME\tTHROUGH\tLAST USED\tMAY\tSEES\n"
	for _, c := range clients {
		used := "-"
		if !c.LastUsed.IsZero() {
			used = c.LastUsed.In(zone).Format(memory.Minute)
		}
		rows += strings.Join([]string{c.ID, c.Name, cmp.Or(c.Origin, string(c.Type)), used, c.May(), c.Sees()}, "\t") +
			"\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, err := table.Write([]byte(rows))
	if err := errors.Join(err, table.Flush()); err != nil {
		return err
	}
	return printText(text.String())
}

func clientsSetCommand() *cobra.Command {
	var flags grantFlags
	var isNew bool
	cmd := &cobra.Command{
		Use:   "set ID|NAME",
		Short: "Change what a client may see and do",
		Long: "Change what a client or token may see and do, from its next call on. Only the flags given change.\n" +
			"The name answerer stands for whoever answers the bridge's questions.",
		Example: "  mycelium clients set codex --only project:work,kind:fact --sensitive=false\n" +
			"  mycelium clients set codex --only everything\n  mycelium clients set answerer --only folder:house",
		Args: cobra.ExactArgs(1),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if !flags.given() && !isNew {
				return errors.New("say what to change: --read-only, --sensitive, --only or --except")
			}
			return flags.check(cmd, args)
		},
		RunE: withVault(func(ctx context.Context, a *app.App, args []string) error {
			client, err := a.FindClient(ctx, args[0])
			if !isNew || memory.CodeOf(err) != memory.NotFound {
				if err != nil {
					return err
				}
				return flags.set(ctx, a.SetGrant, client)
			}
			id := strings.ToLower(args[0])
			err = flags.set(ctx, a.SetGrant, service.Client{
				ID: id, Name: id, Type: service.LocalClient, Scope: "write",
			})
			if err != nil {
				return err
			}
			return printText(fmt.Sprintf("Have it start Mycelium with %s=%s.", config.Client, id))
		}),
	}
	flags.addTo(cmd, false)
	cmd.Flags().BoolVar(&isNew, "new", false, "Add a local client that you set up by hand")
	return cmd
}
