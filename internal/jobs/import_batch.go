package jobs

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// A batch is stored when it reaches either size. Each is one transaction.
const (
	batchRecords = 10_000
	batchBytes   = 4 << 20
	// Documents and entities are indexed one by one, so each counts for several.
	itemWeight = 20
)

type document struct {
	memory.Document
	otherPaths []string
}

type batch struct {
	messages  []memory.Message
	documents []document
	entities  []memory.Entity
	// A batch with either of these holds nothing else.
	export  health.Export
	samples []health.Sample

	records, bytes int
}

// batcher is the sink that gathers records into batches.
type batcher struct {
	ctx     context.Context
	full    chan *batch
	current *batch
}

func (s *batcher) Message(m memory.Message) error {
	s.current.messages = append(s.current.messages, m)
	return s.grew(1, len(m.Content)+len(m.Metadata))
}

func (s *batcher) Document(d memory.Document, otherPaths []string) error {
	s.current.documents = append(s.current.documents, document{d, otherPaths})
	return s.grew(itemWeight, len(d.Content))
}

func (s *batcher) Entity(e memory.Entity) error {
	s.current.entities = append(s.current.entities, e)
	return s.grew(itemWeight, len(e.Summary))
}

func (s *batcher) HealthExport(export health.Export) error { return s.send(&batch{export: export}) }

func (s *batcher) HealthSamples(samples []health.Sample) error {
	for part := range slices.Chunk(samples, batchRecords) {
		if err := s.send(&batch{samples: part}); err != nil {
			return err
		}
	}
	return nil
}

func (s *batcher) grew(records, bytes int) error {
	b := s.current
	if b.records, b.bytes = b.records+records, b.bytes+bytes; b.records < batchRecords && b.bytes < batchBytes {
		return nil
	}
	return s.flush()
}

func (s *batcher) flush() error {
	b := s.current
	if s.current = new(batch); b.records == 0 {
		return nil
	}
	return s.send(b)
}

func (s *batcher) send(b *batch) error {
	select {
	case s.full <- b:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

// outcomes is what became of a batch's records.
type outcomes struct {
	messages, documents, entities []vault.Outcome
	days                          map[string]vault.Outcome
}

func storeBatch(ctx context.Context, v *vault.Vault, b *batch) (done outcomes, err error) {
	err = v.Write(ctx, memory.Owner, func(w *vault.Writer) (err error) {
		if b.records == 0 {
			done.days = b.storeHealth(w)
			return nil
		}
		revise := func(d document) (vault.Outcome, error) { return w.ReviseDocument(d.Document, d.otherPaths...) }
		if done.documents, err = storeEach(b.documents, revise); err != nil {
			return err
		}
		if done.entities, err = storeEach(b.entities, w.MergeEntity); err != nil {
			return err
		}
		done.messages, err = w.AddMessages(b.messages)
		return err
	})
	return done, err
}

func storeEach[T any](records []T, store func(T) (vault.Outcome, error)) (done []vault.Outcome, err error) {
	done = make([]vault.Outcome, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		done[i], err = store(records[i])
	}
	return done, err
}

// rehearsal is the hashes of the refs that a dry run would have stored so far.
type rehearsal map[[16]byte]bool

// store is [storeBatch] for a dry run, whose vault may be nil.
func (seen rehearsal) store(ctx context.Context, v *vault.Vault, b *batch) (done outcomes, err error) {
	if v == nil {
		return seen.judge(emptyVault{}, b), nil
	}
	err = v.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		done = seen.judge(r, b)
		return nil
	})
	return done, err
}

func (seen rehearsal) judge(r vaultView, b *batch) (done outcomes) {
	admit := r.OutcomeOf(memory.KindMessage)
	for _, m := range b.messages {
		done.messages = append(done.messages, seen.once(m.Ref(), admit(m.ID)))
	}
	for _, d := range b.documents {
		done.documents = append(done.documents, seen.once(d.Ref(), r.DocumentOutcome(d.Document, d.otherPaths...)))
	}
	for _, e := range b.entities {
		done.entities = append(done.entities, seen.once(memory.Ref{Kind: memory.KindEntity, ID: e.Type + "/" + e.Name}, r.EntityOutcome(e)))
	}
	if b.records == 0 {
		_, done.days = b.planHealth(r)
	}
	return done
}

// once turns a second addition of the same item into a duplicate.
func (seen rehearsal) once(ref memory.Ref, outcome vault.Outcome) vault.Outcome {
	if outcome != vault.Added {
		return outcome
	}
	sum := sha256.Sum256([]byte(ref.String()))
	key := [16]byte(sum[:])
	if seen[key] {
		return vault.Duplicate
	}
	seen[key] = true
	return vault.Added
}

// vaultView is what foreseeing an import needs of a [vault.Reader].
type vaultView interface {
	OutcomeOf(memory.Kind) func(key string) vault.Outcome
	DocumentOutcome(memory.Document, ...string) vault.Outcome
	EntityOutcome(memory.Entity) vault.Outcome
	HealthDays(first, last string) []memory.HealthDay
	HealthSamples(from, to time.Time) []health.Sample
}

// emptyVault stands in for a vault that does not exist yet.
type emptyVault struct{}

func (emptyVault) OutcomeOf(memory.Kind) func(string) vault.Outcome {
	return func(string) vault.Outcome { return vault.Added }
}
func (emptyVault) DocumentOutcome(memory.Document, ...string) vault.Outcome { return vault.Added }
func (emptyVault) EntityOutcome(memory.Entity) vault.Outcome                { return vault.Added }
func (emptyVault) HealthDays(_, _ string) []memory.HealthDay                { return nil }
func (emptyVault) HealthSamples(_, _ time.Time) []health.Sample             { return nil }
