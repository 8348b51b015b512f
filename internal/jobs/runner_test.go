package jobs

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

const testPoll = 5 * time.Millisecond

// chore is a job that is due until it has succeeded.
type chore struct {
	name string
	work func(context.Context, *Shift) error
	done atomic.Bool
	asks atomic.Int32
}

func (c *chore) Name() string { return c.name }

func (c *chore) Due(context.Context) (bool, error) {
	c.asks.Add(1)
	return !c.done.Load(), nil
}

func (c *chore) Run(ctx context.Context, s *Shift) (err error) {
	if c.work != nil {
		err = c.work(ctx, s)
	}
	c.done.Store(err == nil)
	return err
}

// site is one vault file, which each runner opens as a process of its own would.
type site struct {
	*testing.T
	path string
}

func newSite(t *testing.T) site {
	t.Parallel()
	return site{t, filepath.Join(t.TempDir(), "vault.db")}
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) runner(list ...Job) *Runner {
	v, err := vault.Open(s.Context(), s.path, vault.Options{Keys: sealedfs.Keys{Master: [32]byte{1}}})
	s.check(err)
	s.Cleanup(func() { s.check(v.Close()) })
	return &Runner{Vault: v, Log: slog.New(slog.DiscardHandler), Jobs: list, Poll: testPoll}
}

func (s site) background(r *Runner) *Runner {
	var running sync.WaitGroup
	running.Go(func() { r.Background(s.Context()) })
	s.Cleanup(running.Wait)
	return r
}

func (s site) await(what string, happened func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(testPoll) {
		if time.Now().After(deadline) {
			s.Fatal("never saw ", what)
		}
	}
}

func (s site) status(r *Runner) (status Status) {
	s.check(r.Vault.Read(vault.InBackground(s.Context()), memory.Owner, func(r *vault.Reader) error {
		status = StatusOf(r, nil)
		return nil
	}))
	return status
}

func TestOneProcessAtATimeWorksOnHalfTheCores(t *testing.T) {
	s := newSite(t)
	var runs, threads atomic.Int32
	job := &chore{}
	job.work = func(_ context.Context, shift *Shift) error {
		runs.Add(1)
		threads.Store(int32(shift.Threads))
		for asked := job.asks.Load(); job.asks.Load() < asked+20; { // let the others try
			time.Sleep(testPoll)
		}
		return nil
	}
	for range 3 {
		s.background(s.runner(job))
	}
	s.await("the job done", job.done.Load)
	if runs.Load() != 1 || int(threads.Load()) != max(1, runtime.GOMAXPROCS(0)/2) {
		t.Errorf("it ran %d times, on %d threads", runs.Load(), threads.Load())
	}
}

func TestAnIdleRunnerWritesNothing(t *testing.T) {
	s := newSite(t)
	job := &chore{}
	r := s.background(s.runner(job))
	s.await("the lease freed", func() bool { return job.done.Load() && !s.status(r).Working })
	before, err := os.ReadFile(s.path + "-wal")
	s.check(err)
	asked := job.asks.Load()
	s.await("more looks", func() bool { return job.asks.Load() > asked+20 })
	after, err := os.ReadFile(s.path + "-wal")
	if s.check(err); !slices.Equal(before, after) {
		t.Error("the log changed")
	}
}

func TestADeadHoldersLeaseIsTakenOver(t *testing.T) {
	for name, left := range map[string]time.Duration{"once it expires": 300 * time.Millisecond,
		"if the clock was set back": 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			var began time.Time
			job := &chore{work: func(context.Context, *Shift) error { began = time.Now(); return nil }}
			r := s.runner(job)
			expires := r.Vault.Now().Add(left)
			s.check(r.Vault.Write(t.Context(), memory.Owner, func(w *vault.Writer) error {
				w.SetLease(vault.Lease{Holder: "dead", Expires: expires})
				return nil
			}))
			s.background(r)
			if s.await("the job done", job.done.Load); left < leaseTerm && began.Before(expires) {
				t.Error("it was taken while still live")
			}
		})
	}
}

func TestAForegroundRunDisplacesBackgroundWork(t *testing.T) {
	s := newSite(t)
	var started, stopped atomic.Bool
	s.background(s.runner(&chore{work: func(ctx context.Context, shift *Shift) (err error) {
		for started.Store(true); err == nil; time.Sleep(testPoll) {
			err = shift.Pause(ctx)
		}
		stopped.Store(true)
		return err
	}}))
	s.await("background work", started.Load)
	var order []string
	step := func(name string, err error) Job {
		return &chore{name: name, work: func(_ context.Context, shift *Shift) error {
			s.await("background work stop", stopped.Load)
			shift.Report(name, 0, 0)
			return err
		}}
	}
	broken := errors.New("broken")
	err := s.runner(step("a", nil), step("b", dispensable{broken}), step("c", broken), step("d", nil)).
		Foreground(t.Context(), func(stage string, _, _ int) { order = append(order, stage) })
	if !errors.Is(err, broken) || !slices.Equal(order, []string{"a", "b", "c"}) {
		t.Errorf("it ran %v, and gave %v", order, err)
	}
}

func TestAFailingJobBacksOffAndShowsInStatus(t *testing.T) {
	s := newSite(t)
	var tries atomic.Int32
	var mended atomic.Bool
	failing := &chore{name: "fetching", work: func(context.Context, *Shift) error {
		if tries.Add(1); mended.Load() {
			return nil
		}
		return memory.Errorf(memory.Unavailable, "offline")
	}}
	panicking := &chore{name: "mapping", work: func(context.Context, *Shift) error { panic("private words") }}
	later := &chore{}
	r := s.background(s.runner(failing, panicking, later))
	s.await("forty looks", func() bool { return later.asks.Load() > 40 })
	failures := s.status(r).Failures
	if int(tries.Load()) > int(later.asks.Load())/firstRetry || !later.done.Load() ||
		len(failures) != 2 || failures[0].Reason != "offline" || strings.Contains(failures[1].Reason, "private") {
		t.Errorf("%d tries, and failures %v", tries.Load(), failures)
	}
	mended.Store(true)
	s.await("the failure cleared", func() bool { return len(s.status(r).Failures) == 1 })
}

func TestWorkGivesWayToCallsAndImports(t *testing.T) {
	s := newSite(t)
	r, other := s.runner(), s.runner()
	pace := &pacer{vault: r.Vault}
	held := func() bool {
		ctx, cancel := context.WithTimeout(vault.InBackground(t.Context()), 3*callGap)
		defer cancel()
		return pace.pause(ctx) != nil
	}
	s.await("free passage", func() bool { return !held() })
	done := r.Vault.Attend(t.Context())
	if !held() {
		t.Error("it did not wait for a call")
	}
	done()
	s.check(other.Vault.Write(t.Context(), memory.Owner, func(w *vault.Writer) error {
		messages := make([]memory.Message, importSize)
		for i := range messages {
			messages[i] = memory.Message{ID: memory.NewID(), Role: memory.RoleUser, Time: w.Now, Content: "x"}
		}
		_, err := w.AddMessages(messages)
		return err
	}))
	time.Sleep(lookGap)
	if !held() {
		t.Error("it did not wait for another process's import")
	}
}
