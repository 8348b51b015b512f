package bert

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// ErrChanged is what becomes of a read from a mapped file that has since shrunk.
var ErrChanged = errors.New("the weights changed on disk while in use")

// A team shares the steps of one pass among threads. A step lasts some tens of
// microseconds, less than it takes to wake a thread, so members spin briefly
// before they sleep. The leader works too, and never waits for a helper that
// has not begun a task.
type team struct {
	size    int
	step    atomic.Pointer[step]
	faulted atomic.Bool
	mu      sync.Mutex
	changed sync.Cond
}

type step struct {
	task       func(member, i int) // nil dismisses the helpers
	count      int64
	next, done atomic.Int64
}

func newTeam(size int) *team {
	t := &team{size: size}
	t.changed.L = &t.mu
	for member := 1; member < size; member++ {
		go t.help(member)
	}
	return t
}

func (t *team) dismiss() { t.step.Store(&step{}); t.announce() }

// run returns once task has been called with every i below count.
func (t *team) run(count int, task func(member, i int)) {
	s := &step{task: task, count: int64(count)}
	t.step.Store(s)
	t.announce()
	t.work(0, s)
	t.await(func() bool { return s.done.Load() == s.count })
}

func (t *team) help(member int) {
	for last := (*step)(nil); ; {
		t.await(func() bool { return t.step.Load() != last })
		if last = t.step.Load(); last.task == nil {
			return
		}
		t.work(member, last)
	}
}

func (t *team) work(member int, s *step) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for i := s.next.Add(1) - 1; i < s.count; i = s.next.Add(1) - 1 {
		t.attempt(s, member, int(i))
		if s.done.Add(1) == s.count {
			t.announce()
		}
	}
}

func (t *team) attempt(s *step, member, i int) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			t.faulted.Store(true)
		default:
			panic(cause)
		}
	}()
	s.task(member, i)
}

func (t *team) announce() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed.Broadcast()
}

func (t *team) await(ready func() bool) {
	for start := time.Now(); time.Since(start) < 200*time.Microsecond; runtime.Gosched() {
		for range 200 {
			if ready() {
				return
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for !ready() {
		t.changed.Wait()
	}
}
