//go:build unix

package fsops

import (
	"errors"
	"math"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"undofs/fsops/internal/winpath"
)

// ErrBusyTarget is the error of a rename onto a mount point.
const ErrBusyTarget = unix.EBUSY

// MaxPath is the length of the longest path that the system accepts.
const MaxPath = unix.PathMax

// MaxOpenFiles returns how many files the process may have open.
func MaxOpenFiles() int {
	limit := unix.Rlimit{Cur: math.MaxInt32}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, math.MaxInt32))
}

// retryWhileLocked needs no retry on Unix, where an open file does not block a rename.
func retryWhileLocked(call func() error) error { return call() }

func errnoName(errno syscall.Errno) string { return unix.ErrnoName(errno) }

func lstat(path string) (Info, error) {
	var st unix.Stat_t
	err := retryOnInterrupt(func() error { return unix.Lstat(path, &st) })
	return infoOf(&st), err
}

func fstat(file *os.File) (Info, error) {
	var st unix.Stat_t
	err := withFD(file, func(fd int) error { return unix.Fstat(fd, &st) })
	return infoOf(&st), err
}

func (d *Dir) stat(name string) (Info, error) {
	var st unix.Stat_t
	err := withFD(d.file, func(fd int) error { return unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	return infoOf(&st), err
}

//nolint:unconvert // the fields' types differ between systems
func infoOf(st *unix.Stat_t) Info {
	kind := Special
	switch st.Mode & unix.S_IFMT {
	case 0:
		kind = Absent
	case unix.S_IFREG:
		kind = File
	case unix.S_IFDIR:
		kind = Directory
	case unix.S_IFLNK:
		kind = Symlink
	}
	return Info{
		Kind: kind, Size: st.Size, Mode: uint32(st.Mode) & 0o7777, UID: st.Uid, GID: st.Gid,
		Links: uint64(st.Nlink), Device: uint64(st.Dev), Inode: st.Ino,
		Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Accessed: st.Atim.Nano(), IsPlaceholder: isPlaceholder(st),
	}
}

func (d *Dir) readlink(name string) (target string, err error) {
	buffer := make([]byte, unix.PathMax)
	err = withFD(d.file, func(fd int) error {
		n, err := unix.Readlinkat(fd, name, buffer)
		target = string(buffer[:max(n, 0)])
		return err
	})
	return target, err
}

func (d *Dir) checkWritable(name string) error {
	return withFD(d.file, func(fd int) error { return unix.Faccessat(fd, name, unix.W_OK, 0) })
}

func syncDir(dir *os.File) error {
	// Some network and FUSE filesystems have no such call; a rename there is as durable as it gets.
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (d *Dir) renameNoReplace(name string, to *Dir, newName string) error {
	defer runtime.KeepAlive(to.file)
	toFD := int(to.file.Fd())
	err := withFD(d.file, func(fd int) error { return renameExclusive(fd, name, toFD, newName) })
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	// This filesystem has no exclusive rename, so check for newName first.
	if _, err := to.stat(newName); err == nil {
		return unix.EEXIST
	}
	return withFD(d.file, func(fd int) error { return unix.Renameat(fd, name, toFD, newName) })
}

func (d *Dir) exchange(a, b string) error {
	err := withFD(d.file, func(fd int) error { return renameExchange(fd, a, b) })
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

func (d *Dir) renameOver(name, target string) error {
	return withFD(d.file, func(fd int) error { return unix.Renameat(fd, name, fd, target) })
}

func (d *Dir) remove(name string, kind Kind) error {
	flag := 0
	if kind == Directory {
		flag = unix.AT_REMOVEDIR
	}
	return withFD(d.file, func(fd int) error { return unix.Unlinkat(fd, name, flag) })
}

// checkPathSyntax refuses a drive letter, which would otherwise become a directory named "C:".
func checkPathSyntax(path string) error {
	if winpath.StartsAtDrive(path) {
		return accessErrorf("Windows-style path received on a POSIX host: %s", path)
	}
	return nil
}

// Unlock drops a file's advisory lock, which a memory map would keep alive past Close.
func Unlock(file *os.File) {
	_ = withFD(file, func(fd int) error { return unix.Flock(fd, unix.LOCK_UN) })
}
