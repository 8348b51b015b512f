package fsutil

import (
	"context"
	"os"
	"time"
)

// Lock takes an exclusive lock on the file at path, creating it if needed, and
// waits for other holders until ctx ends. The system drops the lock when the
// process dies, so none is ever stale. The file stays, since removing it would
// let two processes lock different files of the same name.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() }
	for {
		held, err := tryLock(f, false)
		if held {
			return unlock, nil
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			unlock()
			return nil, &os.PathError{Op: "lock", Path: path, Err: err}
		}
		time.Sleep(5 * time.Millisecond)
	}
}
