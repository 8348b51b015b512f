package fsutil

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 3 * time.Millisecond

// Lock takes an exclusive lock on the file at path, creating it if needed, and
// waits for other holders until ctx ends. The system drops the lock when the
// process dies, so none is ever stale.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// TempLock is a lock whose file is removed by the last holder to leave.
type TempLock struct{ lock *flock.Flock }

// LockTemp is like [Lock], but any number of shared holders may be in at once.
func LockTemp(ctx context.Context, path string, shared bool) (TempLock, error) {
	l := TempLock{flock.New(path)}
	try := l.lock.TryLockContext
	if shared {
		try = l.lock.TryRLockContext
	}
	for {
		if _, err := try(ctx, lockRetry); err != nil || l.Valid() {
			return l, err
		}
		_ = l.lock.Unlock() // the last holder has just removed this file
	}
}

// Valid reports whether the locked file is still the one at its path. If it is
// not, the lock keeps nobody out.
func (l TempLock) Valid() bool {
	locked, err := l.lock.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(l.lock.Path())
	return err == nil && os.SameFile(locked, named)
}

// Unlock releases the lock. The file stays on Windows, which cannot remove an open file.
func (l TempLock) Unlock() {
	_ = l.lock.Unlock()
	if runtime.GOOS == "windows" {
		return
	}
	if alone, _ := l.lock.TryLock(); alone && l.Valid() {
		_ = os.Remove(l.lock.Path()) // a file that stays does no harm
	}
	_ = l.lock.Unlock()
}
