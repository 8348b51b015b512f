package sealedfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const (
	// Every open [File] has a shared lock on NAME-lock, and a claim the only one.
	lockSuffix = "-lock"
	// The folder NAME-next holds the file that is to replace NAME, and its drafts.
	stageSuffix = "-next"

	// How long each side waits for the other, which may be just leaving.
	enterPatience = 5 * time.Second
	claimPatience = time.Second
)

func lock(target string, shared bool, patience time.Duration) (fsutil.TempLock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return fsutil.LockTemp(ctx, target+lockSuffix, shared)
}

// enter takes the lock of one more user of the file.
func enter(target string) (leave func(), err error) {
	held, err := lock(target, true, enterPatience)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, memory.Errorf(memory.Busy,
			"%s is being restored, or its key rotated: try again when that has finished", target)
	case isAny(err, fs.ErrPermission, syscall.EROFS):
		return func() {}, nil // whoever cannot write the folder cannot replace the file
	case err != nil:
		return nil, refused("lock", target, err)
	}
	return held.Unlock, nil
}

func inUse(path string) error {
	return memory.Errorf(memory.Busy, "another process has %s open, so nothing was changed: "+
		"stop `mycelium serve`, quit the assistants that use Mycelium, and try again", path)
}

// Claimed is sole use of a path, for replacing the file there. A replacement is
// made at [Claimed.Next], and takes the file's place in one step.
type Claimed struct {
	path string
	lock fsutil.TempLock
}

// Claim fails with [memory.Busy] while any process has the file at path open,
// and keeps all from opening it until [Claimed.Release]. It needs no key, and
// the file need not exist. It clears away what an earlier claim left unfinished.
func Claim(path string) (*Claimed, error) {
	target, err := resolve(path)
	if err == nil {
		err = fsutil.MakeDir(filepath.Dir(target))
	}
	if err != nil {
		return nil, refused("open", path, err)
	}
	held, err := lock(target, false, claimPatience)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, inUse(path)
	} else if err != nil {
		return nil, refused("lock", path, err)
	}
	if hasConnection(target) { // its lock file was deleted
		held.Unlock()
		return nil, inUse(path)
	}
	if err := os.RemoveAll(target + stageSuffix); err != nil {
		held.Unlock()
		return nil, refused("clear", target+stageSuffix, err)
	}
	return &Claimed{target, held}, nil
}

// Release ends the claim, and removes a replacement that was not installed.
func (c *Claimed) Release() {
	_ = os.RemoveAll(c.path + stageSuffix) // or else the next opener does
	c.lock.Unlock()
}

// Abandon ends the claim, and leaves the replacement for [Settle].
func (c *Claimed) Abandon() { c.lock.Unlock() }

// Open opens the claimed file.
func (c *Claimed) Open(keys Keys) (*File, error) {
	return openHeld(vfs.Find("os"), c.path, keys, func() {})
}

// Next returns the path at which to make the replacement.
func (c *Claimed) Next() string { return nextOf(c.path) }

func nextOf(target string) string { return filepath.Join(target+stageSuffix, "ready") }

// Fetch makes the replacement from the sealed file at source and its WAL, which
// it only reads, so that they may lie on a disk that cannot be written.
func (c *Claimed) Fetch(ctx context.Context, source string, keys Keys, opts CopyOptions) error {
	source, err := resolve(source)
	if err != nil {
		return refused("read", source, err)
	}
	scratch := filepath.Join(c.path+stageSuffix, "fetched")
	if err := copyWithWAL(source, scratch); err != nil {
		return err
	}
	f, err := openHeld(vfs.Find("os"), scratch, keys, func() { _ = os.Remove(scratch) })
	if err != nil {
		return err
	}
	return errors.Join(f.Copy(ctx, c.Next(), opts), f.Close())
}

// CopyForRepair makes a working copy of the claimed file, which the caller may
// change and should delete. If the WAL is damaged, the copy holds all of it that
// can be saved, and lost counts the commits that could not be.
func (c *Claimed) CopyForRepair(keys Keys) (path string, lost int, err error) {
	path = filepath.Join(c.path+stageSuffix, "damaged")
	if err := copyWithWAL(c.path, path); err != nil {
		return "", 0, err
	}
	index, _ := readIndex(c.path) // without it, the log is judged by itself
	if lost, err = replayDamagedLog(path, keys, index); memory.CodeOf(err) == memory.Internal {
		err = refused("mend a copy of", c.path, err)
	}
	return path, lost, err
}

// SetAside durably copies the claimed file and its WAL, whatever their state, to
// their names with suffix. It returns the new path, or "" if there was neither.
// A copy, unlike a move, leaves no moment without a vault.
func (c *Claimed) SetAside(suffix string) (aside string, err error) {
	scratch := filepath.Join(c.path+stageSuffix, "aside")
	if err := copyWithWAL(c.path, scratch); err != nil {
		return "", err
	}
	for _, side := range []string{"-wal", ""} { // the file must never be seen without its WAL
		switch err := (&draft{path: scratch + side}).publish(c.path + suffix + side); {
		case err == nil:
			aside = c.path + suffix
		case !errors.Is(err, fs.ErrNotExist):
			return "", refused("create", c.path+suffix+side, err)
		}
	}
	return aside, nil
}

// Install durably puts the replacement in the file's place. done reports that
// the new file is there, which it can be despite an error.
func (c *Claimed) Install() (done bool, err error) {
	if !c.lock.Valid() || hasConnection(c.path) {
		return false, inUse(c.path) // someone may have written since the copy was made
	}
	if wal, err := os.Stat(c.Next() + "-wal"); err == nil && wal.Size() > 0 {
		return false, memory.Errorf(memory.Unavailable,
			"the new copy of %s could not be finished, so nothing was changed: free some disk space and try again",
			c.path)
	}
	if err := os.Rename(c.Next(), c.path); err != nil {
		return false, refused("replace", c.path, err)
	}
	if err := fsutil.SyncDir(filepath.Dir(c.path)); err != nil {
		return true, refused("sync the folder of", c.path, err)
	}
	// Only now is the old WAL not needed. If it stays, it reads as empty, since
	// it is sealed under the old file's salt.
	_ = os.Remove(c.path + "-wal")
	_ = os.Remove(c.path + "-shm")
	return true, nil
}

// Remove deletes the claimed file. The WAL goes first, since one alone keeps a
// new file from being made.
func (c *Claimed) Remove() error {
	for _, side := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(c.path + side); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return refused("remove", c.path+side, err)
		}
	}
	return nil
}

// Settle deals with a replacement that an interrupted claim left for path: it is
// installed if keys open it and not the file, and otherwise removed. The caller
// must rule out a claim in progress. Racing calls are safe.
func Settle(path string, keys Keys) error {
	target, err := resolve(path)
	if err != nil {
		return refused("open", path, err)
	}
	if _, err := os.Lstat(target + stageSuffix); err != nil {
		return nil
	}
	switch err := Fits(target, keys); memory.CodeOf(err) {
	case memory.Unavailable:
		return err
	case memory.BadKey:
		if Fits(nextOf(target), keys) != nil {
			return nil // it may be all that is left under some other key
		}
		if err := os.Rename(nextOf(target), target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return refused("replace", path, err)
		}
		if err := fsutil.SyncDir(filepath.Dir(target)); err != nil {
			return refused("sync the folder of", path, err)
		}
	}
	if err := os.RemoveAll(target + stageSuffix); err != nil {
		return refused("clear", target+stageSuffix, err)
	}
	return nil
}

// copyWithWAL copies those of a file and its WAL that exist, byte for byte.
func copyWithWAL(from, to string) error {
	if err := fsutil.MakeDir(filepath.Dir(to)); err != nil {
		return refused("create", filepath.Dir(to), err)
	}
	for _, side := range []string{"", "-wal"} {
		if err := copyBytes(from+side, to+side); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return refused("copy", from+side, err)
		}
	}
	return nil
}

func copyBytes(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Sync(), out.Close())
}
