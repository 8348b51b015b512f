package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/connect"
	"mycelium/internal/app"
)

func setupCommands() []*cobra.Command {
	return []*cobra.Command{connectCommand(), doctorCommand(), hookCommand()}
}

func connectCommand() *cobra.Command {
	var printOnly, remove, hook bool
	cmd := &cobra.Command{
		Use:   "connect CLIENT",
		Short: "Give an assistant this memory",
		Long: "Add Mycelium to a client's config file, keeping everything else in it and a backup.\nNo key goes in. With no vault yet, it runs `init` first.\n\n" +
			"Clients: " + strings.Join(connect.Names(), ", ") + ".",
		Example:   "  mycelium connect claude-desktop\n  mycelium connect claude-code --hook",
		ValidArgs: connect.Names(),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one client: " + strings.Join(connect.Names(), ", "))
			}
			client, err := connect.Find(connect.Clients("", ""), args[0])
			if err == nil && hook && client.HookFile == "" {
				return errors.New("--hook is for claude-code")
			}
			return err
		},
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) error {
			client, err := connect.Find(host.Clients(), args[0])
			switch {
			case err != nil:
				return err
			case remove:
				return disconnect(client, hook)
			case printOnly:
				return printEntry(host, client, hook)
			}
			// A hook that is there already must follow the entry.
			return connectClient(ctx, host, client, hook || client.HasHook())
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "Print the entry, and change nothing")
	cmd.Flags().BoolVar(&remove, "remove", false, "Take Mycelium out of the client's config; with --hook, only the hook")
	cmd.Flags().BoolVar(&hook, "hook", false, "For claude-code: also load the briefing at each start, and capture every conversation")
	cmd.MarkFlagsMutuallyExclusive("print", "remove")
	return cmd
}

func printEntry(host *app.Host, client connect.Client, hook bool) error {
	entry, copied, err := host.Entry()
	if err != nil {
		return err
	}
	if copied {
		say("This program is a temporary build: `mycelium connect %s` copies it to the path below.", client.Name)
	}
	file, snippet := client.File, client.Snippet
	if hook {
		file, snippet = client.HookFile, client.HookSnippet
	}
	text, err := snippet(entry)
	if err != nil {
		return err
	}
	say("For %s:", file)
	return printText(text)
}

func connectClient(ctx context.Context, host *app.Host, client connect.Client, hook bool) error {
	a, setup, err := host.Init(ctx)
	if err != nil {
		return err
	}
	if setup.NewVault {
		say("%s\n", describeSetup(host, setup, os.Stderr))
	}
	entry, copied, err := host.Entry()
	if err = errors.Join(err, a.Close()); err != nil {
		return err
	}
	if copied {
		if err := connect.Install(entry.Command); err != nil {
			return fmt.Errorf("cannot copy this temporary build to %s: %w. Quit the clients that use it, or run `go install ./cmd/mycelium` and connect with that", entry.Command, err)
		}
		say("This program is a temporary build, so it was copied to %s. Connect again after an upgrade.", entry.Command)
	}
	change, err := client.Connect(entry)
	if err = report(change, err, "Connected "+client.Title+" in "+client.File, client.Title+" is already connected"); err == nil && hook {
		change, err = client.AddHook(entry)
		err = report(change, err, "Added the hook to "+client.HookFile, "The hook is already in place")
	}
	if err != nil {
		return err
	}
	if finding := host.ExamineEntry(ctx, client, entry); finding.Level == app.Problem {
		return errors.New(finding.Text + " " + finding.Remedy)
	}
	return printText("Restart " + client.Title + ", and it will use the vault at " + host.Config.DB + ".")
}

func disconnect(client connect.Client, onlyHook bool) error {
	if onlyHook || client.HasHook() {
		change, err := client.RemoveHook()
		if err := report(change, err, "Removed the hook from "+client.HookFile, "There was no hook"); err != nil || onlyHook {
			return err
		}
	}
	change, err := client.Disconnect()
	return report(change, err, "Removed Mycelium from "+client.File+"; the vault is untouched", client.Title+" was not connected")
}

// report prints what an edit did, unless it failed.
func report(change connect.Change, err error, changed, unchanged string) error {
	switch {
	case err != nil:
		return err
	case !change.Changed:
		return printText(unchanged + ".")
	case change.Backup == "":
		return printText(changed + ".")
	}
	return printText(changed + ".\nThe file as it was: " + change.Backup)
}
