package bridge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mycelium/internal/memory"
)

const (
	keepAnswered = 30 * 24 * time.Hour
	wakeTimeout  = 5 * time.Minute
	recordEvery  = 2 * time.Second
	tidyEvery    = time.Hour
	// recordBatch bounds a transaction, and the answers held in memory.
	recordBatch = 16
)

// Run does the background work until ctx ends: it wakes the owner's program,
// records answers, and prunes old ones. Failures are logged and tried again.
func (b *Bridge) Run(ctx context.Context) {
	context.AfterFunc(ctx, b.stop)
	var work sync.WaitGroup
	if b.OnAsk != nil {
		work.Go(func() { b.wakeLoop(ctx) })
	}
	work.Go(func() { b.upkeepLoop(ctx) })
	work.Wait()
}

func (b *Bridge) wakeLoop(ctx context.Context) {
	for {
		b.warn(ctx, "the wake program's questions could not be read", b.wakeAll(ctx))
		select {
		case <-b.asked:
		case <-ctx.Done():
			return
		}
	}
}

// wakeAll runs the wake program once for each question it has not heard of.
// A run that a shutdown cuts short is made again at the next start.
func (b *Bridge) wakeAll(ctx context.Context) error {
	questions, err := b.Queue.Unannounced()
	for _, question := range questions {
		if b.Queue.IsWaiting(question.ID) { // an earlier run may have answered them all
			err = errors.Join(err, b.wake(ctx, question.ID))
		}
		if ctx.Err() != nil {
			break
		}
		err = errors.Join(err, b.Queue.Announced(question.ID))
	}
	return err
}

// retryPauses are the waits before each further run of a wake program that failed.
var retryPauses = []time.Duration{time.Second, 3 * time.Second}

// wake runs the wake program for a question, and tells the asker if it keeps failing.
// A program that succeeds without answering may have passed the question on.
func (b *Bridge) wake(ctx context.Context, id string) error {
	for attempt := 0; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, wakeTimeout)
		failure := b.OnAsk.Run(limited, b.Queue.Path(id))
		cancel()
		b.warn(ctx, "waking for question "+id+" failed", failure)
		if failure != nil && attempt < len(retryPauses) {
			select {
			case <-time.After(retryPauses[attempt]):
			case <-ctx.Done():
			}
		}
		if _, answered := b.Queue.AnswerTo(id); answered || failure == nil || ctx.Err() != nil {
			return nil
		}
		if attempt == len(retryPauses) || !b.Queue.IsWaiting(id) {
			return b.Queue.Fail(id, "muse could not answer, because its answering program failed; ask again later")
		}
	}
}

func (b *Bridge) upkeepLoop(ctx context.Context) {
	var recorded map[string]bool
	var tidied time.Time
	for {
		pause := tidyEvery
		var err error
		if b.Archive != nil {
			recorded, err = b.recordAnswers(ctx, recorded)
			if pause = recordEvery; err != nil {
				pause = time.Minute
			}
		}
		// Nothing is pruned before it is recorded.
		if err == nil && time.Since(tidied) >= tidyEvery {
			tidied = time.Now()
			err = errors.Join(b.recordMedia(ctx), b.Queue.Prune(tidied.Add(-keepAnswered)),
				b.Media.Tidy(tidied.Add(-tidyEvery)))
		}
		b.warn(ctx, "the bridge's upkeep failed, and will be tried again", err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// recordAnswers records the answers that any program has written, except those
// in known. It returns the ids of all that are now recorded.
func (b *Bridge) recordAnswers(ctx context.Context, known map[string]bool) (map[string]bool, error) {
	ids, err := b.Queue.Answered()
	if err != nil {
		return known, err
	}
	recorded := make(map[string]bool, len(ids))
	for batch := range slices.Chunk(ids, recordBatch) {
		var records []memory.Message
		for _, id := range batch {
			if recorded[id] = known[id]; !known[id] {
				var record []memory.Message
				record, recorded[id] = b.exchange(id)
				records = append(records, record...)
			}
		}
		if err := b.capture(ctx, records); err != nil {
			return known, err
		}
	}
	return recorded, nil
}

// recordMedia notes the files whose note was missed, or that came before the archive.
func (b *Bridge) recordMedia(ctx context.Context) error {
	if b.Archive == nil {
		return nil
	}
	days, err := b.Media.Days()
	for _, day := range days {
		files, listErr := b.Media.List(day)
		var notes []memory.Message
		for _, file := range files {
			notes = append(notes, mediaNote(file))
		}
		err = errors.Join(err, listErr, b.capture(ctx, notes))
	}
	return err
}

// recordNow makes a record before a call returns, so that a search finds it at
// once. A busy vault does not hold the call up: upkeep makes the record later.
func (b *Bridge) recordNow(ctx context.Context, record func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	b.warn(ctx, "the vault's record of a bridge call is put off", record(ctx))
}

// warn logs a failure, unless it comes from being stopped.
func (b *Bridge) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		b.Log.Warn(what, "cause", err)
	}
}
