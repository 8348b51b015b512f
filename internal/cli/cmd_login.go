package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"mycelium/internal/admin/login"
	"mycelium/internal/app"
	"mycelium/internal/config"
)

// loginRun is one use of the login command.
type loginRun struct{ withToken, keepLocal, moved bool }

func loginCommand() *cobra.Command {
	var run loginRun
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Use a vault that another machine serves",
		Long: "Sign in to the vault that `mycelium serve --http` serves at URL. From then on stdio, the hooks,\n" +
			"import, search, conversations and call use that vault. No recovery key is needed here.\n" +
			"Captures made while it cannot be reached wait on this machine, sealed, and are sent later.",
		Example: "  mycelium login https://desktop.example.ts.net\n" +
			"  mycelium login --with-token http://127.0.0.1:4711 < token.txt",
		Args: cobra.ExactArgs(1),
		RunE: withHost(run.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&run.withToken, "with-token", false,
		"Read a token made by token create from stdin, and use no browser; or set "+config.LoginToken)
	flags.BoolVar(&run.keepLocal, "keep-local", false,
		"Log in although this machine has a vault, which stays unused until you log out")
	flags.BoolVar(&run.moved, "moved", false,
		"Say that URL is a new address of the vault that this machine is logged in to")
	return cmd
}

func (run *loginRun) run(ctx context.Context, host *app.Host, args []string) error {
	address, err := login.ParseAddress(args[0])
	if err != nil {
		return misuse{err}
	}
	if err := run.checkMachine(ctx, host, address); err != nil {
		return err
	}
	token := string(host.Config.Remote.LoginToken)
	if run.withToken {
		if token, err = readSecret(ctx, "Token: "); err != nil {
			return err
		}
	}
	var remote *login.Remote
	if run.withToken || token != "" {
		remote, err = host.Login().WithToken(ctx, address, token)
	} else {
		remote, err = host.Login().WithBrowser(ctx, address, terminalBrowser(ctx))
	}
	if err != nil {
		return err
	}
	say("Logged in to the vault at %s.\nThe login is sealed under a key in %s.", address, remote.KeyPlace)
	if err := remote.Flush(ctx, true); err != nil {
		say("mycelium: %v", err)
	}
	backlog, err := remote.Backlog()
	if backlog != (login.Backlog{}) {
		say("%s", backlog)
	}
	say("Next, run `mycelium connect --all`, or restart the assistants that are connected already.")
	return err
}

// checkMachine refuses a login that would hide a vault, or send captures to another vault than they were made for.
func (run *loginRun) checkMachine(ctx context.Context, host *app.Host, address string) error {
	if host.Login().Exists() {
		current, err := host.Login().Open(ctx)
		if err == nil && current.Address != address && !run.moved {
			return fmt.Errorf("this machine is logged in to the vault at %s. Run `mycelium logout` first, "+
				"or add --moved if %s is the same vault", current.Address, address)
		}
		return err
	}
	exists, err := host.HasVault()
	if exists && !run.keepLocal {
		return fmt.Errorf("this machine has a vault of its own, at %s, which a login would hide. To bring what it "+
			"holds along, run `mycelium export FOLDER` here, and `mycelium import FOLDER` on the other machine. "+
			"Then log in with --keep-local: the vault here stays as it is, and `mycelium logout` brings it back",
			host.Config.DB)
	}
	return err
}

func terminalBrowser(ctx context.Context) login.Browser {
	pasted := make(chan string)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			select {
			case pasted <- lines.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return login.Browser{
		Pasted:  pasted,
		Ignored: func() { say("That is not the address of this login. Paste all of it, from http://127.0.0.1 on.") },
		Show: func(address string) {
			say("Open this address in a browser, sign in, and allow the connection:\n\n  %s\n\n"+
				"A browser on another machine ends at a page that does not load. Paste that page's address here.",
				address)
			if hasDesktop() {
				browser.Stdout, browser.Stderr = io.Discard, io.Discard
				go func() { _ = browser.OpenURL(address) }() // the address is printed too
			}
		},
	}
}

// hasDesktop reports whether a person sits at this machine's own screen.
func hasDesktop() bool {
	return isTerminal(os.Stdin) && os.Getenv("SSH_CONNECTION") == "" &&
		(runtime.GOOS == "darwin" || runtime.GOOS == "windows" ||
			os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "")
}

func logoutCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Stop using the vault that another machine serves",
		Long:  "Send the captures that wait, revoke this machine's access, and remove its login.",
		Args:  cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			left, err := host.Login().Logout(ctx, force)
			if err != nil {
				return err
			}
			say("Logged out.")
			if left.Discarded > 0 {
				say("Discarded %s that had not reached the vault.", count(left.Discarded, "item"))
			}
			if left.StillValid {
				say("The vault was not told. End this machine's access there with `mycelium clients revoke`.")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "Log out even if the vault cannot be told, and discard what waits")
	return cmd
}
