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
	embedStep       = 8  // passages for each thread
	outsideStep     = 31 // with the witness, the most that some services take at once
	embedAttempts   = 2  // for a text that fails by itself
	// embedTurn is how long background embedding runs before other jobs get a turn.
	embedTurn = 80 * time.Second
)

// EmbedTally counts the items of a run.
type EmbedTally struct {
	Scanned  int `json:"scanned"`
	Embedded int `json:"embedded"`
	Failed   int `json:"failed"` // refused by the embedder
}

// Embedding is the job that gives items their vectors, in the order of [vault.Reader.Unembedded].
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
	// setAside holds the items that a background run gave up on as the embedder went
	// down. That may have been chance, so each gets one more turn: true until it has had it.
	setAside map[vault.Handle]bool
}

// Name implements [Job].
func (*Embedding) Name() string { return search.EmbeddingJob }

// Due implements [Job].
func (j *Embedding) Due(ctx context.Context) (bool, error) {
	var state vault.Embedding
	var failed bool // so that a run clears a failure that has passed
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		state = r.Embedding()
		failed = j.failedLast(r)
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

func (j *Embedding) failedLast(r *vault.Reader) bool {
	return slices.ContainsFunc(r.JobFailures(), func(f vault.JobFailure) bool { return f.Job == j.Name() })
}

// Run implements [Job].
func (j *Embedding) Run(ctx context.Context, s *Shift) error {
	e, err := j.Models.FetchEmbedder(ctx, s.Report)
	if err != nil {
		return err
	}
	generation, err := j.adopt(ctx, e, s)
	if err == nil {
		err = j.embedAll(ctx, embedBatch{job: j, embedder: e, generation: generation}, s)
	}
	// The next look finds the new model. One that changes at every run is a fault.
	again := j.swapped
	if j.swapped = errors.Is(err, models.ErrSwapped); j.swapped && !again && !s.Foreground {
		return nil
	}
	return err
}

// embedAll embeds what waits, in batches like blank, and then gives another turn
// to what was refused before. That comes last, so that it holds up nothing else.
func (j *Embedding) embedAll(ctx context.Context, blank embedBatch, s *Shift) error {
	var refused []vault.Handle
	var wary, ownWordsWait bool
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		if wary, ownWordsWait = j.failedLast(r), r.OwnWordsWait(); s.Foreground && j.Limit == 0 {
			refused = r.Refused()
		}
		return nil
	})
	for start, done := time.Now(), 0; err == nil; wary = false {
		b := blank
		if err = b.read(ctx); err != nil {
			break
		}
		if len(b.items) == 0 {
			if refused = append(refused, j.dueAnotherTurn()...); len(refused) == 0 {
				break
			}
			refused, err = nil, j.requeue(ctx, refused)
			continue
		}
		// Other jobs get a turn once the owner's words are done, so that the mindscape need not wait for the rest.
		if !s.Foreground &&
			(time.Since(start) > embedTurn || ownWordsWait && !b.ownWords && b.waiting > embedBatchItems) {
			break
		}
		s.Report(EmbeddingStage, done, done+b.waiting)
		b.wary = wary
		if err = b.embed(ctx, s); err == nil {
			err = b.save(ctx)
		}
		if done += len(b.items); j.Limit > 0 && done >= j.Limit {
			break
		}
	}
	return err
}

func (j *Embedding) dueAnotherTurn() (items []vault.Handle) {
	for h, due := range j.setAside {
		if j.setAside[h] = false; due {
			items = append(items, h)
		}
	}
	return items
}

func (j *Embedding) requeue(ctx context.Context, items []vault.Handle) error {
	return j.Vault.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		for _, h := range items {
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
