package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/login"
	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

// worksLoggedIn names the commands that may run on a machine that is logged in to a vault elsewhere. The empty name
// is the program with no command. Every other command needs the vault's own machine.
var worksLoggedIn = []string{
	"", "login", "logout", "stdio", "bundle", "hook", "import", "search", "conversations", "call", "status", "doctor",
	"connect", "verify", "demo", "service status", "service uninstall",
}

// checkMachine refuses a command that cannot run where it is.
func checkMachine(cmd *cobra.Command, host *app.Host) error {
	name := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()))
	group, _, _ := strings.Cut(name, " ")
	if slices.Contains(worksLoggedIn, name) || slices.Contains(worksLoggedIn, group) {
		return nil
	}
	return host.RequireOwnVault("`" + cmd.CommandPath() + "`")
}

// ensureVault sets up the vault on first use, unless the machine is logged in to one.
func ensureVault(ctx context.Context, host *app.Host) error {
	if host.Login().Exists() {
		return nil
	}
	a, setup, err := host.Init(ctx)
	if err != nil {
		return err
	}
	if setup.NewVault {
		say("%s\n", describeSetup(host, setup, os.Stderr))
	}
	return a.Close()
}

// callTool prints the reply of a tool, in the vault here or the one that this machine is logged in to.
func callTool(ctx context.Context, host *app.Host, name string, arguments []byte) error {
	show := func(text string, err error) error {
		if err != nil {
			return err
		}
		return printText(text)
	}
	if !host.Login().Exists() {
		return onVault(ctx, host, func(a *app.App) error {
			return show(a.Registry.Call(tool.WithCaller(ctx, "command line"), name, arguments))
		})
	}
	remote, err := host.Login().Open(ctx)
	if err != nil {
		return err
	}
	// To the server this machine is a client, which must ask for what the owner is shown unasked.
	var fields map[string]any
	if memory.ViewerOf(ctx).Audience == memory.AudienceOwner && json.Unmarshal(arguments, &fields) == nil {
		fields["includeSensitive"] = true
		arguments, _ = json.Marshal(fields) // they were decoded just now
	}
	return show(remote.Call(ctx, name, arguments))
}

// loginStatus is what `status --json` prints on a machine that is logged in.
type loginStatus struct {
	Version    string        `json:"version"`
	Vault      string        `json:"vault"` // its address
	Answers    bool          `json:"answers"`
	Trouble    string        `json:"trouble,omitzero"`
	Key        string        `json:"key"` // where the login key is kept
	Waiting    login.Backlog `json:"waiting"`
	LocalVault string        `json:"localVault,omitzero"`
}

// printLoginStatus sends what waits, and prints how the login stands.
func printLoginStatus(ctx context.Context, host *app.Host, asJSON bool) error {
	found, err := host.LoginStatus(ctx, true)
	if err != nil {
		return err
	}
	s := loginStatus{
		Version: app.Version, Vault: found.Address, Answers: found.Trouble == nil, Key: found.KeyPlace,
		Waiting: found.Backlog, LocalVault: found.LocalVault,
	}
	answers := "yes"
	if found.Trouble != nil {
		s.Trouble, answers = found.Trouble.Error(), "no: "+found.Trouble.Error()
	}
	if asJSON {
		return printJSON(s)
	}
	var b strings.Builder
	line := func(label string, value any) { fmt.Fprintf(&b, "%-12s %v\n", label, value) }
	line("Vault:", s.Vault+" (this machine is logged in)")
	line("Answers:", answers)
	line("Login key:", "in "+s.Key)
	if s.LocalVault != "" {
		line("Not in use:", s.LocalVault+" (`mycelium logout` brings it back)")
	}
	return printText(b.String() + s.Waiting.String())
}
