package jobs

import (
	"context"
	"errors"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

// embedBatch is some items on their way to having vectors.
type embedBatch struct {
	job        *Embedding
	embedder   *models.Embedder
	generation int

	// wary is set if the last run failed. One of these texts may have been the cause.
	wary bool

	ownWords bool // whether the items are the owner's words
	waiting  int  // in the whole vault
	items    []*embedItem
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
		b.ownWords = r.OwnWordsWait()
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
		if !b.wary {
			if err := b.embedStep(ctx, slices.Clone(step), s.Threads); !mayBeTheText(ctx, err) {
				if err != nil {
					return err
				}
				continue
			}
		}
		if err := b.embedSingly(ctx, step, s.Threads); err != nil {
			return err
		}
	}
	return nil
}

// mayBeTheText reports whether there is an error, and one text may have caused it.
func mayBeTheText(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !errors.Is(err, models.ErrSwapped)
}

// embedSingly finds the texts that the embedder fails on, and leaves them without
// vectors. A text is blamed only if the embedder worked just before.
func (b *embedBatch) embedSingly(ctx context.Context, step []piece, threads int) error {
	works := func() error {
		_, err := b.embedder.Embed(ctx, []string{"A plain sentence about the weather."}, models.Document, threads)
		return err
	}
	if err := works(); err != nil {
		return err
	}
	for _, p := range step {
		for range embedAttempts {
			err := b.embedStep(ctx, []piece{p}, threads)
			if !mayBeTheText(ctx, err) {
				if err != nil {
					return err
				}
				break
			}
			if err := works(); mayBeTheText(ctx, err) { // the text may have brought it down
				return errors.Join(err, b.setAside(ctx, p.item))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// setAside takes one item out of the queue, with the vectors that it has so far.
func (b *embedBatch) setAside(ctx context.Context, item *embedItem) error {
	if b.job.setAside == nil {
		b.job.setAside = map[vault.Handle]bool{}
	}
	_, again := b.job.setAside[item.Handle]
	b.job.setAside[item.Handle], b.items = !again, []*embedItem{item}
	return b.save(ctx)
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
