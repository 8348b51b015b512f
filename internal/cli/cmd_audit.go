package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

type auditOptions struct {
	vault.AccessFilter
	from, to      string
	limit         uint
	summary, json bool
}

func auditCommands() []*cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show which client called which tool, and when",
		Long: "Show the access log, oldest first: which client called which tool, and when.\n" +
			"It never holds arguments or replies. Calls to a running server appear within a few seconds.",
		Example: "  mycelium audit --from today --client claude\n  mycelium audit --tool forget\n  mycelium " +
			"audit --summary",
		Args: cobra.NoArgs,
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error { return o.run(ctx, a) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Client, "client", "", "Only clients whose name holds this `text`")
	flags.StringVar(&o.Tool, "tool", "", "Only calls of the tool with this `name`")
	flags.StringVar(&o.from, "from", "", "Only calls from this `date` or time on, or as recent as 90m or 12h")
	flags.StringVar(&o.to, "to", "", "Only calls up to and including this `date` or time")
	flags.BoolVar(&o.Failed, "failed", false, "Only calls that failed")
	flags.UintVar(&o.limit, "limit", 100, "Show only this `number` of the latest lines; 0 shows all")
	flags.BoolVar(&o.summary, "summary", false,
		"One line for each client, tool and result, with its total and its latest time")
	flags.BoolVar(&o.json, "json", false, "Print JSON")
	return []*cobra.Command{cmd}
}

func (o *auditOptions) run(ctx context.Context, a *app.App) error {
	now := a.Vault.Now()
	if err := o.readDates(now); err != nil {
		return err
	}
	entries, err := a.Accesses(ctx, o.AccessFilter)
	if err != nil {
		return err
	}
	if o.summary {
		entries = vault.AccessTotals(entries)
	}
	if total := uint(len(entries)); o.limit > 0 && total > o.limit {
		entries = entries[total-o.limit:]
		defer say("These are the latest %d of %s; --limit 0 shows all.", o.limit, count(int(total), "line"))
	}
	switch {
	case o.json:
		return printJSON(entries)
	case len(entries) > 0:
		return printAccesses(entries, now.Location())
	case o.AccessFilter != vault.AccessFilter{}:
		say("No calls match. Drop a filter, or see the names with `mycelium audit --summary`.")
	default:
		say("No calls have been logged yet.")
	}
	return nil
}

func (o *auditOptions) readDates(now time.Time) error {
	if age, err := time.ParseDuration(o.from); err == nil && age > 0 {
		o.From = now.Add(-age)
	} else if o.from != "" {
		m, err := memory.ParseMoment("--from", o.from, now)
		if err != nil {
			return err
		}
		o.From = m.Start
	}
	if o.to == "" {
		return nil
	}
	m, err := memory.ParseMoment("--to", o.to, now)
	if o.To = m.End(); err == nil && !o.From.Before(o.To) {
		return errors.New("--from is later than --to; swap them")
	}
	return err
}

// printAccesses puts the client last, so that a name cannot pose as a column.
func printAccesses(entries []vault.Access, zone *time.Location) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(when, tool, result, calls, client string) {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", when, tool, result, calls, client) // Flush reports it
	}
	row("TIME ("+zone.String()+")", "TOOL", "RESULT", "CALLS", "CLIENT")
	for _, e := range entries {
		result := "ok"
		if e.Failed {
			result = "failed"
		}
		row(e.Time.Format(time.DateTime), e.Tool, result, strconv.Itoa(e.Calls), cmp.Or(e.Client, "(unnamed)"))
	}
	return table.Flush()
}
