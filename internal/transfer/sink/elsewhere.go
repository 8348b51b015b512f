package sink

import (
	"context"
	"path/filepath"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/export"
	"mycelium/internal/transfer/importer"
	v1 "mycelium/internal/transfer/v1"
)

// Origin describes an import whose files are read on another machine.
type Origin struct {
	Via    memory.Via         `json:"via"`
	Files  []string           `json:"files"`
	Flags  memory.ImportFlags `json:"flags"`
	DryRun bool               `json:"dryRun"`
}

// OriginOf describes the import of paths on this machine.
func OriginOf(via memory.Via, paths []string, opts Options) Origin {
	record := newSink(context.Background(), nil, via, absolute(paths), opts).run.Import
	return Origin{Via: via, Files: record.Files, Flags: record.Flags, DryRun: opts.DryRun}
}

// Receive is [Import] for records that another machine has read, and writes as the viewer of ctx.
// client names that machine. read passes on the records, and returns what the reader reported.
func Receive(ctx context.Context, v *vault.Vault, origin Origin, client string,
	read func(importer.Sink) (importer.Report, error)) (Report, error) {
	flags := origin.Flags
	opts := Options{DryRun: origin.DryRun}
	opts.Me, opts.DateOrder = flags.Me, importer.DateOrder(flags.DateOrder)
	s := newSink(ctx, v, origin.Via, origin.Files, opts)
	s.viewer, s.run.Client, s.run.Flags = memory.ViewerOf(ctx), client, flags
	return s.finish(s.read(func(to importer.Sink, _ importer.Options) (importer.Report, error) { return read(to) }))
}

// RefuseWholeVaults fails if a path is a Mycelium export or a V1 vault, or holds one. Those bring
// tombstones and publications, so only the owner imports them, on the vault's machine.
func RefuseWholeVaults(paths []string) error {
	for _, path := range paths {
		dir := path
		if marksVault(filepath.Base(path)) && exists(path) {
			dir = filepath.Dir(path)
		}
		if exists(filepath.Join(dir, export.Manifest)) || IsV1(filepath.Join(dir, v1.Database)) {
			return memory.Errorf(memory.Unsupported,
				"%s is a whole vault, which is imported only on the vault's own machine; copy it there", dir)
		}
		if err := misplaced(path); err != nil {
			return err
		}
	}
	return nil
}
