package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/login"
	"mycelium/internal/app"
	"mycelium/internal/heap"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
)

const importHelp = `Import zips, folders or files. Each is recognised by its content:

  Assistants  ChatGPT, Claude.ai, Claude Code, Codex CLI, Gemini CLI, Gemini in Google Takeout, Open WebUI
  People      WhatsApp, Telegram, Slack, Discord, Messenger, Instagram, mail (mbox, eml),
              calendars (ics), contacts (vcf)
  Documents   Obsidian and other Markdown or text notes, PDF, DOCX, HTML, EPUB
  Health      Apple Health, Health Auto Export
  Others      Messages as CSV or JSON Lines, the MCP memory server's file, a Mycelium export, a V1 vault

It is safe to repeat: only what is new is added, and what you have forgotten stays out.
Import again with another --tz, --me or --date-order to correct what is stored.
To take an import back, see "mycelium imports".`

// importRun is one use of the import command.
type importRun struct {
	opts          sink.Options
	asJSON, watch bool
	remote        *login.Remote // set on a machine that is logged in
}

func importCommand() *cobra.Command {
	var run importRun
	cmd := &cobra.Command{
		Use:   "import PATH…",
		Short: "Import chats, notes, health data or another vault",
		Long:  importHelp,
		Example: "  mycelium import ~/Downloads/chatgpt-export.zip\n" +
			"  mycelium import --me Ana --tz Europe/Lisbon chat.txt\n" +
			"  mycelium import --watch ~/Notes ~/.claude/projects",
		Args: cobra.MinimumNArgs(1),
		RunE: withHost(func(ctx context.Context, host *app.Host, paths []string) error {
			exists, err := host.HasVault()
			if err != nil {
				return err
			}
			heap.AllowImport()
			if host.Login().Exists() {
				if run.remote, err = host.Login().Open(ctx); err != nil {
					return err
				}
				return run.on(ctx, nil, paths)
			}
			if run.opts.WholeVault = wholeVaultOptions(ctx, host); run.opts.DryRun && !exists {
				return sink.WithEmptyVault(ctx, vault.Options{Zone: host.Config.Zone}, func(v *vault.Vault) error {
					return run.on(ctx, v, paths)
				})
			}
			return onVault(ctx, host, func(a *app.App) error { return run.on(ctx, a.Vault, paths) })
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&run.opts.DryRun, "dry-run", false, "Report what would be imported, and store nothing")
	flags.BoolVar(&run.asJSON, "json", false, "Print the report as JSON")
	flags.BoolVar(&run.watch, "watch", false, "Keep running, and import files as they appear or change")
	flags.StringVar(&run.opts.Me, "me", "", "Your `name` in chats between people")
	flags.Func("tz", "Time `zone` of times that give none (default: the vault's)", func(name string) (err error) {
		if run.opts.Zone, err = time.LoadLocation(name); err != nil || name == "" {
			return errors.New("use an IANA zone name, such as Europe/Lisbon or UTC")
		}
		return nil
	})
	const orderUsage = "The `order` of dates such as 01/02/25: dmy, mdy or ymd (default: what the file shows)"
	flags.Func("date-order", orderUsage, func(text string) error {
		switch run.opts.DateOrder = importer.DateOrder(strings.ToLower(text)); run.opts.DateOrder {
		case importer.DayFirst, importer.MonthFirst, importer.YearFirst:
			return nil
		}
		return errors.New("use dmy, mdy or ymd")
	})
	cmd.MarkFlagsMutuallyExclusive("watch", "dry-run")
	addFindFlag(cmd)
	return cmd
}

func (run *importRun) on(ctx context.Context, v *vault.Vault, paths []string) error {
	bar := progress{bytes: true}
	defer bar.clear()
	run.opts.Progress = func(done, total int64) { bar.set("Importing", done, total) }
	if run.watch {
		return run.follow(ctx, v, paths, &bar)
	}
	report, err := run.once(ctx, v, paths)
	bar.clear()
	if err == nil && report.Damaged() {
		err = fmt.Errorf("the import is incomplete: %s. What could be read is in, and repeating the import is safe",
			report.Total().Damage)
	}
	return errors.Join(err, run.print(&report))
}

func (run *importRun) once(ctx context.Context, v *vault.Vault, paths []string) (sink.Report, error) {
	if run.remote != nil {
		return run.remote.Import(ctx, paths, run.opts)
	}
	return sink.Import(ctx, v, paths, run.opts)
}

func (run *importRun) follow(ctx context.Context, v *vault.Vault, paths []string, bar *progress) error {
	started := false
	tell := func(report sink.Report, err error) {
		if bar.clear(); !run.asJSON {
			report.Import = "" // undoing it would take back the whole day, and not just this round
		}
		if err == nil && (!started || report.Eventful()) {
			err = run.print(&report)
		}
		if err != nil {
			say("mycelium: %v", err)
		}
		if !started {
			say("Watching for changes. Press Ctrl-C to stop.")
		}
		started = true
	}
	if run.remote != nil {
		return run.remote.Watch(ctx, paths, run.opts, tell)
	}
	return sink.Watch(ctx, v, paths, run.opts, tell)
}

func (run *importRun) print(report *sink.Report) error {
	switch {
	case run.asJSON:
		return printJSON(report)
	case len(report.Files) > 0:
		return printText(describeImport(report))
	}
	return nil
}
