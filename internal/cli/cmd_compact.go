package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func compactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compact",
		Short: "Give the vault's free space back to the disk",
		Long: "Rewrite the vault without the space that forgetting, an undo or a refused upload has freed.\n" +
			"It needs room for two more copies meanwhile. Other processes can read, and their writes wait.",
		Args: cobra.NoArgs,
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error {
			before := vaultSize(a.Config.DB)
			done, err := a.Vault.Compact(ctx)
			if err != nil {
				return err
			}
			if !done {
				return printText("Compacted. The file will shrink once another process has finished reading it.")
			}
			after := vaultSize(a.Config.DB)
			return printText(fmt.Sprintf("The vault took %s, and now takes %s.",
				humanize.Bytes(uint64(before)), humanize.Bytes(uint64(after))))
		}),
	}
}

// vaultSize returns the bytes of a vault and its write-ahead log.
func vaultSize(path string) (bytes int64) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}
