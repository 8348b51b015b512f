package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mycelium/internal/admin/storage"
	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

func initCommand() *cobra.Command {
	var afresh bool
	cmd := &cobra.Command{
		Use:     "init",
		Aliases: []string{"set-keys"},
		Short:   "Make the recovery key and the vault",
		Long: "Make the recovery key and the vault. Neither is ever replaced.\n" +
			"A new key is printed only to a terminal.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			create := storage.CreateAnother
			if afresh {
				create = storage.CreateAfresh
			}
			a, setup, err := host.OpenOrCreate(ctx, create)
			if err != nil {
				return err
			}
			return errors.Join(printText(describeSetup(host, setup, os.Stdout)), a.Close())
		}),
	}
	cmd.Flags().BoolVar(&afresh, "new", false,
		"Make an empty vault even though an earlier one is missing from this place")
	return cmd
}

// describeSetup says what init did, for writing to out.
func describeSetup(host *app.Host, setup storage.Setup, out *os.File) string {
	if !setup.NewVault {
		return fmt.Sprintf("Already set up; nothing was changed.\nVault: %s\nKey:   in %s", host.Config.DB, setup.Where)
	}
	text := fmt.Sprintf("Created a vault at %s\nIts recovery key is in %s.\n\n", host.Config.DB, setup.Where)
	if setup.New && isTerminal(out) {
		text += "    " + setup.Key.Hex() + "\n\nKeep a copy of this key"
	} else {
		text += "Run `mycelium key show` and keep a copy of the key"
	}
	return text + " away from this machine: without it, nobody can open the vault.\n\n" +
		"Next, bring in your history with `mycelium import EXPORT.zip`,\n" +
		"and connect an assistant with `mycelium connect CLIENT`."
}

func keyCommand() *cobra.Command {
	return group("key", "Show, restore or rotate the recovery key",
		keyShowCommand(), keyRotateCommand(),
		&cobra.Command{
			Use:   "restore",
			Short: "Store a recovery key read from stdin",
			Long:  "Read a recovery key from stdin, check it against the vault, and store it on this machine.",
			Args:  noKeyArgument,
			RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
				key, err := readKey(ctx, "Recovery key: ")
				if err != nil {
					return err
				}
				found, err := host.Storage().RestoreKey(ctx, key)
				if err != nil {
					return err
				}
				return printText("The recovery key is in " + found.Where + ".")
			}),
		})
}

// noKeyArgument is [cobra.NoArgs], whose own message would repeat the key.
func noKeyArgument(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("key %s takes the key on stdin, never as an argument, where other programs can see it",
			cmd.Name())
	}
	return nil
}

func keyShowCommand() *cobra.Command {
	var replaced string
	var waiting bool
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Print the recovery key",
		Args:  cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) (err error) {
			var found keys.Result
			switch {
			case replaced != "":
				found, err = host.Storage().ReplacedKey(ctx, replaced)
			case waiting:
				found, err = host.Storage().NewKey(ctx)
			default:
				found, err = host.Key(ctx)
			}
			if err != nil {
				return err
			}
			return printText(found.Key.Hex())
		}),
	}
	cmd.Flags().StringVar(&replaced, "replaced", "",
		"Print an earlier key instead, given the `DATE-ID` that ends its name")
	cmd.Flags().BoolVar(&waiting, "new", false,
		"Print the key that was piped into the last rotation, if it has yet to open the vault")
	cmd.MarkFlagsMutuallyExclusive("replaced", "new")
	return cmd
}

// maxKeyInput bounds what is read as a key, white space and all.
const maxKeyInput = 4096

// readSecret reads from stdin, without echo on a terminal.
func readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, maxKeyInput)) }
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() {
			_ = term.Restore(fd, state) // or an interrupt would leave echo off
			say("")
		}()
		fmt.Fprint(os.Stderr, prompt)
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	text, err := interruptibly(ctx, read)
	return string(text), err
}

// readKey reads a key with [readSecret].
func readKey(ctx context.Context, prompt string) (keys.Key, error) {
	text, err := readSecret(ctx, prompt)
	if err != nil {
		return keys.Key{}, err
	}
	if strings.TrimSpace(text) == "" {
		return keys.Key{}, memory.Errorf(memory.BadKey,
			"no key was given on stdin: type its 64 hex digits, or pipe them in")
	}
	return keys.Parse(text)
}

// interruptibly returns what read does, or gives up on it when ctx ends.
func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
