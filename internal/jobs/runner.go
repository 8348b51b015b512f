package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

const (
	pollGap   = 2 * time.Second
	leaseTerm = 12 * time.Second
	// A failed job waits this many polls, and twice as many each time it fails again.
	firstRetry = 8
	lastRetry  = 1024
)

// Runner runs jobs, in order, under the vault's lease.
type Runner struct {
	Vault *vault.Vault
	Log   *slog.Logger
	Jobs  []Job
	// Poll and Term replace the pause between looks for work, and the time that
	// a lease outlives a killed holder.
	Poll, Term time.Duration
}

func (r *Runner) newLease(foreground bool) *lease {
	return &lease{r.Vault, memory.NewID(), foreground, cmp.Or(r.Term, leaseTerm)}
}

// Background runs each job whenever it is due, until ctx ends. It begins with a
// pause, so that it never competes with start-up.
func (r *Runner) Background(ctx context.Context) {
	ctx = vault.InBackground(ctx)
	pace := &pacer{vault: r.Vault}
	retries := make([]struct{ wait, left int }, len(r.Jobs))
	_, _ = pace.importing(ctx) // only to have a count to compare with
	for sleep(ctx, cmp.Or(r.Poll, pollGap)) == nil {
		if importing, err := pace.importing(ctx); importing || err != nil {
			continue
		}
		for i, job := range r.Jobs {
			retry := &retries[i]
			if retry.left > 0 {
				retry.left--
				continue
			}
			switch err := r.runIfDue(ctx, job, pace); {
			case ctx.Err() != nil:
				return
			case err == nil, errors.Is(err, errLeaseLost):
				retry.wait = 0
			default:
				retry.wait = min(max(2*retry.wait, firstRetry), lastRetry)
				retry.left = retry.wait
				r.Log.Debug("background job failed", "job", job.Name(), "error", err)
			}
		}
	}
}

func (r *Runner) runIfDue(ctx context.Context, job Job, pace *pacer) error {
	if due, err := job.Due(ctx); !due || err != nil {
		return err
	}
	l := r.newLease(false)
	if taken, err := l.take(ctx); !taken {
		return err
	}
	defer debug.FreeOSMemory()
	pace.check = l.check
	defer func() { pace.check = nil }()
	return l.hold(ctx, func(ctx context.Context) error {
		// The last holder may have done the work meanwhile.
		if due, err := job.Due(ctx); !due || err != nil {
			return err
		}
		return r.run(ctx, job, &Shift{
			Threads: max(1, runtime.GOMAXPROCS(0)/2), pacer: pace, progress: r.downloadNotices(),
		})
	})
}

// downloadNotices logs each download once: nobody watches background work, but
// it must not use the network unannounced.
func (r *Runner) downloadNotices() Progress {
	var said string
	return func(stage string, _, total int) {
		if stage != said && strings.HasPrefix(stage, models.Downloading) {
			said = stage
			r.Log.Info(stage, "size", humanize.Bytes(uint64(total)))
		}
	}
}

// Waiting is the stage reported while another foreground run holds the lease.
const Waiting = "waiting for another run"

// Foreground runs every job once, on all cores, taking over from any background
// work. It stops at the first failure.
func (r *Runner) Foreground(ctx context.Context, progress Progress) error {
	shift := &Shift{Foreground: true, Threads: runtime.GOMAXPROCS(0), progress: progress}
	l := r.newLease(true)
	for {
		taken, err := l.take(ctx)
		if taken {
			break
		}
		if err == nil {
			shift.Report(Waiting, 0, 0)
			err = sleep(ctx, lookGap)
		}
		if err != nil {
			return err
		}
	}
	return l.hold(ctx, func(ctx context.Context) error {
		for _, job := range r.Jobs {
			if err := r.run(ctx, job, shift); err != nil && (ctx.Err() != nil || !errors.As(err, new(dispensable))) {
				return err
			}
		}
		return nil
	})
}

// dispensable is a failure that is recorded, but does not end a foreground run.
type dispensable struct{ error }

func (d dispensable) Unwrap() error { return d.error }

// run runs a job, and records how it ended.
func (r *Runner) run(ctx context.Context, job Job, s *Shift) error {
	err := runSafely(ctx, job, s)
	if ctx.Err() != nil || errors.Is(err, errLeaseLost) {
		return err
	}
	reason := ""
	if known, ok := errors.AsType[*memory.Error](err); ok {
		reason = known.Message
	} else if err != nil {
		reason = "an internal error; MYCELIUM_DEBUG=1 logs it"
	}
	return errors.Join(err, r.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		w.SetJobFailure(job.Name(), reason)
		return nil
	}))
}

// runSafely keeps a fault in a job from ending the process that serves the
// tools. The panic's value is left out, as it could hold vault text.
func runSafely(ctx context.Context, job Job, s *Shift) (err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%s panicked:\n%s", job.Name(), debug.Stack())
		}
	}()
	return job.Run(ctx, s)
}
