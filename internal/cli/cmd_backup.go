package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

// stages shows the progress of work that counts in ints.
func (p *progress) stages(stage string, done, total int) { p.set(stage, int64(done), int64(total)) }

// withExistingVault is [withVault] for a command that copies the vault, for which
// creating an empty one would hide a mistaken data folder.
func withExistingVault(run func(ctx context.Context, a *app.App, path string) error) runFunc {
	return withHost(func(ctx context.Context, host *app.Host, args []string) error {
		exists, err := host.HasVault()
		if err == nil && !exists {
			err = memory.Errorf(memory.NotFound,
				"there is no vault at %s: check MYCELIUM_DATA_DIR, or run `mycelium init`", host.Config.DB)
		}
		if err != nil {
			return err
		}
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		return onVault(ctx, host, func(a *app.App) error { return run(ctx, a, path) })
	})
}

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write an encrypted, verified copy of the vault",
		Long: "Write a consistent copy of the vault to a new file, sealed under the same recovery key,\n" +
			"and read it back to verify it. The file's folder must exist. The vault may be in use.",
		Example: "  mycelium backup /mnt/usb/mycelium-june.backup",
		Args:    cobra.ExactArgs(1),
		RunE: withExistingVault(func(ctx context.Context, a *app.App, path string) error {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				return memory.Errorf(memory.Invalid,
					"%s is a folder: name a new file, such as %s", path, filepath.Join(path, "mycelium.backup"))
			}
			var bar progress
			b, err := a.Vault.Backup(ctx, path, false, bar.stages)
			bar.clear()
			if err != nil {
				return err
			}
			return printText(fmt.Sprintf("Backed up to %s (%s, verified). Only the current recovery key opens it.",
				b.Path, humanize.Bytes(uint64(b.Bytes))))
		}),
	}
}

func restoreCommand() *cobra.Command {
	var withForgotten bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Replace the vault with a backup",
		Long: "Verify a backup and put it in the vault's place. The current vault is set aside, never deleted,\n" +
			"and no other process may have it open. What you have forgotten, marked sensitive or withdrawn\nsince " +
			"the backup stays so.\n" +
			"A backup from before a key rotation needs its older key on stdin.",
		Example: "  mycelium restore /mnt/usb/mycelium-june.backup",
		Args:    cobra.ExactArgs(1),
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			var bar progress
			ask := func() (keys.Key, error) { return readKey(ctx, "The backup's own recovery key: ") }
			r, err := host.Storage().Restore(ctx, path, withForgotten, ask, bar.stages)
			bar.clear()
			if err != nil {
				return err
			}
			text := "Restored " + path
			if !r.Taken.IsZero() {
				text += ", taken " + r.Taken.Format(time.DateTime)
			}
			text += ". The current recovery key opens the vault.\n"
			if r.Aside != "" {
				text += fmt.Sprintf("Carried over from the earlier vault: %d forgotten, %d marked sensitive, "+
					"%d withdrawn.\n",
					r.Forgotten, r.Marked, r.Withdrawn)
			}
			if r.Forgotten > 0 {
				text += "To bring back what was forgotten, restore the backup again with --with-forgotten.\n"
			}
			if r.Unread {
				text += "The earlier vault could not be read in full, so what you forgot, marked or withdrew " +
					"since the backup may be back: do that again.\n"
			}
			if r.Aside != "" {
				text += "The earlier vault is kept as " + r.Aside +
					"; restore that to undo this, or delete it once you are sure.\n"
			}
			if r.AuthAside != "" {
				text += "The auth store belonged to another key and is kept as " + r.AuthAside +
					"; clients must sign in again.\n"
			}
			return printText(text)
		}),
	}
	cmd.Flags().BoolVar(&withForgotten, "with-forgotten", false, "Also bring back what was forgotten since the backup")
	return cmd
}
