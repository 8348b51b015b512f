// Package sink stores what the readers of files, V1 vaults and exports find, and what
// hooks and clients send. It owns batching, dry runs, the report and the record of each
// import. Its steps are small enough that other processes keep their turn, and that a
// kill loses nothing acknowledged.
package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/importer"
)

// Options adjust an import. Of the reader's options, Zone, Me and DateOrder are
// set only if the owner gave them, because those also correct what is stored.
type Options struct {
	importer.Options
	// DryRun counts without storing.
	DryRun     bool
	WholeVault WholeVaultOptions
}

// Import stores the exports found under paths. Running it again adds only what
// is missing. With an error, the report covers what was stored before it.
func Import(ctx context.Context, v *vault.Vault, paths []string, opts Options) (Report, error) {
	s := newSink(ctx, v, memory.ViaCommand, absolute(paths), opts)
	others, err := s.readWholeVaults(paths)
	if err == nil && (len(others) > 0 || len(paths) == 0) {
		err = s.read(pathReader(ctx, others))
	}
	return s.finish(err)
}

// ImportFiles is [Import] for files that are not on disk, such as uploads. It
// refuses a whole vault: a Mycelium export or a V1 folder.
func ImportFiles(ctx context.Context, v *vault.Vault, files []importer.File, opts Options) (Report, error) {
	var names []string
	for _, f := range files {
		if err := refuseVault(f); err != nil {
			return Report{}, err
		}
		names = append(names, f.Name)
	}
	read := func(s importer.Sink, opts importer.Options) (importer.Report, error) {
		return formats.All.ReadFiles(ctx, files, s, opts)
	}
	return From(ctx, v, memory.ViaUpload, names, opts, read)
}

// Reader sends the records of some files to a sink.
type Reader func(importer.Sink, importer.Options) (importer.Report, error)

func pathReader(ctx context.Context, paths []string) Reader {
	return func(s importer.Sink, opts importer.Options) (importer.Report, error) {
		return formats.All.Read(ctx, paths, s, opts)
	}
}

// From stores what read finds, as one import of the named files.
func From(ctx context.Context, v *vault.Vault, via memory.Via, files []string, opts Options,
	read Reader) (Report, error) {
	s := newSink(ctx, v, via, files, opts)
	return s.finish(s.read(read))
}

// Messages stores messages in one write, for the viewer of ctx, and says what became of each.
// client names who sent them.
func Messages(ctx context.Context, v *vault.Vault, via memory.Via, client string,
	messages []memory.Message) (outcomes []vault.Outcome, err error) {
	if len(messages) == 0 {
		return nil, nil
	}
	run := &vault.ImportRun{Import: memory.Import{Via: via, Client: client, Finished: true}}
	err = v.WriteImport(ctx, memory.ViewerOf(ctx), run, func(w *vault.Writer) (_ memory.Counts, err error) {
		outcomes, err = w.ImportMessages(messages)
		return memory.Counts{"messages": tallyOf(outcomes...)}, err
	})
	return outcomes, err
}

// WithEmptyVault calls use with a vault that lasts only as long, for a dry run where there is none yet.
func WithEmptyVault(ctx context.Context, opts vault.Options, use func(*vault.Vault) error) error {
	dir, err := os.MkdirTemp("", "mycelium-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it is sealed under a key that nobody keeps
	rand.Read(opts.Keys.Master[:])
	rand.Read(opts.Keys.System[:])
	v, err := vault.Open(ctx, filepath.Join(dir, "empty"), opts)
	if err != nil {
		return err
	}
	return errors.Join(use(v), v.Close())
}

// sink is one import. It is both an [importer.Archive] and a [memory.RecordSink].
type sink struct {
	ctx   context.Context
	vault *vault.Vault
	opts  Options
	run   vault.ImportRun
	// viewer is the owner, unless another machine sends the records.
	viewer memory.Viewer

	files   importer.Report
	current *batch
	folders map[string]string // the names of folders of notes, by their place on disk
	storing chan error        // set while a batch is being stored
	// vaultReport is the report of the whole vault that is being read.
	vaultReport *vaultReport

	// These belong to whichever goroutine is storing a batch.
	counts    memory.Counts
	days      map[string]vault.Outcome // several batches may bear on one day of health figures
	rehearsed map[[16]byte]bool        // what a dry run would have added so far
}

func newSink(ctx context.Context, v *vault.Vault, via memory.Via, files []string, opts Options) *sink {
	flags := memory.ImportFlags{Me: opts.Me, DateOrder: string(opts.DateOrder)}
	if opts.Zone != nil {
		flags.Zone = opts.Zone.String()
	}
	record := memory.Import{Via: via, Files: files, Flags: flags, Finished: via.Automatic()}
	return &sink{
		ctx: ctx, vault: v, opts: opts, run: vault.ImportRun{Import: record, DryRun: opts.DryRun}, current: new(batch),
		viewer: memory.Owner, counts: memory.Counts{}, days: map[string]vault.Outcome{}, rehearsed: map[[16]byte]bool{},
	}
}

func absolute(paths []string) (all []string) {
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil {
			path = abs
		}
		all = append(all, path)
	}
	return all
}

// read runs a reader with what the vault remembers.
func (s *sink) read(read Reader) error {
	opts := s.opts.Options
	opts.Zone = cmp.Or(opts.Zone, s.vault.Now().Location())
	err := s.vault.Read(s.ctx, memory.Owner, func(r *vault.Reader) error {
		opts.OwnerNames = slices.Collect(maps.Keys(r.Remembered(memory.RememberedOwner)))
		s.folders = r.Remembered(memory.RememberedFolder)
		return nil
	})
	if err != nil {
		return err
	}
	if me := strings.TrimSpace(opts.Me); me != "" {
		same := slices.IndexFunc(opts.OwnerNames,
			func(name string) bool { return memory.NameKey(name) == memory.NameKey(me) })
		if same >= 0 {
			me = opts.OwnerNames[same]
		}
		s.current.owner = me
	}
	opts.Folders = maps.Clone(s.folders)
	maps.DeleteFunc(opts.Folders, func(dir, _ string) bool { return isGone(dir, "") })
	report, err := read(s, opts)
	report.Files = append(s.files.Files, report.Files...)
	s.files = report
	return err
}

// finish stores what is left, unless reading failed with err, and closes the record.
func (s *sink) finish(err error) (Report, error) {
	if err == nil {
		err = s.flush()
	}
	if err = cmp.Or(s.wait(), err); err == nil && s.run.ID != "" && !s.run.Finished {
		s.run.Finished, s.run.LeftOut = !s.files.Damaged(), s.files.NotTaken()
		err = s.store(new(batch))
	}
	return s.report(), err
}
