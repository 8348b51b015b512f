// Package cli is the command line. Results go to stdout; progress, warnings and
// errors go to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/heap"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// failure is an error from running a command, as opposed to one from parsing it.
type failure struct{ error }

// misuse is wrong usage that shows only once a command runs.
type misuse struct{ error }

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported")

// Main runs the command in os.Args and returns the exit status.
func Main() int {
	heap.KeepSmall()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	suspendBetweenWrites()

	command, err := Root().ExecuteContextC(ctx)
	failed, ran := errors.AsType[failure](err)
	_, misused := errors.AsType[misuse](failed.error)
	switch {
	case err == nil:
		return 0
	case !ran || misused:
		say("mycelium: %v\nRun `%s --help` for usage.", err, command.CommandPath())
		return exitUsage
	case errors.Is(failed.error, errReported):
	case errors.Is(failed.error, context.Canceled):
		say("mycelium: interrupted. Nothing is half done; run the command again to finish.")
	default:
		say("mycelium: %v", err)
	}
	return exitFailure
}

// Root returns the command tree.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "mycelium",
		Short: "A private, encrypted memory for your AI assistants",
		Long: "Mycelium keeps your messages, documents, facts and tasks in one encrypted file,\nand serves them to " +
			"your AI assistants.\n\n" +
			"Start with `mycelium serve`, then `mycelium import` a ChatGPT or Claude export.\n" +
			"With no command, and a pipe for input, it speaks MCP over stdio.",
		Version:       app.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          runBare,
	}
	addListenerFlags(root, true)
	root.SetVersionTemplate(versionLine())
	for _, s := range config.Settings() {
		usage := s.Description + " (" + s.Name + ")"
		if s.Flag != "" && s.Switch {
			root.PersistentFlags().Bool(s.Flag, false, usage)
		} else if s.Flag != "" {
			root.PersistentFlags().String(s.Flag, s.Default, usage)
		}
	}
	root.AddCommand(
		serveCommand(), stdioCommand(), initCommand(), keyCommand(), importCommand(), importsCommand(),
		callCommand(), searchCommand(), conversationsCommand(), forgetCommand(), markCommand(), compactCommand(),
		loginCommand(), logoutCommand(), statusCommand(), checkCommand(), verifyCommand(), versionCommand(),
	)
	root.AddCommand(slices.Concat(setupCommands(), portalCommands(), enrichCommands(), portabilityCommands(),
		remoteCommands(), auditCommands(), bridgeCommands())...)
	return root
}

type runFunc = func(*cobra.Command, []string) error

// group returns a command that only holds others.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return fmt.Errorf("%s needs a subcommand", cmd.Name()) },
	}
	cmd.AddCommand(children...)
	return cmd
}

// withHost runs a command that needs the settings.
func withHost(run func(context.Context, *app.Host, []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		host, err := loadHost(cmd)
		if err == nil {
			err = checkMachine(cmd, host)
		}
		if err == nil {
			err = run(cmd.Context(), host, args)
		}
		if err != nil {
			return failure{err}
		}
		return nil
	}
}

// withVault runs a command that needs the open vault.
func withVault(run func(context.Context, *app.App, []string) error) runFunc {
	return withHost(func(ctx context.Context, host *app.Host, args []string) error {
		return onVault(ctx, host, func(a *app.App) error { return run(ctx, a, args) })
	})
}

func onVault(ctx context.Context, host *app.Host, run func(*app.App) error) error {
	a, err := host.Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(run(a), a.Close())
}

func loadHost(cmd *cobra.Command) (*app.Host, error) {
	flags := map[string]string{}
	for _, s := range config.Settings() {
		if flag := cmd.Flags().Lookup(s.Flag); flag != nil && flag.Changed {
			flags[s.Flag] = flag.Value.String()
		}
	}
	moved := config.MoveOldFolders(flags, os.Getenv)
	cfg, err := config.Load(flags, os.Getenv)
	for _, s := range config.Settings() {
		if s.Secret { // so that no program started from here inherits it
			_ = os.Unsetenv(s.Name) // fails only for a malformed name
		}
	}
	if err != nil {
		return nil, err
	}
	if cfg.Bridge.Answerer && !openToAnswerers(cmd) {
		return nil, errNotForAnswerers
	}
	host := &app.Host{Config: cfg, Log: slog.New(newLogHandler(cfg.Debug)), Command: cmd.Name()}
	for _, warning := range append(moved, cfg.Warnings...) {
		host.Log.Warn(warning)
	}
	return host, nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
