package fsutil

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// SyncDir does nothing on Windows, where NTFS journals changes to names.
func SyncDir(string) error { return nil }

func tryLock(f *os.File) (bool, error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}
