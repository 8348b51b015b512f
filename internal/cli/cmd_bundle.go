package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/storage"
	"mycelium/internal/app"
	"mycelium/internal/fsutil"
)

// bundleCommand is what Claude Desktop's bundle runs. Its users may have no terminal, so it gives them their recovery
// key as a file, in the folder that they chose while installing. The key never passes through the model.
func bundleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "bundle FOLDER", Short: "Serve MCP for the desktop bundle", Hidden: true, Args: cobra.MaximumNArgs(1),
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) error {
			if host.Login().Exists() {
				return host.RelayStdio(ctx, os.Stdin, os.Stdout)
			}
			a, setup, err := host.Init(ctx)
			if err != nil {
				return err
			}
			if err := copyKeyOnce(host, setup, append(args, "")[0]); err != nil {
				say("mycelium: no copy of the recovery key was saved: %v. "+
					"Choose another folder in the extension's settings.", err)
			}
			return errors.Join(runStdio(ctx, a, nil), a.Close())
		}),
	}
}

const keyCopyText = `This is the recovery key of your Mycelium vault:

    %s

Without it, nobody can open the vault or its backups on another computer.
With it, anyone who has a copy of the vault can read everything in it.

Put the key in your password manager, or print this page. Then delete this file.
To get the file again, choose another folder in the settings of the Mycelium extension.

The vault is at %s
`

// copyKeyOnce writes the key to a new file in folder. It does so once for each folder and key, so that a file which
// the person has put away and deleted does not come back.
func copyKeyOnce(host *app.Host, setup storage.Setup, folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() || !filepath.IsAbs(folder) {
		return fmt.Errorf("%q is not a folder", folder)
	}
	if fsutil.Within(host.Config.DataDir, folder) {
		return errors.New("the key must not be kept with the vault")
	}
	receipt := filepath.Join(filepath.Dir(host.Config.DB), "key-copied")
	done := fmt.Sprintf("%x\n", sha256.Sum256([]byte("key copy\x00"+setup.Key.Hex()+folder)))
	if earlier, _ := os.ReadFile(receipt); string(earlier) == done { // a missing file differs
		return nil
	}
	text := fmt.Appendf(nil, keyCopyText, setup.Key.Hex(), host.Config.DB)
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint(" ", n) {
		path := filepath.Join(folder, "Mycelium recovery key"+suffix+".txt")
		err := fsutil.WriteNew(path, text)
		if there, _ := os.ReadFile(path); string(there) == string(text) { // perhaps from a second process
			return fsutil.WriteFile(receipt, []byte(done))
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}
