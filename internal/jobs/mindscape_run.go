package jobs

import (
	"context"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/store/vault"
)

// The stages of mapping.
const (
	readingStage = "reading messages to map"
	mappingStage = "mapping the mindscape"
)

const (
	mapBatch = 4096 // messages listed in one transaction
	pauseGap = 50 * time.Millisecond
)

var errMapOvertaken = memory.Errorf(memory.Unavailable, "messages were forgotten, marked sensitive or embedded anew "+
	"during every attempt to map them; run `mycelium enrich` when that has stopped")

// mapRun is one attempt to draw the map. It reads in short transactions, as a
// long one would hold up a forget.
type mapRun struct {
	*Mapping
	shift *Shift
	input mindscape.Input
	// What the vault held when it began.
	embedding   vault.Embedding
	withdrawals int
	stamp       string
}

func (m *mapRun) do(ctx context.Context) error {
	if err := m.listPoints(ctx); err != nil {
		return err
	}
	if !m.NoEmbedder || m.hasEnoughVectors() {
		m.input.Embedder = mindscape.Embedder{Model: m.embedding.Model, Generation: m.embedding.Generation}
		if m.embedding.Messages < mindscape.LeastPoints {
			return mindscape.ErrTooFew
		}
	}
	m.input.Read = func(nums []uint32) (contents []mindscape.Content, err error) {
		err = m.read(ctx, func(r *vault.Reader) { contents = r.MapContents(nums, !m.input.Embedder.ByWords()) })
		return contents, err
	}
	machine := space.Machine{Workers: m.shift.Threads, Pause: m.pauser(ctx)}
	drawing, err := mindscape.Draw(machine, m.input, func(done, total int) {
		m.shift.Report(mappingStage, done, total)
	})
	if err != nil {
		return err
	}
	drawing.Embedded = m.embedding.Messages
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

// hasEnoughVectors reports whether nearly all of the owner's messages have vectors or,
// if those are too few for a map, nearly all messages.
func (m *mapRun) hasEnoughVectors() bool {
	own, waiting := 0, 0
	for _, p := range m.input.Points {
		if p.Role != mindscape.Owner {
			continue
		}
		if own++; p.Waiting {
			waiting++
		}
	}
	if own < mindscape.LeastPoints {
		own, waiting = len(m.input.Points), len(m.input.Points)-m.embedding.Messages
	}
	return m.embedding.Messages >= mindscape.LeastPoints && float64(waiting) <= mapGrowth*float64(own)
}

// check fails if what has been read may no longer be saved.
func (m *mapRun) check(r *vault.Reader) error {
	if r.MapWithdrawals() != m.withdrawals || r.MapStamp() != m.stamp ||
		!m.input.Embedder.ByWords() && r.Embedding().Generation != m.embedding.Generation {
		return errMapOvertaken
	}
	return nil
}

func (m *mapRun) read(ctx context.Context, fn func(*vault.Reader)) error {
	return m.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		err := m.check(r)
		if err == nil {
			fn(r)
		}
		return err
	})
}

func (m *mapRun) listPoints(ctx context.Context) error {
	var total int
	err := m.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		m.embedding, m.withdrawals, m.stamp = r.Embedding(), r.MapWithdrawals(), r.MapStamp()
		m.input = mindscape.Input{Now: r.Now, Earlier: r.LastMap(), Before: r.MapMembers()}
		total = r.Count(memory.KindMessage)
		return nil
	})
	points, sources := make([]mindscape.Point, 0, total+mapBatch), map[string]uint16{}
	for after, more := uint32(0), true; more && err == nil; {
		m.shift.Report(readingStage, min(len(points), total), total)
		if err = m.shift.Pause(ctx); err != nil {
			break
		}
		err = m.read(ctx, func(r *vault.Reader) {
			batch := r.MapPoints(after, mapBatch, sources)
			if points, more = append(points, batch...), len(batch) == mapBatch; more {
				after = batch[mapBatch-1].Num
			}
		})
	}
	m.input.Points = points
	return err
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
