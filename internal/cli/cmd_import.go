package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/jobs"
	"mycelium/internal/vault"
)

func importCommand() *cobra.Command {
	var opts jobs.ImportOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "import PATH…",
		Short:   "Import ChatGPT and Claude exports",
		Long:    "Import exports given as zips, folders or files; each is recognised by its content.\nIt is safe to repeat: only what is new is added.",
		Example: "  mycelium import ~/Downloads/chatgpt-export.zip",
		Args:    cobra.MinimumNArgs(1),
		RunE: withHost(func(ctx context.Context, host *app.Host, paths []string) error {
			exists, err := host.HasVault()
			if err != nil {
				return err
			}
			opts.WholeVault = wholeVaultOptions(ctx, host)
			if opts.DryRun && !exists {
				return runImport(ctx, nil, paths, opts, asJSON)
			}
			return onVault(ctx, host, func(a *app.App) error { return runImport(ctx, a.Vault, paths, opts, asJSON) })
		}),
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "Report what would be imported, and store nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print the report as JSON")
	return cmd
}

func runImport(ctx context.Context, v *vault.Vault, paths []string, opts jobs.ImportOptions, asJSON bool) error {
	bar := progress{bytes: true}
	opts.Progress = func(done, total int64) { bar.set("Importing", done, total) }
	report, err := jobs.Import(ctx, v, paths, opts)
	bar.clear()
	if err == nil && report.Damaged() {
		err = errors.New("part of the input could not be read, so the import is incomplete; get the export again and repeat it")
	}
	switch {
	case asJSON:
		return errors.Join(err, printJSON(report))
	case len(report.Files) > 0:
		return errors.Join(err, printText(describeImport(&report)))
	}
	return err
}

// ignoredShown is how many files that are not exports the report names. A
// ChatGPT zip holds hundreds of images.
const ignoredShown = 5

func describeImport(report *jobs.ImportReport) string {
	var b strings.Builder
	for _, file := range report.Files {
		fmt.Fprintf(&b, "%s: ", file.Name)
		if file.Format != "" {
			fmt.Fprintf(&b, "%s, ", file.Format)
		}
		fmt.Fprintf(&b, "%s, %s\n", count(file.Conversations, "conversation"), count(file.Messages, "message"))
		for _, note := range file.Notes {
			fmt.Fprintf(&b, "  %s\n", note)
		}
		if file.MoreNotes > 0 {
			fmt.Fprintf(&b, "  and %s\n", count(file.MoreNotes, "more note"))
		}
		if file.Damage != nil {
			fmt.Fprintf(&b, "  not read in full: %s\n", file.Damage)
		}
	}
	shown := report.Ignored[:min(len(report.Ignored), ignoredShown)]
	for _, note := range shown {
		fmt.Fprintf(&b, "Ignored: %s\n", note)
	}
	if more := len(report.Ignored) - len(shown) + report.MoreIgnored; more > 0 {
		fmt.Fprintf(&b, "Ignored: %s\n", count(more, "more file"))
	}
	fmt.Fprintf(&b, "Messages: %s\n", describeTally(report.Messages, report.Total().Skipped))
	for _, kind := range []struct {
		label string
		jobs.Tally
	}{
		{"Documents", report.Documents}, {"Facts", report.Facts}, {"Entities", report.Entities}, {"Links", report.Links}, {"Tasks", report.Tasks},
		{"Mind files", report.MindFiles}, {"Attachments", report.Attachments}, {"Health days", report.HealthDays},
	} {
		if kind.Tally != (jobs.Tally{}) {
			fmt.Fprintf(&b, "%s: %s\n", kind.label, describeTally(kind.Tally, 0))
		}
	}
	if report.DryRun {
		b.WriteString("This was a dry run: nothing was stored.\n")
	}
	return b.String()
}

func describeTally(t jobs.Tally, skipped int) string {
	text := fmt.Sprintf("%d new, %d duplicates, %d skipped", t.New, t.Duplicate, skipped+t.Forgotten)
	if t.Forgotten > 0 {
		text += " (" + humanize.Comma(int64(t.Forgotten)) + " forgotten earlier, which an import never brings back)"
	}
	return text
}
