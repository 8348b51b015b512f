package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/storage"
	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

func keyRotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate",
		Short: "Reseal the vault under a new recovery key",
		Long: "Reseal the vault and the auth store under a new recovery key.\n" +
			"No other process may have the vault open, and no other vault may use the stored key.\n" +
			"With the keychain or a key file, the new key is made and stored for you. With env, 1password or a\n" +
			"systemd credential it is read from stdin: save it first. Older backups still need the old key.",
		Args: noKeyArgument,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			var bar progress
			ask := func(where string) (keys.Key, bool, error) { return readNewKey(ctx, where) }
			r, err := host.Storage().Rotate(ctx, ask, bar.stages)
			bar.clear()
			if err != nil {
				return err
			}
			return printText(describeRotation(host, &r))
		}),
	}
}

// readNewKey is an [storage.AskKey]. A typed key is asked for twice, against a slip.
func readNewKey(ctx context.Context, where string) (key keys.Key, typed bool, err error) {
	say("Mycelium cannot write to %s, so the new key comes from stdin. "+
		"Make it with `openssl rand -hex 32`, and save it first.", where)
	key, err = readKey(ctx, "New recovery key: ")
	if err != nil || !isTerminal(os.Stdin) {
		return key, false, err
	}
	again, err := readKey(ctx, "The same again: ")
	if err == nil && again != key {
		err = memory.Errorf(memory.BadKey, "the two keys differ, so nothing was changed: try again")
	}
	return key, true, err
}

func describeRotation(host *app.Host, r *storage.Rotation) string {
	text := "The vault is sealed under a new recovery key"
	switch {
	case r.Waiting:
		text += ". Put it in " + r.Where + " now, and run `mycelium status`.\n" +
			"Until the new key has opened the vault once, the old one can get it: " +
			"`mycelium key show --new` prints it.\n"
	case !r.Stored:
		text += ". Put it in " + r.Where + " now: the old one no longer opens the vault.\n"
	case isTerminal(os.Stdout):
		text += ", which is in " + r.Where + ".\n\n    " + r.Key.Hex() +
			"\n\nKeep a copy of this key away from this machine.\n"
	default:
		text += ", which is in " + r.Where + ".\n" +
			"Run `mycelium key show` and keep a copy of it away from this machine.\n"
	}
	if host.Config.SystemKey != "" {
		text += "Remove SYSTEM_KEY: it belongs to the old key, and Mycelium derives the new one itself.\n"
	}
	if r.Source == keys.SourceOnePassword && host.Config.OPSystem != "" {
		text += "Remove MYCELIUM_OP_SYSTEM: it belongs to the old key, and Mycelium derives the new one itself.\n"
	}
	text += "Older backups, and vaults set aside by a restore or a repair, still need the old key"
	if r.Replaced != "" {
		return text + ": `mycelium key show --replaced " + r.Replaced + "` prints it. Make a new backup now."
	}
	return text + ", as does any other vault that shared it: keep it. Make a new backup now."
}
