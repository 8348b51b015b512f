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
	dir, err := os.MkdirTemp("", "mycelium-"+string(kind)+"-")
	if err != nil {
		return nil, err
	}
	unlock, err := Lock(ctx, filepath.Join(dir, scratchLock))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Scratch{dir, unlock}, nil
}

// Remove deletes the folder and all that it holds.
func (s *Scratch) Remove() error {
	s.unlock()
	return os.RemoveAll(s.Dir)
}

// SweepScratch deletes the scratch folders that no process is using. One that
// cannot be deleted is left for the next sweep.
func SweepScratch() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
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
		dir := filepath.Join(os.TempDir(), entry.Name())
		lock := filepath.Join(dir, scratchLock)
		// Without a lock it is either just being made, or was half deleted.
		if _, err := os.Lstat(lock); err != nil && time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if unlock, err := Lock(now, lock); err == nil {
			_ = (&Scratch{dir, unlock}).Remove()
		}
	}
}
