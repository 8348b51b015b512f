package fsutil

import (
	"context"
	"errors"
	"os"
	"time"
)

// Hold is like [Lock], but any number of shared holders may be in at once, and
// the last holder to leave removes the file. release must be called once.
func Hold(ctx context.Context, path string, shared bool) (release func(), err error) {
	for {
		f, err := tryHold(path, shared)
		if f != nil {
			return func() { leave(f) }, nil
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// tryHold returns nil if the lock is taken, or its file has just been removed.
func tryHold(path string, shared bool) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		if beingRemoved(err) {
			return nil, nil
		}
		return nil, err
	}
	held, err := tryLock(f, shared)
	if held && stillNamed(f) {
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

// stillNamed reports whether f's name leads to it.
func stillNamed(f *os.File) bool {
	opened, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(f.Name())
	return err == nil && os.SameFile(opened, named)
}
