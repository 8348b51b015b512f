package fsutil

import (
	"errors"

	"golang.org/x/sys/windows"
)

// SyncDir does nothing on Windows, where NTFS journals changes to names.
func SyncDir(string) error { return nil }

// IsDiskFull reports whether err says that the disk, or the user's quota, is full.
func IsDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}
