package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/autostart"
	"mycelium/internal/admin/connect"
	"mycelium/internal/app"
	"mycelium/internal/config"
)

func serviceCommand() *cobra.Command {
	command := func(use, short string, run func(context.Context, *app.Host) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs,
			RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error { return run(ctx, host) })}
	}
	return group("service", "Keep `serve`, followed folders and daily backups running across logins",
		serviceInstallCommand(), serviceRunCommand(),
		command("status", "Say whether the service is running, and what it does", printServiceStatus),
		command("start", "Start the service, or restart it", startService),
		command("stop", "Stop the service until the next login", func(_ context.Context, host *app.Host) error {
			if err := host.Autostart().Stop(); err != nil {
				return err
			}
			return printText("Stopped the service. It starts again at your next login, " +
				"or with `mycelium service start`.")
		}),
		command("uninstall", "Stop the service and remove it", func(_ context.Context, host *app.Host) error {
			switch err := host.Autostart().Uninstall(); {
			case errors.Is(err, autostart.ErrNotInstalled):
				return printText("The service was not installed.")
			case err != nil:
				return err
			}
			return printText("Removed the service. The vault and its backups are untouched.")
		}),
	)
}

func serviceInstallCommand() *cobra.Command {
	var follow []string
	var backupDir string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Start the service now, and at every login",
		Long: "Install a service for this user that runs `serve`, follows folders and makes daily backups.\n" +
			"Running this again replaces the service, so give every flag that you want each time.",
		Example: "  mycelium service install --follow ~/Notes --backup ~/Dropbox/mycelium",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = withHost(func(ctx context.Context, host *app.Host, _ []string) error {
		plan := autostart.Plan{}
		for _, path := range follow {
			full, err := filepath.Abs(path)
			if _, missing := os.Stat(full); err != nil || missing != nil {
				return fmt.Errorf("cannot follow %s: there is no such folder", path)
			}
			plan.Follow = append(plan.Follow, full)
		}
		for _, l := range optionalListeners {
			if flag := cmd.Flags().Lookup(l.flag); flag.Changed {
				plan.Flags = append(plan.Flags, "--"+l.flag+"="+flag.Value.String())
			}
		}
		return installService(ctx, host, plan, backupDir)
	})
	cmd.Flags().StringArrayVar(&follow, "follow", nil, "Keep importing this `FOLDER` as it changes; repeat it for more")
	cmd.Flags().StringVar(&backupDir, "backup", "", "Make a backup each day in this `FOLDER` ("+config.BackupDir+")")
	addListenerFlags(cmd, false)
	return cmd
}

func installService(ctx context.Context, host *app.Host, plan autostart.Plan, backupDir string) error {
	if host.Config.File == "" {
		return errors.New("this account has no home folder to keep a service in: set HOME")
	}
	// Left out, a token would leave the service open to callers that this shell's `serve` refuses.
	for _, s := range config.Settings() {
		if s.Secret && !s.EnvOnly && host.Config.Origin(s.Name) == config.FromEnv {
			return fmt.Errorf("%s is only in this shell's environment, where the service cannot see it: move it to %s",
				s.Name, host.Config.File)
		}
	}
	entry, err := prepareEntry(ctx, host, false)
	if err == nil && backupDir != "" {
		entry.Env[config.BackupDir], err = makeBackupFolder(backupDir)
	}
	if err != nil {
		return err
	}
	plan.Program, plan.Settings = entry.Command, entry.Env
	if finding := host.ExaminePlan(ctx, plan); finding.Level == app.Problem {
		return errors.New(finding.Text + " " + finding.Remedy)
	}
	if err := host.Autostart().Install(plan); err != nil {
		return err
	}
	return startService(ctx, host)
}

// makeBackupFolder makes only the last folder of the path, because a missing parent may be a disk that is not mounted.
func makeBackupFolder(path string) (string, error) {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("cannot make the folder for backups (%w): check its path, or connect its disk", err)
	}
	return filepath.Abs(path)
}

// startService waits to see the service run, or fail.
func startService(ctx context.Context, host *app.Host) error {
	service := host.Autostart()
	if err := service.Start(); err != nil {
		return err
	}
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end) && ctx.Err() == nil; {
		if state := service.State(ctx); state.Running || state.Failure != "" {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return printServiceStatus(ctx, host)
}

func printServiceStatus(ctx context.Context, host *app.Host) error {
	plan, err := host.Autostart().Plan()
	if err != nil {
		return err
	}
	c, err := app.ConfigOf(connect.Entry{Env: plan.Settings})
	if err != nil {
		return err
	}
	finding := host.ExamineService(ctx)
	lines := []string{finding.Text, "Vault:     " + c.DB, "Backups:   daily, in " + c.Backup.Dir}
	if c.Backup.Dir == "" {
		lines[2] = "Backups:   none; install it again with --backup FOLDER"
	}
	for _, folder := range plan.Follow {
		lines = append(lines, "Following: "+folder)
	}
	if len(plan.Flags) > 0 {
		lines = append(lines, "Flags:     "+strings.ReplaceAll(strings.Join(plan.Flags, " "), "=true", ""))
	}
	if err := printText(strings.Join(lines, "\n")); err != nil || finding.Level == app.Fine {
		return err
	}
	say("%s", finding.Remedy)
	return errReported
}
