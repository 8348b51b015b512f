package vault

import (
	"context"
	"fmt"
	"sync"
	"time"

	"mycelium/internal/memory"
)

// writeAside is [Vault.Write] for bookkeeping that no caller waits for. It fails
// with [memory.Busy] instead of waiting for another process. It is synced like any
// write, since that is how a damaged log is told from a torn one.
func (v *Vault) writeAside(ctx context.Context, fn func(*Writer)) error {
	return v.writer.with(ctx, func(c *conn) error {
		t := &tx{conn: c}
		restore := fmt.Sprint("PRAGMA busy_timeout = ", t.int("SELECT timeout FROM pragma_busy_timeout"))
		if t.err != nil {
			return t.err
		}
		t.fail(c.Exec("PRAGMA busy_timeout = 0"))
		t.exec("BEGIN IMMEDIATE")
		if t.fail(v.checkState(t)); t.err == nil {
			v.file.NoteWriter(v.command)
			fn(v.writerOn(t, memory.Owner))
		}
		t.exec("COMMIT")
		if !c.GetAutocommit() {
			_ = c.Exec("ROLLBACK") // on failure the connection is closed instead
		}
		if c.Exec(restore) != nil {
			c.bloated = true // so that it is closed, and no ordinary write gives up at once
		}
		return t.err
	})
}

// tally counts events in memory, and has them written in batches, so that no
// rate of events becomes a rate of writes.
type tally[K comparable] struct {
	write func(context.Context, []counted[K]) error

	mu      sync.Mutex
	pending []counted[K] // in the order first seen
	index   map[K]int
	// overflow, if set, gives the key under which a new event is counted once
	// maxPending kinds are waiting.
	overflow func(last K) K

	wake    chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

type counted[K comparable] struct {
	Key K
	N   int
}

const (
	maxPending = 10_000
	// closePatience is how long a last batch waits for its turn to write.
	closePatience = 20 * time.Millisecond
)

// start writes a batch once its first event is delay old, and then rests. A
// batch that fails is kept for the next round.
func (t *tally[K]) start(delay, rest time.Duration) {
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	t.index, t.wake = map[K]int{}, make(chan struct{}, 1)
	t.running.Go(func() {
		for {
			select {
			case <-t.wake:
			case <-ctx.Done():
			}
			if !pause(ctx, delay) {
				return
			}
			_ = t.flush(ctx) // close reports a failure that lasts
			pause(ctx, rest)
		}
	})
}

// pause sleeps, and reports whether ctx still lasts.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// add counts events, and never waits for a write.
func (t *tally[K]) add(key K, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, known := t.index[key]
	if !known && len(t.pending) >= maxPending && t.overflow != nil {
		key = t.overflow(t.pending[maxPending-1].Key)
		i, known = t.index[key]
	}
	if !known {
		i = len(t.pending)
		t.pending, t.index[key] = append(t.pending, counted[K]{Key: key}), i
	}
	t.pending[i].N += n
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *tally[K]) take() (batch []counted[K]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	batch, t.pending, t.index = t.pending, nil, map[K]int{}
	return batch
}

func (t *tally[K]) flush(ctx context.Context) error {
	batch := t.take()
	if len(batch) == 0 {
		return nil
	}
	err := t.write(ctx, batch)
	if err != nil {
		for _, c := range append(batch, t.take()...) {
			t.add(c.Key, c.N)
		}
	}
	return err
}

// close stops the batches and tries for up to patience to write the last one.
// It returns what it could not write, and why.
func (t *tally[K]) close(patience time.Duration) ([]counted[K], error) {
	t.stop()
	t.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := t.flush(ctx)
	for err != nil && pause(ctx, patience/10) {
		err = t.flush(ctx)
	}
	return t.take(), err
}
