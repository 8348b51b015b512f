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

// syncFolder has nothing to do: Windows cannot sync a folder, and moveNew
// writes through.
func syncFolder(string) error { return nil }
