//go:build unix

package quota

import "golang.org/x/sys/unix"

func freeSpace(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	if err == nil && stat.Blocks == 0 { // some network file systems report nothing
		err = unix.ENOTSUP
	}
	return stat.Bavail * uint64(stat.Bsize), err
}
