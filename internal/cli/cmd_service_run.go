package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/autostart"
	"mycelium/internal/app"
	"mycelium/internal/transfer/sink"
)

// retryPause is how long the service waits before it tries again what has failed.
const retryPause = 30 * time.Second

// serviceRunCommand is what the system's service manager runs.
func serviceRunCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run DIR", Short: "Be the service", Hidden: true, Args: cobra.ExactArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		service := autostart.Service{Dir: args[0]}
		for {
			err := service.Run(cmd.Context(), func(ready func(string)) error { return runService(cmd, service, ready) })
			if err == nil {
				return nil
			}
			// The Task Scheduler, unlike systemd and launchd, does not restart a program that fails.
			if runtime.GOOS != "windows" || errors.Is(err, autostart.ErrNotInstalled) || !pause(cmd.Context()) {
				return failure{err}
			}
		}
	}
	addListenerFlags(cmd, false)
	return cmd
}

func runService(cmd *cobra.Command, service autostart.Service, ready func(address string)) error {
	plan, err := service.Plan()
	for name, value := range plan.Settings {
		err = errors.Join(err, applySettings([]string{name + "=" + value}))
	}
	if err = errors.Join(err, cmd.Flags().Parse(plan.Flags)); err != nil {
		return err
	}
	host, err := loadHost(cmd)
	if err != nil {
		return err
	}
	// The vault's disk may not be mounted yet. A new, empty vault in its place would go unnoticed.
	if exists, err := host.HasVault(); err == nil && !exists {
		return fmt.Errorf("there is no vault at %s", host.Config.DB)
	}
	return onVault(cmd.Context(), host, func(a *app.App) error {
		ctx, stop := context.WithCancel(cmd.Context())
		var followers sync.WaitGroup
		defer followers.Wait()
		defer stop()
		for _, folder := range plan.Follow {
			followers.Go(func() { followFolder(ctx, a, folder) })
		}
		var builders []func() (app.Service, error)
		for _, build := range slices.Insert(chosenListeners(cmd, host.Config), 0, (*app.App).Portal) {
			builders = append(builders, func() (app.Service, error) { return build(a) })
		}
		var first sync.Once
		return a.Serve(ctx, builders, func(name, url string) {
			announce(name, url)
			first.Do(func() { ready(url) })
		})
	})
}

// followFolder is `import --watch` that outlasts any failure, such as a disk that is not there at login.
func followFolder(ctx context.Context, a *app.App, folder string) {
	var last string
	warn := func(_ sink.Report, err error) {
		if err != nil && err.Error() != last {
			last = err.Error()
			a.Log.Warn("following " + folder + ": " + last)
		}
	}
	for {
		err := sink.Watch(ctx, a.Vault, []string{folder}, sink.Options{}, warn)
		if warn(sink.Report{}, err); err == nil || !pause(ctx) {
			return
		}
	}
}

// pause waits before a retry, and reports whether to go on.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}
