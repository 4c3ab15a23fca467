//go:build unix

package store

import "golang.org/x/sys/unix"

// readDiskSpace returns the bytes available to this user and the total size of the filesystem that contains dir.
func readDiskSpace(dir string) (available, total int64, err error) {
	var stat unix.Statfs_t
	err = unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), int64(stat.Blocks) * int64(stat.Bsize), err //nolint:unconvert // the types vary
}
