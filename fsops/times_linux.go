package fsops

import (
	"time"

	"golang.org/x/sys/unix"
)

// BirthTime returns when name was created, in Unix nanoseconds, or 0 if the filesystem does not record that.
func (d *Dir) BirthTime(name string) int64 {
	var st unix.Statx_t
	err := withFD(d.file, func(fd int) error { return unix.Statx(fd, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st) })
	if err != nil || st.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return time.Unix(st.Btime.Sec, int64(st.Btime.Nsec)).UnixNano()
}

// FileClock returns a lower bound, in Unix nanoseconds, on the timestamps of files created from now on.
// The kernel takes those from a coarse clock that lags the real-time clock by a few milliseconds.
func FileClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every supported kernel has it
	return now.Nano()
}

// IsLocal reports whether the directory is on ext4, XFS, Btrfs or tmpfs, where its ctime changes
// whenever an entry is added or removed. On network, FUSE and FAT mounts it may not.
func (d *Dir) IsLocal() bool {
	var st unix.Statfs_t
	if withFD(d.file, func(fd int) error { return unix.Fstatfs(fd, &st) }) != nil {
		return false
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}
