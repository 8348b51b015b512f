package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Verify every page, the database and the search index",
		Long:  "Verify the tag of every page, SQLite's structures, and the search index against the content.\nIt changes nothing, and may run while the vault is in use.",
		Args:  cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			var bar progress
			found, err := host.Check(ctx, func(stage string, done, total int) { bar.set("Checking "+stage, int64(done), int64(total)) })
			bar.clear()
			if err != nil {
				return err
			}
			if len(found.Problems) == 0 {
				return printText(fmt.Sprintf("OK: %s authentic, the database sound, and the index matches %s.", count(found.Pages, "page"), count(found.Items, "item")))
			}
			return errors.Join(
				printText("DAMAGED:\n- "+strings.Join(found.Problems, "\n- ")),
				fmt.Errorf("the vault is damaged. Stop every Mycelium process, keep a copy of %s and any -wal file beside it, and put back your latest backup", host.Config.DB))
		}),
	}
}
