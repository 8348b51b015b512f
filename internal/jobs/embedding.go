package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

const (
	// A batch is stored in one transaction, and a step is embedded between pauses.
	embedBatchItems = 64
	embedBatchBytes = 64 << 10
	embedStep       = 8 // passages for each thread
	outsideStep     = 32
	// embedTurn is how long background embedding runs before other jobs get a turn.
	embedTurn = 5 * time.Minute
)

// EmbedTally counts the items of a run.
type EmbedTally struct {
	Scanned  int `json:"scanned"`
	Embedded int `json:"embedded"`
	Failed   int `json:"failed"` // refused by the embedder
}

// Embedding is the job that gives items their vectors, newest first.
type Embedding struct {
	Vault  *vault.Vault
	Models *models.Models
	// Limit ends a run once it has scanned that many items. Zero is no limit.
	Limit int
	// Tally adds up every run.
	Tally EmbedTally

	// adopted is the last space that this job's embedder filled. If the vault has
	// another now, some process has other settings, and taking the space back
	// would set the two embedding the vault by turns for ever.
	adopted *vault.Space
	// swapped is set if an outside embedder changed its model during the last run.
	swapped bool
}

// Name implements [Job].
func (*Embedding) Name() string { return search.EmbeddingJob }

// Due implements [Job].
func (j *Embedding) Due(ctx context.Context) (bool, error) {
	var state vault.Embedding
	var failed bool // so that a run clears a failure that has passed
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		state = r.Embedding()
		failed = slices.ContainsFunc(r.JobFailures(), func(f vault.JobFailure) bool { return f.Job == j.Name() })
		return nil
	})
	if err != nil || state.Waiting+state.Items == 0 {
		return false, err
	}
	switch e, err := j.Models.Embedder(ctx, false); {
	case errors.Is(err, models.ErrLoading):
		return false, nil
	case err != nil: // running fetches the model, or records why there is none
		return true, nil
	case e.Fills(state.Space):
		j.adopted = &state.Space
		return state.Waiting > 0 || failed, nil
	default:
		return j.adopted == nil || !e.Fills(*j.adopted), nil
	}
}

// Run implements [Job].
func (j *Embedding) Run(ctx context.Context, s *Shift) error {
	e, err := j.Models.FetchEmbedder(ctx, s.Report)
	if err != nil {
		return err
	}
	generation, err := j.adopt(ctx, e, s)
	if err == nil && s.Foreground && j.Limit == 0 {
		err = j.retryRefused(ctx)
	}
	for start, done := time.Now(), 0; err == nil; {
		b := embedBatch{job: j, embedder: e, generation: generation}
		if err = b.read(ctx); err != nil || len(b.items) == 0 {
			break
		}
		s.Report(EmbeddingStage, done, done+b.waiting)
		if err = b.embed(ctx, s); err == nil {
			err = b.save(ctx)
		}
		if done += len(b.items); j.Limit > 0 && done >= j.Limit || !s.Foreground && time.Since(start) > embedTurn {
			break
		}
	}
	// The next look finds the new model. One that changes at every run is a fault.
	again := j.swapped
	if j.swapped = errors.Is(err, models.ErrSwapped); j.swapped && !again && !s.Foreground {
		return nil
	}
	return err
}

// retryRefused gives another turn to the items that an embedder left without vectors.
func (j *Embedding) retryRefused(ctx context.Context) error {
	var refused []vault.Handle
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		refused = r.Refused()
		return nil
	})
	if err != nil || len(refused) == 0 {
		return err
	}
	return j.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		for _, h := range refused {
			w.Requeue(h)
		}
		return nil
	})
}

// EmbeddingStage is the stage that counts embedded items.
const EmbeddingStage = "embedding"

// adopt makes the embedder's space the vault's, and returns its generation.
func (j *Embedding) adopt(ctx context.Context, e *models.Embedder, s *Shift) (int, error) {
	var state vault.Embedding
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		state = r.Embedding()
		return nil
	})
	if err == nil && !e.Fills(state.Space) {
		var space vault.Space
		if space, err = e.Calibrate(ctx, s.Threads); err != nil {
			return 0, err
		}
		err = j.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
			if !e.Fills(w.Embedding().Space) {
				w.UseSpace(space)
			}
			state = w.Embedding()
			return nil
		})
	}
	if err == nil {
		j.adopted = &state.Space
	}
	return state.Generation, err
}

// embedBatch is some items on their way to having vectors.
type embedBatch struct {
	job        *Embedding
	embedder   *models.Embedder
	generation int

	waiting int // in the whole vault
	items   []*embedItem
}

type embedItem struct {
	vault.Embedded
	vault.Wording
	// changed is set once it has been seen to differ from what was read. Some of its
	// passages were then passed over, so it must wait even if it changes back.
	changed bool
}

// current reports whether the item is still as it was read. A forgotten item's
// number may be given to a new one.
func (i *embedItem) current(r *vault.Reader) bool {
	i.changed = i.changed || !r.Awaits(i.Handle) || r.Wording(i.Handle) != i.Wording
	return !i.changed
}

func (b *embedBatch) withheld(i *embedItem) bool { return i.Sensitive && b.embedder.Outside }

func (b *embedBatch) read(ctx context.Context) error {
	return b.job.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		state := r.Embedding()
		if b.waiting = state.Waiting; state.Generation != b.generation {
			return errLeaseLost
		}
		size := 0
		for _, h := range r.Unembedded(embedBatchItems) {
			item := &embedItem{Embedded: vault.Embedded{Handle: h}, Wording: r.Wording(h)}
			b.items = append(b.items, item)
			if size += len(item.Text); size >= embedBatchBytes {
				break
			}
		}
		return nil
	})
}

// piece is a passage of an item.
type piece struct {
	item *embedItem
	models.Span
}

func (b *embedBatch) embed(ctx context.Context, s *Shift) error {
	var pieces []piece
	for _, item := range b.items {
		if b.withheld(item) {
			continue
		}
		spans := b.embedder.Split(item.Text)
		if len(spans) == 0 {
			spans = []models.Span{{}} // an entity may be only a name
		}
		for _, span := range spans {
			pieces = append(pieces, piece{item, span})
		}
	}
	size := embedStep * max(1, s.Threads)
	if b.embedder.Outside {
		size = outsideStep
	}
	for step := range slices.Chunk(pieces, size) {
		if err := s.Pause(ctx); err != nil {
			return err
		}
		if err := b.embedStep(ctx, step, s.Threads); err != nil {
			return err
		}
	}
	return nil
}

func (b *embedBatch) embedStep(ctx context.Context, step []piece, threads int) error {
	if b.embedder.Outside { // a pause may be long: an item may be sensitive, edited or forgotten by now
		err := b.job.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
			var checked *embedItem // an item's pieces lie together
			step = slices.DeleteFunc(step, func(p piece) bool {
				if p.item == checked {
					return checked.changed
				}
				checked = p.item
				return !checked.current(r)
			})
			return nil
		})
		if err != nil || len(step) == 0 {
			return err
		}
	}
	texts := make([]string, len(step))
	for i, p := range step {
		texts[i] = models.Labelled(p.item.Label, p.item.Text[p.Start:p.End])
	}
	vectors, err := b.embedder.Embed(ctx, texts, models.Document, threads)
	for i, vector := range vectors {
		if p := step[i]; vector != nil {
			p.item.Passages = append(p.item.Passages, vault.Passage{Start: p.Start, End: p.End, Vector: vector})
		}
	}
	return err
}

func (b *embedBatch) save(ctx context.Context) error {
	tally := b.job.Tally
	err := b.job.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		if w.Embedding().Generation != b.generation {
			return errLeaseLost
		}
		var ready []vault.Embedded
		for _, item := range b.items {
			if tally.Scanned++; !item.current(&w.Reader) {
				continue
			}
			if ready = append(ready, item.Embedded); len(item.Passages) > 0 {
				tally.Embedded++
			} else if !b.withheld(item) {
				tally.Failed++
			}
		}
		return w.SaveVectors(ready)
	})
	if err == nil {
		b.job.Tally = tally
	}
	return err
}
