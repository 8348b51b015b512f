package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces path with data, atomically and durably, at mode 0600. If
// path is a link, the file it points to is replaced. The folder must exist.
func WriteFile(path string, data []byte) error {
	path = resolve(path)
	temp, err := stage(path, data)
	if err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return SyncDir(filepath.Dir(path))
}

// WriteNew is like [WriteFile] but never replaces anything: if the name is
// taken, the error matches [fs.ErrExist]. Of several racing calls, one wins.
func WriteNew(path string, data []byte) error {
	temp, err := stage(path, data)
	if err != nil {
		return err
	}
	err = os.Link(temp, path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// Without hard links (FAT, some shares) the write is still exclusive,
		// though a reader may see it unfinished.
		var f *os.File
		if f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			err = fill(f, data)
		}
	}
	if err := errors.Join(err, os.Remove(temp)); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// stage writes data to a new 0600 file beside path and returns its name.
func stage(path string, data []byte) (string, error) {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".tmp*")
	if err != nil {
		return "", err
	}
	return f.Name(), fill(f, data)
}

// fill writes, syncs and closes a new file, and removes it on failure.
func fill(f *os.File, data []byte) error {
	_, err := f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}
