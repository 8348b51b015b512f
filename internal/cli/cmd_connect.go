package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/connect"
	"mycelium/internal/app"
	"mycelium/internal/config"
)

func setupCommands() []*cobra.Command {
	return []*cobra.Command{connectCommand(), doctorCommand(), hookCommand(), serviceCommand(), bundleCommand()}
}

// connectRun is one run of `connect`, with its flags.
type connectRun struct {
	all, printOnly, remove, hook bool
	grant                        grantFlags
}

func connectCommand() *cobra.Command {
	var run connectRun
	cmd := &cobra.Command{
		Use:   "connect CLIENT",
		Short: "Give an assistant this memory",
		Long: "Add Mycelium to a client's config file, keeping everything else in it and a backup.\n" +
			"No key goes in. With no vault yet, it runs `init` first.\n\n" +
			"Clients: " + strings.Join(connect.Names(), ", ") + ".",
		Example: "  mycelium connect claude-desktop\n  mycelium connect codex --hook\n" +
			"  mycelium connect cursor --only project:work,kind:fact --sensitive=false\n  mycelium connect " +
			"--all --hook",
		ValidArgs: connect.Names(),
		Args:      run.checkArgs,
		RunE:      withHost(run.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&run.all, "all", false, "Do this for every client found on this machine")
	flags.BoolVar(&run.printOnly, "print", false, "Print the entry, and change nothing")
	flags.BoolVar(&run.remove, "remove", false, "Take Mycelium out of the client's config; with --hook, only the hook")
	flags.BoolVar(&run.hook, "hook", false, "Also brief the client at each start, and capture every conversation ("+
		strings.Join(connect.HookNames(), ", ")+")")
	cmd.MarkFlagsMutuallyExclusive("print", "remove")
	run.grant.addTo(cmd, true)
	return cmd
}

func (run *connectRun) checkArgs(cmd *cobra.Command, args []string) error {
	if run.grant.given() && (run.printOnly || run.remove) {
		return errors.New("--print and --remove store no grant; set it with `mycelium clients set CLIENT`")
	}
	if err := run.grant.check(cmd, args); err != nil {
		return err
	}
	if run.all && len(args) == 0 {
		return nil
	}
	if run.all || len(args) != 1 {
		return errors.New("give either --all or one client: " + strings.Join(connect.Names(), ", "))
	}
	client, err := connect.Find(connect.Clients("", ""), args[0])
	if err == nil && run.hook && client.HookFile == "" {
		return errors.New("--hook is for " + strings.Join(connect.HookNames(), ", "))
	}
	return err
}

func (run *connectRun) run(ctx context.Context, host *app.Host, args []string) (err error) {
	clients := slices.DeleteFunc(host.Clients(), func(c connect.Client) bool { return !c.Installed() })
	if !run.all {
		clients = make([]connect.Client, 1)
		clients[0], err = connect.Find(host.Clients(), args[0])
	} else if len(clients) == 0 {
		err = errors.New("found no client on this machine; install one, or name it: " +
			strings.Join(connect.Names(), ", "))
	}
	var entry connect.Entry
	if err == nil && !run.remove {
		entry, err = prepareEntry(ctx, host, run.printOnly)
	}
	// The grant comes first, so that no client is ever connected without it.
	if err == nil && run.grant.given() && host.Login().Exists() {
		err = run.setGrants(ctx, host, host.SetLocalGrant, clients)
	} else if err == nil && run.grant.given() {
		err = onVault(ctx, host, func(a *app.App) error { return run.setGrants(ctx, host, a.SetGrant, clients) })
	}
	if err != nil {
		return err
	}
	// One client's broken config does not stop the others.
	for _, client := range clients {
		switch hook := run.hook && client.HookFile != ""; {
		case run.remove:
			err = errors.Join(err, disconnect(client, run.hook))
		case run.printOnly:
			err = errors.Join(err, printEntry(client, entry, hook))
		default: // a hook that is there already must follow the entry
			err = errors.Join(err, connectClient(ctx, host, client, entry, hook || client.HasHook()))
		}
	}
	return err
}

func (run *connectRun) setGrants(ctx context.Context, host *app.Host, store grantSetter, all []connect.Client) error {
	for _, c := range all {
		client, err := host.LocalClient(c)
		if err != nil {
			return err
		}
		if err := run.grant.set(ctx, store, client); err != nil {
			return err
		}
	}
	return nil
}

// prepareEntry returns how another program should start Mycelium. Unless printOnly is set, it makes sure that there
// is a vault, and that the program is at the path returned.
func prepareEntry(ctx context.Context, host *app.Host, printOnly bool) (connect.Entry, error) {
	entry, temporary, err := host.Entry()
	if err != nil {
		return entry, err
	}
	if host.Config.Origin(config.Tools) == config.FromFile { // the person's choice beats a coding agent's default
		entry.Env[config.Tools] = string(host.Config.Tools)
	}
	if printOnly {
		if temporary {
			say("This program is a temporary build. Without --print, it is copied to the path below.")
		}
		return entry, nil
	}
	if err := ensureVault(ctx, host); err != nil || !temporary {
		return entry, err
	}
	if err := connect.Install(entry.Command); err != nil {
		return entry, fmt.Errorf("cannot copy this temporary build to %s: %w. Quit the clients that use it, "+
			"or run `go install ./cmd/mycelium` and use that program", entry.Command, err)
	}
	say("This program is a temporary build, so it was copied to %s. Run this again after an upgrade.", entry.Command)
	return entry, nil
}

func printEntry(client connect.Client, entry connect.Entry, hook bool) error {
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

func connectClient(ctx context.Context, host *app.Host, client connect.Client, entry connect.Entry, hook bool) error {
	change, err := client.Connect(entry)
	err = reportEdit(change, err, "Connected "+client.Title+" in "+client.File, client.Title+" is already connected")
	if err != nil {
		return err
	}
	stored, err := client.Entry() // with the options that its owner added
	if err != nil {
		return err
	}
	next := []string{"Restart " + client.Title + ", and it will use the vault at " + host.Config.DB + ".", client.Note}
	if hook {
		change, err = client.AddHook(*stored)
		err = reportEdit(change, err, "Added the hook to "+client.HookFile, "The hook is already in place")
		if err != nil {
			return err
		}
		next = append(next, client.HookNote)
	}
	if finding := host.ExamineEntry(ctx, client, entry); finding.Level == app.Problem {
		return errors.New(finding.Text + " " + finding.Remedy)
	}
	return printText(strings.Join(slices.DeleteFunc(next, func(line string) bool { return line == "" }), "\n"))
}

func disconnect(client connect.Client, onlyHook bool) error {
	if client.HookFile != "" && (onlyHook || client.HasHook()) {
		change, err := client.RemoveHook()
		err = reportEdit(change, err, "Removed the hook from "+client.HookFile, client.Title+" had no hook")
		if err != nil {
			return err
		}
	}
	if onlyHook {
		return nil
	}
	change, err := client.Disconnect()
	return reportEdit(change, err,
		"Removed Mycelium from "+client.File+"; the vault is untouched", client.Title+" was not connected")
}

// reportEdit prints what an edit did, unless it failed.
func reportEdit(change connect.Change, err error, changed, unchanged string) error {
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
