package fsops

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// storedSpelling returns path unchanged. On a case-insensitive mount, the boundary's rules ignore case too.
func storedSpelling(path string) (string, error) { return path, nil }

func openNoSymlinks(path string, flags int) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return openByComponents(path, flags) // before Linux 5.6, or in a sandbox that blocks the call
	}
	return fd, err
}

func openByComponents(path string, flags int) (int, error) {
	const passThrough = unix.O_PATH | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	root, names := Split(path)
	parent := unix.AT_FDCWD
	for i, name := range append([]string{root}, names...) {
		how := passThrough
		if i == len(names) {
			how = flags | unix.O_NOFOLLOW
		}
		fd, err := unix.Openat(parent, name, how, 0)
		if i > 0 {
			_ = unix.Close(parent)
		}
		if err != nil {
			return -1, err
		}
		parent = fd
	}
	return parent, nil
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

func renameExchange(dir int, a, b string) error {
	return unix.Renameat2(dir, a, dir, b, unix.RENAME_EXCHANGE)
}

func statPath(path string) (info Info, created int64, err error) {
	file, err := openCanonical(path, unix.O_PATH|unix.O_CLOEXEC)
	if err != nil {
		return info, 0, err
	}
	defer file.Close()
	var st unix.Statx_t
	if withFD(file, func(fd int) error { return unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &st) }) == nil {
		created = time.Unix(st.Btime.Sec, int64(st.Btime.Nsec)).UnixNano()
	}
	info, err = fstat(file)
	return info, created, err
}

// SyncData makes a file's bytes durable, but not its times.
func SyncData(file *os.File) error { return withFD(file, unix.Fdatasync) }

// startWriteback starts to write file's dirty pages to the disk, without waiting.
func startWriteback(file *os.File) {
	_ = withFD(file, func(fd int) error { return unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
}

// GrowPipe enlarges the buffer of file if it is a pipe, so that a large message takes fewer context switches.
func GrowPipe(file *os.File) { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, 1<<20) }

func isPlaceholder(*unix.Stat_t) bool { return false }
