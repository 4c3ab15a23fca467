package fsops

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// storedSpelling returns an existing path with its last name as the disk spells it.
func storedSpelling(path string) (string, error) {
	name := filepath.Base(path)
	if kernelName(path) == name {
		return path, nil
	}
	// For a file with several hard links the kernel may give any of their names, so ask the directory.
	names, err := Live{}.Names(Parent(path))
	if errors.Is(err, fs.ErrPermission) || slices.Contains(names, name) {
		return path, nil
	}
	expected := foldName(name)
	if i := slices.IndexFunc(names, func(other string) bool { return foldName(other) == expected }); i >= 0 {
		if stored := Join(Parent(path), names[i]); IsSpellingVariant(path, stored) {
			return stored, nil
		}
	}
	return path, err
}

// kernelName returns the name that the kernel has for a file or directory, or "".
func kernelName(path string) string {
	if info, _ := lstat(path); info.Kind != File && info.Kind != Directory {
		return ""
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|openFlags, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	// The address is passed as an integer, so the buffer must not move.
	buffer := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(buffer)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(buffer)))); err != nil {
		return ""
	}
	return filepath.Base(unix.ByteSliceToString(buffer[:]))
}

func openNoSymlinks(path string, flags int) (int, error) {
	// The kernel refuses the two flags together.
	return unix.Open(path, flags&^unix.O_NOFOLLOW|unix.O_NOFOLLOW_ANY, 0)
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

func renameExchange(dir int, a, b string) error {
	// A filesystem that ignored the flag would make a plain rename, and lose b.
	var volume unix.Statfs_t
	if err := unix.Fstatfs(dir, &volume); err != nil || unix.ByteSliceToString(volume.Fstypename[:]) != "apfs" {
		return errors.ErrUnsupported
	}
	return unix.RenameatxNp(dir, a, dir, b, unix.RENAME_SWAP)
}

// statPath goes through the parent, because opening a file here takes the right to read it.
func statPath(path string) (info Info, created int64, err error) {
	parent, err := openDir(Parent(path))
	if err != nil {
		return info, 0, err
	}
	defer parent.Close()
	var st unix.Stat_t
	err = withFD(parent, func(fd int) error { return unix.Fstatat(fd, filepath.Base(path), &st, unix.AT_SYMLINK_NOFOLLOW) })
	info = infoOf(&st)
	if info.Kind == Symlink {
		return Info{}, 0, ErrPathChanged
	}
	return info, st.Btim.Nano(), err
}

// SyncData makes a file's bytes durable. Go's Sync uses F_FULLFSYNC, which empties the drive's cache too.
func SyncData(file *os.File) error { return file.Sync() }

func isPlaceholder(st *unix.Stat_t) bool { return st.Flags&unix.SF_DATALESS != 0 }
