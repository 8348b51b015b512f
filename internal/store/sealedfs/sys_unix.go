//go:build unix

package sealedfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// moveNew renames from to to in one step, or fails with [fs.ErrExist].
func moveNew(from, to string) error {
	err := os.Link(from, to)
	switch {
	case err == nil:
		return os.Remove(from)
	case errors.Is(err, fs.ErrExist):
		return err
	}
	return moveUnderLock(from, to)
}

// moveUnderLock is moveNew for file systems without hard links, such as exFAT.
// Racing processes take turns through a lock on the folder.
func moveUnderLock(from, to string) error {
	lock := flock.New(filepath.Dir(to), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	switch _, err := os.Lstat(to); {
	case err == nil:
		return fs.ErrExist
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return os.Rename(from, to)
}

// hasConnection reports whether any process has an SQLite connection to the
// database. In WAL mode each holds a lock on the file itself until it closes,
// which nobody can take away by deleting a lock file.
func hasConnection(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: lockBlock * pageSize, Len: pageSize}
	return unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}
