// Package jobs runs the background work on a vault, in steps small enough that
// other processes keep their turn and a kill loses nothing.
package jobs

import (
	"context"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Job is work that one process at a time does for the whole vault.
type Job interface {
	// Name is a lower-case noun for the work, such as "embedding".
	Name() string
	// Due reports whether the job has anything to do. Every idle process asks it
	// every few seconds, so it must be cheap and write nothing.
	Due(ctx context.Context) (bool, error)
	// Run does the work, calling [Shift.Pause] between steps. ctx ends if the
	// process stops or loses the lease, and a kill may come at any moment. A
	// foreground run is not preceded by Due. A job that fails is tried again
	// after ever longer waits; the message of a [memory.Error] shows in `status`.
	Run(ctx context.Context, s *Shift) error
}

// Progress hears how far a stage of a job is. A total of 0 is unknown.
type Progress func(stage string, done, total int)

// Shift is one run of a job. The zero value never pauses, and reports nothing.
type Shift struct {
	// Foreground is set when a person asked for the run and waits for it.
	Foreground bool
	// Threads is how many cores the job may keep busy.
	Threads int

	progress Progress
	pacer    *pacer
}

// Report tells whoever is watching how far a stage is.
func (s *Shift) Report(stage string, done, total int) {
	if s.progress != nil {
		s.progress(stage, done, total)
	}
}

// Pause waits while tool calls or an import need the machine. Call it outside
// any transaction, every 100 ms or so, from one goroutine; stop if it fails.
func (s *Shift) Pause(ctx context.Context) error {
	if s.pacer == nil {
		return ctx.Err()
	}
	return s.pacer.pause(ctx)
}

const (
	// callGap is how long after a tool call another is expected, and callPatience
	// how long work gives way to an unbroken run of them before it takes a step.
	callGap      = 100 * time.Millisecond
	callPatience = 2 * time.Second
	// An import is under way while importSize messages arrive between two looks,
	// and is taken to be over importGap after that.
	importSize = 200
	importGap  = 3 * time.Second
	lookGap    = 250 * time.Millisecond
)

// pacer keeps background work out of the way.
type pacer struct {
	vault *vault.Vault
	// check, if set, is given each look at the vault, and may end the work.
	check func(*vault.Reader) error

	looked, imported time.Time
	messages         int
}

// importing reports whether any process is adding messages in bulk.
func (p *pacer) importing(ctx context.Context) (bool, error) {
	var err error
	if time.Since(p.looked) >= lookGap {
		err = p.vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
			count := r.Count(memory.KindMessage)
			if !p.looked.IsZero() && count-p.messages >= importSize {
				p.imported = time.Now()
			}
			if p.looked, p.messages = time.Now(), count; p.check == nil {
				return nil
			}
			return p.check(r)
		})
	}
	return time.Since(p.imported) < importGap, err
}

func (p *pacer) pause(ctx context.Context) error {
	for start := time.Now(); ; {
		importing, err := p.importing(ctx)
		if err != nil {
			return err
		}
		if !importing && (p.vault.Idle() >= callGap || time.Since(start) >= callPatience) {
			return ctx.Err()
		}
		if err := sleep(ctx, callGap); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
