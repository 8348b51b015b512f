package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/words"
	"mycelium/internal/store/vault"
)

// The stages of mapping.
const (
	readingStage = "reading messages to map"
	mappingStage = "mapping the mindscape"
)

const (
	// A map is drawn again when the embedded messages have grown by this share.
	// While more than that still wait for vectors, they must double.
	mapGrowth = 0.1
	mapAge    = 24 * time.Hour
	// withdrawalAge is how old a map must be for a forget to have it drawn again.
	withdrawalAge = 10 * time.Minute

	mapBatch    = 2048 // messages read in one transaction
	mapAttempts = 5
	pauseGap    = 50 * time.Millisecond
)

var errMapOvertaken = memory.Errorf(memory.Unavailable,
	"messages were forgotten, marked sensitive or embedded anew during every attempt to map them; run `mycelium enrich` when that has stopped")

// Mapping is the job that draws the mindscape.
type Mapping struct {
	Vault *vault.Vault
	// NoEmbedder says that embedding is switched off. The job is then never due,
	// and a run uses word counts, unless nearly all messages have vectors already.
	NoEmbedder bool
}

// Name implements [Job].
func (*Mapping) Name() string { return "mapping" }

// Due implements [Job].
func (j *Mapping) Due(ctx context.Context) (due bool, err error) {
	if j.NoEmbedder {
		return false, nil
	}
	err = j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		if e := r.Embedding(); e.Messages >= mindscape.LeastPoints {
			m := r.Map()
			due = m == nil || outdated(&m.Run, e, r.Now)
		}
		return nil
	})
	return due, err
}

func outdated(run *mindscape.Run, e vault.Embedding, now time.Time) bool {
	age, behind := now.Sub(run.Time).Abs(), float64(e.Waiting) > mapGrowth*float64(e.Messages)
	switch {
	case run.Generation != e.Generation:
		return !behind
	case run.Withdrawn > 0 && age >= withdrawalAge:
		return true
	case age >= mapAge:
		// The week of the newest message is measured only once it is over.
		weekEnd := run.Last.Monday() + calendar.Week
		return e.Messages != run.Points || run.Today < weekEnd && calendar.DayOf(now) > run.Last
	case behind:
		return e.Messages >= 2*run.Points
	}
	return float64(e.Messages-run.Points) >= mapGrowth*float64(run.Points)
}

// Run implements [Job]. With too few messages it leaves the vault as it is.
func (j *Mapping) Run(ctx context.Context, s *Shift) (err error) {
	for range mapAttempts {
		run := mapRun{Mapping: j, shift: s}
		if err = run.do(ctx); errors.Is(err, mindscape.ErrTooFew) {
			return nil
		} else if !errors.Is(err, errMapOvertaken) {
			break
		}
	}
	return err
}

// mapRun is one attempt to draw the map.
type mapRun struct {
	*Mapping
	shift *Shift
	input mindscape.Input
	// What the vault held when it began.
	embedding   vault.Embedding
	messages    int
	withdrawals int
	stamp       string
}

func (m *mapRun) do(ctx context.Context) error {
	if err := m.read(ctx); err != nil {
		return err
	}
	machine := space.Machine{Workers: m.shift.Threads, Pause: m.pauser(ctx)}
	drawing, err := mindscape.Draw(machine, m.input, func(done, total int) { m.shift.Report(mappingStage, done, total) })
	if err != nil {
		return err
	}
	encoded, err := vault.EncodeMap(drawing)
	if err != nil {
		return err
	}
	return m.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		err := m.check(&w.Reader)
		if err == nil {
			w.SaveMap(encoded)
		}
		return err
	})
}

// check fails if what has been read may no longer be saved.
func (m *mapRun) check(r *vault.Reader) error {
	if r.MapWithdrawals() != m.withdrawals || r.MapStamp() != m.stamp ||
		!m.input.Source.ByWords() && r.Embedding().Generation != m.embedding.Generation {
		return errMapOvertaken
	}
	return nil
}

// read reads in short transactions, as a long one would hold up a forget.
func (m *mapRun) read(ctx context.Context) error {
	err := m.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		m.embedding, m.messages, m.withdrawals = r.Embedding(), r.Count(memory.KindMessage), r.MapWithdrawals()
		m.stamp = r.MapStamp()
		m.input = mindscape.Input{Now: r.Now, Corpus: new(words.Corpus), Earlier: r.LastMap(), Before: r.MapMembers()}
		return nil
	})
	if e := m.embedding; err == nil && (!m.NoEmbedder || float64(e.Messages) >= (1-mapGrowth)*float64(m.messages)) {
		if m.input.Source = (mindscape.Source{Model: e.Model, Generation: e.Generation}); e.Messages < mindscape.LeastPoints {
			return mindscape.ErrTooFew
		}
	}
	for after, done, more := uint32(0), 0, true; more && err == nil; done += mapBatch {
		m.shift.Report(readingStage, min(done, m.messages), m.messages)
		if err = m.shift.Pause(ctx); err == nil {
			err = m.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
				after, more = m.readBatch(r, after)
				return m.check(r)
			})
		}
	}
	return err
}

func (m *mapRun) readBatch(r *vault.Reader, after uint32) (last uint32, more bool) {
	var texts []vault.MapText
	for text := range r.MapTexts(after) {
		if texts, last = append(texts, text), text.Num; len(texts) == mapBatch {
			break
		}
	}
	vectors := map[uint32]space.Vector{}
	if !m.input.Source.ByWords() {
		for p := range r.Points(after) {
			if p.Num > last {
				break
			}
			vectors[p.Num], _ = space.NewVector(p.Vector)
		}
	}
	for _, t := range texts {
		if vector, embedded := vectors[t.Num]; embedded || m.input.Source.ByWords() {
			m.input.Points = append(m.input.Points, mindscape.Point{
				Num: t.Num, ID: t.ID, Moment: t.Moment, Vector: vector, Private: t.Private,
				Author: t.Author, Words: m.input.Corpus.Read(t.Author, t.Opening),
			})
		}
	}
	return last, len(texts) == mapBatch
}

// pauser lets any number of workers share [Shift.Pause], as often as they like.
func (m *mapRun) pauser(ctx context.Context) func() error {
	var mu sync.Mutex
	var paused time.Time
	return func() error {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(paused) < pauseGap {
			return ctx.Err()
		}
		err := m.shift.Pause(ctx)
		paused = time.Now()
		return err
	}
}
