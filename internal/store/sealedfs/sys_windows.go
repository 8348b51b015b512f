package sealedfs

import "golang.org/x/sys/windows"

// moveNew renames from to to in one step, or fails with [io/fs.ErrExist].
func moveNew(from, to string) error {
	fromPtr, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	toPtr, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	return windows.MoveFileEx(fromPtr, toPtr, windows.MOVEFILE_WRITE_THROUGH)
}

// hasConnection is not needed on Windows, where neither an open database nor its
// lock file can be deleted or replaced.
func hasConnection(string) bool { return false }
