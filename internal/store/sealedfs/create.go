package sealedfs

import (
	"crypto/cipher"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const fileMode = 0o600

// resolve returns path as an absolute one with no symbolic links, so that
// every process finds the same WAL. Its end need not exist, and a link to a
// missing file resolves to that file.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return filepath.Abs(target)
	}
	parent := filepath.Dir(filepath.Clean(path))
	if !errors.Is(err, fs.ErrNotExist) || parent == path {
		return "", err
	}
	if parent, err = resolve(parent); err != nil {
		return "", err
	}
	target = filepath.Join(parent, filepath.Base(path))
	link, err := os.Readlink(target)
	switch {
	case err != nil:
		return target, nil
	case filepath.IsAbs(link):
		return resolve(link)
	}
	return resolve(parent + string(filepath.Separator) + link)
}

// createDatabase puts an empty database at path, unless another process does
// so first.
func createDatabase(path string, keys Keys) error {
	// A racing creator's WAL appears after its database, hence this order.
	if wal, err := os.Stat(path + "-wal"); err == nil && wal.Size() > 0 {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return memory.Errorf(memory.Damaged,
				"%[1]s is missing but its latest changes are in %[1]s-wal: "+
					"put the vault back, or delete that file to start afresh", path)
		}
	}
	d, err := newDraft(path, keys, walMode)
	if err != nil {
		return refused("create", path, err)
	}
	defer d.discard()
	if err := d.publish(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return refused("create", path, err)
	}
	return nil
}

// DraftPattern matches the names of unfinished files, which only a kill leaves behind.
const DraftPattern = ".mycelium-*.partial"

// draft is a sealed database under a temporary name, where nobody looks.
type draft struct {
	path   string
	header *header
	aead   cipher.AEAD
}

// newDraft durably writes an empty database beside path.
func newDraft(path string, keys Keys, mode journalMode) (*draft, error) {
	h, err := newHeader(keys)
	if err != nil {
		return nil, err
	}
	aead, err := h.unlock(path, keys)
	if err != nil {
		return nil, err
	}
	first := make([]byte, pageSize)
	(&sealer{aead: aead}).seal(first, firstPage(mode), kindPage, 1)

	if err := fsutil.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(filepath.Dir(path), DraftPattern) // with fileMode
	if err != nil {
		return nil, err
	}
	d := &draft{path: f.Name(), header: h, aead: aead}
	_, err = f.Write(slices.Concat(h[:], h[:], first))
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

// publish durably gives the draft its name, or fails with [fs.ErrExist].
func (d *draft) publish(path string) error {
	if err := moveNew(d.path, path); err != nil {
		return err
	}
	return fsutil.SyncDir(filepath.Dir(path))
}

// discard removes a draft that was not published.
func (d *draft) discard() { _ = os.Remove(d.path) }
