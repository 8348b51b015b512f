// Package jobs runs the long work that fills a vault, in steps small enough
// that other processes keep their turn and a kill loses nothing acknowledged.
package jobs

import (
	"context"
	"maps"
	"slices"

	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/importer"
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
		case vault.Updated:
			t.Updated++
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

// Eventful reports whether an import of files stored anything or met a fault.
func (report *ImportReport) Eventful() bool {
	changed := func(t Tally) bool { return t.New+t.Updated > 0 }
	return report.Damaged() || report.Total().Skipped > 0 ||
		slices.ContainsFunc([]Tally{report.Messages, report.Documents, report.Entities, report.HealthDays}, changed)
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
	others, err := report.wholeVaults(ctx, v, paths, opts)
	if err == nil && (len(others) > 0 || len(paths) == 0) {
		err = report.files(ctx, v, others, opts)
	}
	return report, err
}

// ImportFiles is [Import] for files that are not on disk, such as uploads. It
// does not read a whole vault: a Mycelium export or a V1 folder.
func ImportFiles(ctx context.Context, v *vault.Vault, files []importer.File, opts ImportOptions) (ImportReport, error) {
	report := ImportReport{DryRun: opts.DryRun}
	err := report.run(ctx, v, func(ctx context.Context, sink importer.Sink) (importer.Report, error) {
		return formats.All.ReadFiles(ctx, files, sink, opts.forVault(v))
	})
	return report, err
}

// forVault returns the reader's options, in the vault's zone unless one was given.
func (opts ImportOptions) forVault(v *vault.Vault) importer.Options {
	if opts.Zone == nil && v != nil {
		opts.Zone = v.Now().Location()
	}
	return opts.Options
}

// wholeVaults imports the paths that are whole vaults, and returns the others.
func (report *ImportReport) wholeVaults(ctx context.Context, v *vault.Vault, paths []string,
	opts ImportOptions) (others []string, err error) {
	for _, path := range paths {
		claimed, err := wholeVault(ctx, v, path, opts, report)
		if err != nil {
			return nil, err
		}
		if !claimed {
			others = append(others, path)
		}
	}
	return others, nil
}

func (report *ImportReport) files(ctx context.Context, v *vault.Vault, paths []string, opts ImportOptions) error {
	return report.run(ctx, v, func(ctx context.Context, sink importer.Sink) (importer.Report, error) {
		return formats.All.Read(ctx, paths, sink, opts.forVault(v))
	})
}

// run stores what read finds, and adds it to the report. One core parses while
// the other stores.
func (report *ImportReport) run(ctx context.Context, v *vault.Vault,
	read func(context.Context, importer.Sink) (importer.Report, error)) error {
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sink := &batcher{ctx: reading, full: make(chan *batch), current: new(batch)}
	stored := make(chan error)
	go func() {
		err := report.store(ctx, v, sink.full)
		if err != nil {
			stop(err)
		}
		stored <- err
	}()
	files, err := read(reading, sink)
	if err == nil {
		err = sink.flush()
	}
	close(sink.full)
	if storeErr := <-stored; storeErr != nil {
		err = storeErr
	}
	files.Files = append(report.Files, files.Files...)
	report.Report = files
	return err
}

func (report *ImportReport) store(ctx context.Context, v *vault.Vault, batches <-chan *batch) error {
	store := storeBatch
	if report.DryRun {
		store = rehearsal{}.store
	}
	// Several batches may bear on one day, which is counted once.
	days := map[string]vault.Outcome{}
	defer func() { report.HealthDays.count(slices.Collect(maps.Values(days))) }()
	for b := range batches {
		done, err := store(ctx, v, b)
		if err != nil {
			return err
		}
		report.Messages.count(done.messages)
		report.Documents.count(done.documents)
		report.Entities.count(done.entities)
		for date, outcome := range done.days {
			if earlier, seen := days[date]; !seen || earlier == vault.Duplicate {
				days[date] = outcome
			}
		}
	}
	return nil
}
