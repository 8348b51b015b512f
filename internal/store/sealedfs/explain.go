package sealedfs

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// Explain turns an SQLite error that the user can act on into a
// [memory.Error] with its cause and remedy. It returns any other error, and
// nil, unchanged.
func Explain(err error) error {
	switch {
	case memory.CodeOf(err) != memory.Internal:
		return err
	case isAny(err, sqlite3.IOERR_DATA, sqlite3.CORRUPT, sqlite3.NOTADB):
		return memory.Errorf(memory.Damaged,
			"the vault is damaged: stored data failed its check; run `mycelium check` to see what can be repaired")
	case errors.Is(err, sqlite3.IOERR_BADKEY):
		return memory.Errorf(memory.BadKey,
			"the vault's file was replaced or resealed after this process opened it: start it again")
	case contended(err):
		return memory.Errorf(memory.Busy,
			"the vault is busy: another process has been holding it; try again shortly")
	case isAny(err, sqlite3.FULL, sqlite3.IOERR_SHMSIZE), fsutil.IsDiskFull(err):
		return memory.Errorf(memory.Unavailable,
			"the disk is full, or the vault has reached its limit of 128 GiB: free some space and try again")
	case isAny(err, sqlite3.READONLY, syscall.EROFS):
		return memory.Errorf(memory.Unavailable,
			"the vault is read-only: check that its files and folder are writable and still in place")
	case isAny(err, sqlite3.CANTOPEN, sqlite3.PERM):
		return memory.Errorf(memory.Unavailable,
			"the vault's files cannot be opened: check that they and their folder exist and are writable")
	case errors.Is(err, sqlite3.IOERR_GETTEMPPATH):
		return memory.Errorf(memory.Unavailable,
			"a temporary file cannot be created: set SQLITE_TMPDIR to a writable folder")
	case errors.Is(err, sqlite3.IOERR_CORRUPTFS):
		return memory.Errorf(memory.Unavailable,
			"the disk failed to read the vault: check the disk, then run `mycelium check`")
	case isAny(err, sqlite3.IOERR_WRITE, sqlite3.IOERR_FSYNC, sqlite3.IOERR_TRUNCATE):
		return memory.Errorf(memory.Unavailable,
			"the disk failed to write the vault: check the disk, and any limit on the size of a file, then try again")
	}
	return err
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// refused explains why the operating system would not act on path.
func refused(action, path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return memory.Errorf(memory.Unavailable,
		"cannot %s %s: %v; check the path, its permissions and the free space", action, path, err)
}
