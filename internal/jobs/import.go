// Package jobs runs the long work that fills a vault, in steps small enough
// that other processes keep their turn and a kill loses nothing acknowledged.
package jobs

import (
	"context"
	"crypto/sha256"

	"mycelium/internal/importer"
	"mycelium/internal/memory"
	"mycelium/internal/vault"
)

// A batch is stored when it reaches either size. Each is one transaction.
const (
	batchRecords = 10_000
	batchBytes   = 4 << 20
)

// Tally counts what became of the records of one kind.
type Tally struct {
	New       int `json:"new"`
	Updated   int `json:"updated,omitzero"` // already there, and changed
	Duplicate int `json:"duplicate"`
	Forgotten int `json:"forgotten"` // kept out because they were once forgotten
}

func (t *Tally) count(outcomes []vault.Outcome) {
	for _, outcome := range outcomes {
		switch outcome {
		case vault.Added:
			t.New++
		case vault.Duplicate:
			t.Duplicate++
		case vault.Forgotten:
			t.Forgotten++
		}
	}
}

// ImportReport says what an import read and what it stored.
type ImportReport struct {
	DryRun      bool  `json:"dryRun"`
	Messages    Tally `json:"messages"`
	Documents   Tally `json:"documents"`
	Facts       Tally `json:"facts,omitzero"`
	Entities    Tally `json:"entities,omitzero"`
	Links       Tally `json:"links,omitzero"`
	Tasks       Tally `json:"tasks,omitzero"`
	MindFiles   Tally `json:"mindFiles,omitzero"`
	Attachments Tally `json:"attachments,omitzero"`
	HealthDays  Tally `json:"healthDays,omitzero"`
	importer.Report
}

// ImportOptions adjust an import.
type ImportOptions struct {
	importer.Options
	// DryRun counts without storing. The vault may then be nil, as if empty.
	DryRun     bool
	WholeVault WholeVaultOptions
}

// Import stores the exports found under paths. Running it again adds only what
// is missing. With an error, the report covers what was stored before it.
func Import(ctx context.Context, v *vault.Vault, paths []string, opts ImportOptions) (ImportReport, error) {
	report := ImportReport{DryRun: opts.DryRun}
	var others []string
	for _, path := range paths {
		claimed, err := wholeVault(ctx, v, path, opts, &report)
		if err != nil {
			return report, err
		}
		if !claimed {
			others = append(others, path)
		}
	}
	if len(others) == 0 && len(paths) > 0 {
		return report, nil
	}
	store := storeBatch
	if opts.DryRun {
		store = rehearsal{}.batch
	}
	// One core parses while the other stores.
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sink := &batcher{ctx: reading, full: make(chan *batch), current: new(batch)}
	stored := make(chan error)
	go func() {
		for b := range sink.full {
			messages, documents, err := store(ctx, v, b)
			if err != nil {
				stop(err)
				stored <- err
				return
			}
			report.Messages.count(messages)
			report.Documents.count(documents)
		}
		stored <- nil
	}()
	files, err := importer.Read(reading, others, sink, opts.Options)
	if err == nil {
		err = sink.flush()
	}
	close(sink.full)
	if storeErr := <-stored; storeErr != nil {
		err = storeErr
	}
	files.Files = append(report.Files, files.Files...)
	report.Report = files
	return report, err
}

type batch struct {
	messages  []memory.Message
	documents []memory.Document
	bytes     int
}

// batcher is the sink that gathers records into batches.
type batcher struct {
	ctx     context.Context
	full    chan *batch
	current *batch
}

func (s *batcher) Message(m memory.Message) error {
	s.current.messages = append(s.current.messages, m)
	return s.grew(len(m.Content))
}

func (s *batcher) Document(d memory.Document) error {
	s.current.documents = append(s.current.documents, d)
	return s.grew(len(d.Content))
}

func (s *batcher) grew(bytes int) error {
	b := s.current
	if b.bytes += bytes; b.bytes < batchBytes && len(b.messages)+len(b.documents) < batchRecords {
		return nil
	}
	return s.flush()
}

func (s *batcher) flush() error {
	select {
	case s.full <- s.current:
		s.current = new(batch)
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func storeBatch(ctx context.Context, v *vault.Vault, b *batch) (messages, documents []vault.Outcome, err error) {
	err = v.Write(ctx, func(w *vault.Writer) (err error) {
		for _, d := range b.documents {
			outcome, err := w.ImportDocument(d)
			if err != nil {
				return err
			}
			documents = append(documents, outcome)
		}
		messages, err = w.AddMessages(b.messages)
		return err
	})
	return messages, documents, err
}

// rehearsal is the hashes of the refs that a dry run would have stored so far.
type rehearsal map[[16]byte]bool

func (seen rehearsal) batch(ctx context.Context, v *vault.Vault, b *batch) (messages, documents []vault.Outcome, err error) {
	judge := func(admission func(memory.Kind) func(string) vault.Outcome) {
		admitMessage, admitDocument := admission(memory.KindMessage), admission(memory.KindDocument)
		for _, m := range b.messages {
			messages = append(messages, seen.once(m.Ref(), admitMessage(m.ID)))
		}
		for _, d := range b.documents {
			documents = append(documents, seen.once(d.Ref(), admitDocument(d.Path)))
		}
	}
	if v == nil {
		judge(func(memory.Kind) func(string) vault.Outcome { return func(string) vault.Outcome { return vault.Added } })
		return messages, documents, nil
	}
	err = v.Read(ctx, func(r *vault.Reader) error {
		judge(r.Admission)
		return nil
	})
	return messages, documents, err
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
