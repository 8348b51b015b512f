// Package sealedfs keeps an SQLite database in a file whose every page is
// sealed with AES-256-GCM, as are its WAL, journal and temp files.
// docs/sealing.md specifies the format and what it protects against.
package sealedfs

import (
	"crypto/cipher"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/memory"
)

// State is what [Probe] finds at a path.
type State int

// The states of a path.
const (
	Missing     State = iota // no file
	Sealed                   // a sealed file, or the emptied remains of one
	PlainSQLite              // an unsealed database, such as a V1 vault
	Foreign                  // anything else
)

// Probe says what is at path. It needs no key and changes nothing.
func Probe(path string) (State, error) {
	b, _, err := peek(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing, nil
	case errors.Is(err, errNotRegular):
		return Foreign, nil
	case err != nil:
		return Foreign, refused("read", path, err)
	}
	return b.state(), nil
}

var errNotRegular = errors.New("it is not a regular file")

// peek returns the start and the size of the file at path.
//
// Closing a descriptor would drop the process's classic POSIX locks on the
// file. The driver uses none: its locks belong to an open file description on
// Linux and macOS, and to a handle on Windows.
func peek(path string) (head, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = f.Close() }()
	b, err := readHead(f)
	return b, info.Size(), err
}

// File is a sealed database whose keys have been checked. It is safe for
// concurrent use. Until it is closed, nobody can [Claim] the file.
type File struct {
	vfs       *sealedVFS
	keys      Keys
	maxMemory int64  // of each connection
	preamble  string // run before the pragmas
	badLog    bool   // connecting would lose commits
	leave     func()
	closed    atomic.Bool
}

// Open checks keys against the header of the file at path before SQLite sees
// anything, and touches no file when it fails.
//
// With create, a missing file is made atomically and durably, with mode 0600,
// and any missing folder with 0700; racing processes all get the same file.
// Without it, a missing file is a [memory.NotFound] error. A wrong key is
// [memory.BadKey], a ruined header or an emptied file [memory.Damaged], and a
// newer format or another kind of file [memory.Unsupported]. A file that is
// being replaced is [memory.Busy].
func Open(path string, keys Keys, create bool) (*File, error) {
	return openOver(vfs.Find("os"), path, keys, create)
}

// Fits is the check that [Open] makes, alone. It writes nothing, even briefly.
func Fits(path string, keys Keys) error {
	_, _, err := unlockFile(path, keys)
	return err
}

// openOver is [Open] with a choice of the VFS beneath the seal.
func openOver(base vfs.VFS, path string, keys Keys, create bool) (*File, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, refused("open", path, err)
	}
	err = Fits(path, keys)
	if create && memory.CodeOf(err) == memory.NotFound {
		if err = createDatabase(target, keys); err == nil {
			err = Fits(path, keys)
		}
	}
	if err != nil {
		return nil, err
	}
	leave, err := enter(target)
	if err != nil {
		return nil, err
	}
	// Only now is the file certain to stay the same one.
	f, err := openHeld(base, target, keys, leave)
	if err != nil {
		leave()
	}
	return f, err
}

// openHeld opens a file whose lock the caller holds. Closing it calls leave.
func openHeld(base vfs.VFS, target string, keys Keys, leave func()) (*File, error) {
	h, aead, err := unlockFile(target, keys)
	if err != nil {
		return nil, err
	}
	return &File{
		vfs: register(base, target, h, aead), keys: keys, maxMemory: maxMemory, leave: leave,
		badLog: crashLeftDamage(target, aead),
	}, nil
}

func unlockFile(path string, keys Keys) (*header, cipher.AEAD, error) {
	b, size, err := peek(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, memory.Errorf(memory.NotFound,
			"there is no vault at %s: check the path, or run `mycelium init`", path)
	}
	if err != nil {
		return nil, nil, refused("open", path, err)
	}
	h, err := b.parse(path)
	if err != nil {
		return nil, nil, err
	}
	aead, err := h.unlock(path, keys)
	if err == nil && pagesIn(size) == 0 {
		err = memory.Errorf(memory.Damaged,
			"the vault is damaged: %s has been cut short; restore it from a backup", path)
	}
	return h, aead, err
}

// Path returns the file's absolute path, with symbolic links followed. Its
// -wal and -shm files lie beside it.
func (f *File) Path() string { return f.vfs.path }

// Close ends the use of f. Connections that are still open work until they
// are closed.
func (f *File) Close() error {
	if !f.closed.Swap(true) {
		f.vfs.release()
		f.leave()
	}
	return nil
}
