package sink

import (
	"archive/zip"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/transfer/export"
	"mycelium/internal/transfer/importer"
	v1 "mycelium/internal/transfer/v1"
)

// WholeVaultOptions is what importing a V1 vault or a Mycelium export needs.
type WholeVaultOptions struct {
	// V1Key returns a recovery key that fits the V1 vault in dir.
	V1Key     func(dir string, fits func(keys.Key) bool) (keys.Key, error)
	AgentRoot string
	// Progress, if set, is told how many records have been read.
	Progress func(done, total int64)
}

// readWholeVaults imports the paths that are V1 vaults or Mycelium exports, and returns the others.
func (s *sink) readWholeVaults(paths []string) (others []string, err error) {
	for _, path := range paths {
		if isVault, err := s.readWholeVault(path); err != nil {
			return nil, err
		} else if !isVault {
			others = append(others, path)
		}
	}
	return others, nil
}

// readWholeVault imports path if it is a whole vault. The path may not exist.
func (s *sink) readWholeVault(path string) (isVault bool, err error) {
	ctx, o := s.ctx, s.opts.WholeVault
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	dir := path
	if marksVault(filepath.Base(path)) && exists(path) {
		dir = filepath.Dir(path)
	}
	var read func(memory.RecordSink) error
	file := &vaultReport{FileReport: importer.FileReport{Name: dir}, conversations: map[string]bool{}}
	switch {
	case exists(filepath.Join(dir, export.Manifest)):
		root, err := os.OpenRoot(dir)
		if err != nil {
			return true, err
		}
		defer func() { _ = root.Close() }() // not before the last batch has read its revisions
		file.Format, read = "mycelium-export", func(sink memory.RecordSink) error {
			return export.Read(ctx, root.FS(), sink, o.Progress)
		}
	case IsV1(filepath.Join(dir, v1.Database)):
		if state, _ := sealedfs.Probe(filepath.Join(dir, v1.Database)); state != sealedfs.PlainSQLite {
			return true, UnreadableV1(dir)
		}
		file.Format, read = "mycelium-v1", func(sink memory.RecordSink) error {
			return v1.Read(ctx, dir, sink, v1.Options{
				AgentRoot: o.AgentRoot, Zone: s.vault.Now().Location(), Progress: o.Progress,
				Key: func(fits func(keys.Key) bool) (keys.Key, error) { return o.V1Key(dir, fits) },
			})
		}
	default:
		err := misplaced(path)
		return err != nil, err
	}
	s.vaultReport = file
	defer func() { s.vaultReport = nil }()
	if err = read(s); err == nil {
		err = s.flush()
	}
	delete(file.conversations, "")
	if file.Conversations = len(file.conversations); file.published > 0 {
		s.Note(fmt.Sprint("documents that come published, with their share links, unless their slug is taken here: ",
			file.published))
	}
	if err == nil || file.Messages+file.Documents > 0 {
		s.files.Files = append(s.files.Files, file.FileReport)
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
	return state == sealedfs.PlainSQLite ||
		state == sealedfs.Foreign && exists(filepath.Join(filepath.Dir(database), v1.KeyCheck))
}

// UnreadableV1 is the error for a V1 folder whose database is not plain SQLite.
func UnreadableV1(dir string) error {
	return memory.Errorf(memory.Unsupported,
		"the database in %s is not plain SQLite, and was left untouched: later Node releases "+
			"encrypt the whole file with SQLCipher, which Mycelium cannot read. "+
			"Import a copy of the folder from before that upgrade", dir)
}

// misplaced is [refuseVault] for a path, which may also be a folder that holds a whole vault.
func misplaced(name string) error {
	entries, _ := os.ReadDir(name) // none unless it is a folder
	for _, entry := range entries {
		inner := filepath.Join(name, entry.Name())
		if exists(filepath.Join(inner, export.Manifest)) || exists(filepath.Join(inner, v1.KeyCheck)) {
			return memory.Errorf(memory.Invalid, "%s is a whole vault, which is imported by its own path: "+
				"name it, or the other files in %s, instead", inner, name)
		}
	}
	if len(entries) > 0 {
		name = filepath.Join(name, v1.Database)
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if state, _ := sealedfs.Probe(name); state == sealedfs.Sealed && info.Size() > 0 {
		return errSealed(name)
	}
	if archive, err := zip.OpenReader(name); err == nil {
		defer func() { _ = archive.Close() }()
		return refuseZipped(name, &archive.Reader)
	}
	return nil
}

// refuseVault fails if a file is a whole vault, holds one or is part of one. Read as
// loose files, a vault would lose its marks and its history.
func refuseVault(f importer.File) error {
	name := path.Base(f.Name)
	if sealedfs.IsSealed(f.Data) {
		return errSealed(name)
	} else if marksVault(name) {
		return errLooseVault(name)
	}
	if archive, err := zip.NewReader(f.Data, f.Size); err == nil {
		return refuseZipped(name, archive)
	}
	return nil
}

func refuseZipped(name string, archive *zip.Reader) error {
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return marksVault(path.Base(f.Name)) }) {
		return errLooseVault(name)
	}
	return nil
}

func marksVault(name string) bool {
	return name == export.Manifest || name == v1.KeyCheck || name == v1.Database
}

func errSealed(name string) error {
	return memory.Errorf(memory.Unsupported, "%s is a sealed vault or a backup: `mycelium restore` puts it in "+
		"this vault's place; to merge the two, `mycelium export` it and import that", name)
}

func errLooseVault(name string) error {
	return memory.Errorf(memory.Invalid, "%s belongs to a whole vault, which is imported from its folder: "+
		"unzip it if need be, and run `mycelium import FOLDER`", name)
}
