package cli

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

func importsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "imports",
		Short: "List past imports, or undo one",
		Long: "List every import, latest first, with its id, time, files, flags and counts.\n" +
			"What a hook, a followed folder or a phone sends in one day is one import.",
		Example: "  mycelium imports\n  mycelium imports undo k3v7qh2m5a",
		Args:    cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			return onVault(ctx, host, func(a *app.App) error { return listImports(ctx, a.Vault, asJSON) })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print the list as JSON")
	cmd.AddCommand(undoCommand())
	return cmd
}

func listImports(ctx context.Context, v *vault.Vault, asJSON bool) error {
	var imports []memory.Import
	err := v.Read(ctx, memory.Owner, func(r *vault.Reader) (err error) {
		imports, err = service.Imports(r)
		return err
	})
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(imports)
	case len(imports) == 0:
		return printText("No import is recorded yet.")
	}
	var b strings.Builder
	for _, record := range imports {
		b.WriteString(describeRecord(record))
	}
	return printText(b.String())
}

func describeRecord(i memory.Import) string {
	const filesNamed = 3
	words := []string{i.ID + " ", i.Started.Format(memory.Minute) + " ", string(i.Via), i.Client}
	for _, flag := range [][2]string{{"--tz", i.Flags.Zone}, {"--me", i.Flags.Me},
		{"--date-order", i.Flags.DateOrder}} {
		if flag[1] != "" {
			words = append(words, flag[0], quoted(flag[1]))
		}
	}
	for _, file := range i.Files[:min(len(i.Files), filesNamed)] {
		words = append(words, quoted(file))
	}
	if more := len(i.Files) - filesNamed; more > 0 {
		words = append(words, "and "+count(more, "more file"))
	}
	text := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ") + "\n"
	for _, t := range sink.Labelled(i.Counts) {
		text += fmt.Sprintf("  %s: %s\n", t.Label, describeTally(t.Tally, 0))
	}
	if !i.Finished {
		text += "  It did not finish.\n"
	}
	if i.Within != "" {
		text += "  It came in an export, with import " + i.Within + ".\n"
	}
	return text
}

// quoted makes a name safe to show, and shows where it ends.
func quoted(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func undoCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "undo ID",
		Short: "Take an import back",
		Long: "Remove what that import alone brought, and restore what it changed. Later edits, marks and\n" +
			"forgets stand. You can import the files again, but --watch and hooks do not bring them back.\n" +
			"Without --yes it shows what it would do, and changes nothing unless you agree at a terminal.",
		Example: "  mycelium imports undo k3v7qh2m5a --yes",
		Args:    cobra.ExactArgs(1),
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) error {
			return onVault(ctx, host, func(a *app.App) error { return undoImport(ctx, a.Vault, args[0], yes) })
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "Undo it without asking")
	return cmd
}

func undoImport(ctx context.Context, v *vault.Vault, id string, yes bool) error {
	if !yes {
		if agreed, err := previewUndo(ctx, v, id); err != nil || !agreed {
			return err
		}
	}
	done, err := v.Undo(ctx, memory.Owner, id)
	if err != nil {
		return err
	}
	return printText("Undid import " + done.Import.ID + ".\n" + describeUndo(done, "Removed", "Restored", "Kept"))
}

// previewUndo shows what an undo would do, and asks a person at a terminal whether to go on.
func previewUndo(ctx context.Context, v *vault.Vault, id string) (agreed bool, err error) {
	var plan vault.Undoing
	err = v.Read(ctx, memory.Owner, func(r *vault.Reader) (err error) {
		plan, err = service.PreviewUndo(r, id)
		return err
	})
	if err == nil {
		err = printText(describeRecord(plan.Import) + describeUndo(plan, "Would remove", "Would restore", "Would keep"))
	}
	if err == nil && isTerminal(os.Stdin) {
		var answer string
		answer, err = askLine(ctx, bufio.NewReader(os.Stdin), "Undo it? [y/N] ")
		agreed = strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
	}
	if err == nil && !agreed {
		err = printText("Nothing was changed. Add --yes to undo it.")
	}
	return agreed, err
}

func describeUndo(u vault.Undoing, removed, restored, kept string) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(u.Removed)) {
		parts = append(parts, count(u.Removed[kind], strings.ReplaceAll(string(kind), "_", " ")))
	}
	if health := u.Import.Counts["health"]; health.New+health.Updated > 0 {
		parts = append(parts, "its health figures for "+count(health.New+health.Updated, "day"))
	}
	if len(parts) == 0 {
		parts = []string{"nothing"}
	}
	text := removed + " " + strings.Join(parts, ", ") + ".\n"
	if u.Restored > 0 {
		text += restored + " " + count(u.Restored, "item") + " that it changed.\n"
	}
	if u.Kept > 0 {
		text += kept + " " + humanize.Comma(int64(u.Kept)) +
			" that another import also brought, that you had before, or that you have edited since.\n"
	}
	return text
}
