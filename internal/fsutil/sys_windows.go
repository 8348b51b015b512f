package fsutil

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// SyncDir does nothing on Windows, where NTFS journals changes to names.
func SyncDir(string) error { return nil }

func tryLock(f *os.File, shared bool) (bool, error) {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if !shared {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// leave drops a hold. Windows refuses to remove a file that others have open.
func leave(f *os.File) {
	_ = f.Close()
	_ = os.Remove(f.Name())
}

// beingRemoved reports whether an open failed because a holder was leaving.
func beingRemoved(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_DELETE_PENDING) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
