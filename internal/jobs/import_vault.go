package jobs

import (
	"archive/zip"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/export"
	"mycelium/internal/transfer/importer"
	v1 "mycelium/internal/transfer/v1"
)

// WholeVaultOptions is what importing a V1 vault or a Mycelium export needs.
type WholeVaultOptions struct {
	// V1Key returns a recovery key that fits the V1 vault in dir.
	V1Key     func(dir string, fits func(keys.Key) bool) (keys.Key, error)
	AgentRoot string
	Zone      *time.Location
	// Progress, if set, is told how many records have been read.
	Progress func(done, total int64)
}

// wholeVault imports path if it is a V1 vault or a Mycelium export, and says
// whether it was. It adds to the report's tallies and files. In a dry run it
// stores nothing, and v may be nil. The path may not exist.
func wholeVault(ctx context.Context, v *vault.Vault, path string, opts ImportOptions, report *ImportReport) (claimed bool, err error) {
	o := opts.WholeVault
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	dir := path
	if slices.Contains([]string{export.Manifest, v1.Database, v1.KeyCheck}, filepath.Base(path)) && exists(path) {
		dir = filepath.Dir(path)
	}
	var read func(memory.RecordSink) error
	file := importer.FileReport{Name: dir}
	switch {
	case exists(filepath.Join(dir, export.Manifest)):
		root, err := os.OpenRoot(dir)
		if err != nil {
			return true, err
		}
		defer func() { _ = root.Close() }() // not before the last batch has read its revisions
		file.Format, read = "mycelium-export", func(sink memory.RecordSink) error { return export.Read(ctx, root.FS(), sink, o.Progress) }
	case IsV1(filepath.Join(dir, v1.Database)):
		if state, _ := sealedfs.Probe(filepath.Join(dir, v1.Database)); state != sealedfs.PlainSQLite {
			return true, UnreadableV1(dir)
		}
		file.Format, read = "mycelium-v1", func(sink memory.RecordSink) error {
			return v1.Read(ctx, dir, sink, v1.Options{
				AgentRoot: o.AgentRoot, Zone: cmp.Or(o.Zone, time.UTC), Progress: o.Progress,
				Key: func(fits func(keys.Key) bool) (keys.Key, error) { return o.V1Key(dir, fits) },
			})
		}
	default:
		err := misplaced(path)
		return err != nil, err
	}
	a := &adopter{ctx: ctx, vault: v, dryRun: opts.DryRun, report: report, file: &file, conversations: map[string]bool{}}
	if err = read(a); err == nil {
		err = a.finish()
	}
	if err == nil || file.Messages+file.Documents > 0 {
		report.Files = append(report.Files, file)
	}
	return true, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsV1 reports whether a database is that of V1 or of a later Node release.
func IsV1(database string) bool {
	state, _ := sealedfs.Probe(database)
	return state == sealedfs.PlainSQLite || state == sealedfs.Foreign && exists(filepath.Join(filepath.Dir(database), v1.KeyCheck))
}

// UnreadableV1 is the error for a V1 folder whose database is not plain SQLite.
func UnreadableV1(dir string) error {
	return memory.Errorf(memory.Unsupported,
		"the database in %s is not plain SQLite, and was left untouched: later Node releases encrypt the whole file with SQLCipher, which Mycelium cannot read. Import a copy of the folder from before that upgrade", dir)
}

// misplaced refuses a path that is, or holds, a vault in a form that cannot be
// imported whole. Read as loose files, it would lose its marks and its history.
func misplaced(name string) error {
	for _, candidate := range []string{name, filepath.Join(name, v1.Database)} {
		if state, _ := sealedfs.Probe(candidate); state == sealedfs.Sealed && size(candidate) > 0 {
			return memory.Errorf(memory.Unsupported,
				"%s is a sealed vault or a backup: `mycelium restore` puts it in this vault's place; to merge the two, `mycelium export` it and import that", candidate)
		}
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(name)
		for _, entry := range entries {
			if inner := filepath.Join(name, entry.Name()); exists(filepath.Join(inner, export.Manifest)) || exists(filepath.Join(inner, v1.KeyCheck)) {
				return memory.Errorf(memory.Invalid, "%s is a whole vault, which is imported by its own path: name it, or the other files in %s, instead", inner, name)
			}
		}
	} else if size(name) > 0 && zipHoldsVault(name) {
		return memory.Errorf(memory.Invalid, "%s holds a whole vault: unzip it, and import the folder", name)
	}
	return nil
}

// size is 0 for anything but a plain file.
func size(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func zipHoldsVault(name string) bool {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return path.Base(f.Name) == export.Manifest || path.Base(f.Name) == v1.KeyCheck
	})
}
