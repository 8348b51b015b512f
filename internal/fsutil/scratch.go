package fsutil

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"
)

// ScratchKind says what a [Scratch] holds, and is part of its name.
type ScratchKind string

// The kinds of scratch folder.
const (
	Upload ScratchKind = "upload"
	V1Copy ScratchKind = "v1"
)

const scratchLock = "lock"

var scratchName = regexp.MustCompile(`^mycelium-(` + string(Upload) + `|` + string(V1Copy) + `)-\d+$`)

// Scratch is a private folder, in the system's temporary one, for files that are
// not sealed. If its process is killed, [SweepScratch] deletes it.
type Scratch struct {
	Dir    string
	unlock func()
}

// NewScratch makes a scratch folder, after deleting those that kills have left.
func NewScratch(ctx context.Context, kind ScratchKind) (*Scratch, error) {
	SweepScratch()
	for {
		dir, err := os.MkdirTemp("", "mycelium-"+string(kind)+"-")
		if err != nil {
			return nil, err
		}
		lock, err := tryHold(filepath.Join(dir, scratchLock), false)
		if lock != nil {
			return &Scratch{dir, func() { _ = lock.Close() }}, nil
		}
		// With no error, a sweep got to the new lock first and the folder is lost.
		if err = errors.Join(err, ctx.Err(), os.RemoveAll(dir)); err != nil {
			return nil, err
		}
	}
}

// Remove deletes the folder and all that it holds.
func (s *Scratch) Remove() error {
	s.unlock()
	return os.RemoveAll(s.Dir)
}

// SweepScratch deletes the scratch folders that no process is using. One that
// cannot be deleted is left for the next sweep.
func SweepScratch() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !scratchName.MatchString(entry.Name()) {
			continue
		}
		// A link, or a folder open to others, is not one of ours.
		info, err := entry.Info()
		if err != nil || !info.IsDir() || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			continue
		}
		sweep(filepath.Join(os.TempDir(), entry.Name()), time.Since(info.ModTime()))
	}
}

// sweep deletes dir unless it is in use. It creates no lock, which would get in
// the way of an owner who is deleting the folder.
func sweep(dir string, age time.Duration) {
	lock, err := os.OpenFile(filepath.Join(dir, scratchLock), os.O_RDWR, 0)
	if err != nil {
		// Without a lock it is either just being made, or was half deleted.
		if errors.Is(err, os.ErrNotExist) && age >= time.Minute {
			_ = os.RemoveAll(dir)
		}
		return
	}
	held, _ := tryLock(lock, false)
	if held {
		_ = os.RemoveAll(dir) // under the lock, so that no owner moves in meanwhile
	}
	_ = lock.Close()
	if held { // Windows has kept the open file
		_ = os.Remove(lock.Name())
		_ = os.Remove(dir)
	}
}
