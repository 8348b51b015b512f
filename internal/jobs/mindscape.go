package jobs

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/store/vault"
)

const (
	// A map is drawn again when it lacks this share of the messages.
	mapGrowth = 0.1
	mapAge    = 24 * time.Hour
	// withdrawalAge is how old a map must be for a forget to have it drawn again.
	withdrawalAge = 10 * time.Minute

	mapAttempts = 5
)

// Mapping is the job that draws the mindscape.
type Mapping struct {
	Vault *vault.Vault
	// NoEmbedder says that embedding is switched off. The job is then never due,
	// and a run uses word counts, unless nearly all messages have vectors already.
	NoEmbedder bool

	// tooFewAt is how many messages were embedded when a run last found too few to map.
	tooFewAt atomic.Int64
}

// Name implements [Job].
func (*Mapping) Name() string { return "mapping" }

// Due implements [Job].
func (j *Mapping) Due(ctx context.Context) (due bool, err error) {
	if j.NoEmbedder {
		return false, nil
	}
	err = j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		if e := r.Embedding(); e.Messages >= mindscape.LeastPoints && int64(e.Messages) != j.tooFewAt.Load() {
			m := r.Map()
			due = m == nil || outdated(&m.Run, r, e)
		}
		return nil
	})
	return due, err
}

func outdated(run *mindscape.Run, r *vault.Reader, e vault.Embedding) bool {
	age, ownWordsWait := r.Now.Sub(run.Time).Abs(), r.OwnWordsWait()
	missing, newlyEmbedded := r.Count(memory.KindMessage)-run.Points, e.Messages-run.Embedded
	switch {
	case run.Generation != e.Generation:
		return !ownWordsWait
	case run.Method != mindscape.Method, run.Withdrawn > 0 && age >= withdrawalAge:
		return true
	case age >= mapAge:
		// The week of the newest message is measured only once it is over.
		weekEnd := run.Last.Monday() + calendar.Week
		if missing > 0 && newlyEmbedded != 0 || run.Today < weekEnd && calendar.DayOf(r.Now) > run.Last {
			return true
		}
	}
	switch {
	case missing <= 0 || newlyEmbedded <= 0:
		return false
	case ownWordsWait:
		return newlyEmbedded >= run.Embedded
	case run.Unfinished:
		return true
	}
	// Other people's messages may be missing for long, so the map waits until a good part of them can be placed.
	return float64(missing) >= mapGrowth*float64(run.Points) && float64(newlyEmbedded) >= mapGrowth*float64(missing)
}

// Run implements [Job]. With too few messages it leaves the vault as it is.
func (j *Mapping) Run(ctx context.Context, s *Shift) (err error) {
	for range mapAttempts {
		run := mapRun{Mapping: j, shift: s}
		if err = run.do(ctx); errors.Is(err, mindscape.ErrTooFew) {
			j.tooFewAt.Store(int64(run.embedding.Messages))
			return nil
		} else if !errors.Is(err, errMapOvertaken) {
			break
		}
	}
	return err
}
