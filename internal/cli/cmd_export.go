package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/export"
)

func portabilityCommands() []*cobra.Command {
	return []*cobra.Command{exportCommand(), backupCommand(), restoreCommand()}
}

func exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Write everything out in open formats",
		Long: "Write the whole vault into a new or empty folder, as JSON Lines, CSV and plain files.\n" +
			"It is not encrypted. `mycelium import DIR` reads it back with nothing lost.",
		Example: "  mycelium export ~/mycelium-export",
		Args:    cobra.ExactArgs(1),
		RunE: withExistingVault(func(ctx context.Context, a *app.App, dir string) error {
			accesses, err := a.Accesses(ctx, vault.AccessFilter{})
			if memory.CodeOf(err) == memory.Damaged { // no reason to leave the content behind
				a.Log.Warn("the access log is damaged, and is exported only in part")
			} else if err != nil {
				return err
			}
			var bar progress
			n, err := export.Vault(ctx, a.Vault, dir, accesses, bar.stages)
			bar.clear()
			if err != nil {
				return err
			}
			return printText(fmt.Sprintf("Exported the vault to %s: %s, %s, %s and all the rest.\n"+
				"It is not encrypted, it includes what is marked sensitive, and `forget` does not reach it.",
				dir, count(n.Messages, "message"), count(n.Documents, "document"), count(n.Attachments, "attachment")))
		}),
	}
}
