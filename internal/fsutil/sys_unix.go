//go:build unix

package fsutil

import (
	"errors"
	"os"
	"syscall"
)

// SyncDir makes the names in dir durable, where the file system can.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	err = f.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, f.Close())
}

func tryLock(f *os.File, shared bool) (bool, error) {
	how := syscall.LOCK_EX
	if shared {
		how = syscall.LOCK_SH
	}
	err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// leave drops a hold, and removes its file if nobody else holds it.
func leave(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) // so that of two who leave together, one is last
	if alone, _ := tryLock(f, false); alone && stillNamed(f) {
		_ = os.Remove(f.Name())
	}
	_ = f.Close()
}

// beingRemoved is never true here: a name is removed in one step.
func beingRemoved(error) bool { return false }
