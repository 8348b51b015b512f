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
	var repair bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify every page, the database and the search index",
		Long: "Verify the tag of every page, SQLite's structures, and the search index against the content.\n" +
			"Without --repair it changes nothing, and may run while the vault is in use.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			var bar progress
			found, err := host.Storage().Check(ctx, func(stage string, done, total int) {
				bar.stages("Checking "+stage, done, total)
			})
			bar.clear()
			if err != nil {
				return err
			}
			if len(found.Problems) == 0 {
				return printText(fmt.Sprintf("OK: %s authentic, the database sound, and the index matches %s.",
					count(found.Pages, "page"), count(found.Items, "item")))
			}
			if err := printText("DAMAGED:\n- " + strings.Join(found.Problems, "\n- ")); err != nil {
				return err
			}
			if repair {
				return repairVault(ctx, host)
			}
			return errors.New("the vault is damaged. Stop every Mycelium process and run `mycelium check --repair`, " +
				"which keeps a copy of the damaged file and says if anything was lost; " +
				"or put back a backup with `mycelium restore FILE`")
		}),
	}
	cmd.Flags().BoolVar(&repair, "repair", false,
		"Rebuild a damaged vault and its index from all that can be read, keeping the damaged file")
	return cmd
}

func repairVault(ctx context.Context, host *app.Host) error {
	var bar progress
	result, err := host.Storage().Repair(ctx, bar.stages)
	bar.clear()
	if err != nil {
		return err
	}
	text := "REPAIRED: the vault was rebuilt, with a new index of " + count(result.Items, "item") + "."
	var losses []string
	if result.LostWrites > 0 {
		losses = append(losses, "the last "+count(result.LostWrites, "write")+
			" before the crash, or more, could not be saved from the write-ahead log")
	}
	if len(result.Partial) > 0 {
		losses = append(losses, "some rows of these tables could not be read, and are missing now: "+
			strings.Join(result.Partial, ", "))
	}
	if len(losses) == 0 {
		text += " Nothing was lost."
	}
	if result.Vectors {
		text += "\nIts vectors and its mindscape will be made again in the background, or by `mycelium enrich`."
	} else if result.Map {
		text += "\nIts mindscape will be drawn again in the background, or by `mycelium enrich`."
	}
	err = printText(text + "\nThe damaged file is at " + result.Aside +
		". `forget` does not reach it, so delete it once you are content.")
	if err != nil || len(losses) == 0 {
		return err
	}
	return fmt.Errorf("%s. Import your exports again to fill the gaps, "+
		"or put back a backup with `mycelium restore FILE`", strings.Join(losses, "; and "))
}
