package fsops

import (
	"errors"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// MaxOpenFiles returns how many files the process may have open.
func MaxOpenFiles() int { return math.MaxInt32 }

func (d *Dir) readlink(name string) (string, error) {
	root, err := d.openRoot()
	if err != nil {
		return "", err
	}
	defer root.Close()
	return root.Readlink(name)
}

// checkWritable tests both the access control list and the read-only attribute.
func (d *Dir) checkWritable(name string) error {
	err := d.openAndClose(name, openOptions{access: windows.FILE_WRITE_DATA})
	if errors.Is(err, errSharingViolation) {
		return nil // a sharing violation may be transient, and the change itself retries
	}
	return err
}

func (d *Dir) openAndClose(name string, options openOptions) error {
	file, err := options.in(d.file, name)
	if err != nil {
		return err
	}
	return file.Close()
}

// syncDir needs a writable handle. If none can be opened, or the filesystem
// cannot flush a directory, the write-through renames are sufficient.
func syncDir(dir *os.File) error {
	writable, err := openOptions{access: windows.FILE_APPEND_DATA, options: windows.FILE_DIRECTORY_FILE}.in(dir, "")
	if err == nil {
		defer writable.Close()
		err = withFD(writable, windows.FlushFileBuffers)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, errSharingViolation) {
		return nil
	}
	return err
}

func (d *Dir) renameNoReplace(name string, to *Dir, newName string) error {
	return retryWhileLocked(func() error { return d.rename(name, to, newName, false) })
}

func (d *Dir) exchange(_, _ string) error { return errors.ErrUnsupported }

func (d *Dir) renameOver(name, target string) error { return d.rename(name, d, target, true) }

func (d *Dir) remove(name string, _ Kind) error {
	file, err := d.openWithRetry(name, openLinkItself(windows.DELETE))
	if err != nil {
		return err
	}
	defer file.Close()
	// With POSIX semantics the name is removed immediately, even if the file is open elsewhere.
	flags := uint32(windows.FILE_DISPOSITION_DELETE | windows.FILE_DISPOSITION_POSIX_SEMANTICS | windows.FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE)
	if setInformation(file, windows.FileDispositionInformationEx, &flags) == nil {
		return nil
	}
	if writable, err := openLinkItself(windows.FILE_WRITE_ATTRIBUTES).in(d.file, name); err == nil {
		_ = setAttributes(writable, windows.FILE_ATTRIBUTE_READONLY, 0) // a failure here makes the next call fail
		_ = writable.Close()
	}
	return setInformation(file, windows.FileDispositionInformation, new(true))
}

// SyncData makes a file's bytes durable.
func SyncData(file *os.File) error { return file.Sync() }

// Unlock drops the lock that bbolt takes, on the last byte that a file could have.
func Unlock(file *os.File) {
	last := windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
	_ = withFD(file, func(handle windows.Handle) error { return windows.UnlockFileEx(handle, 0, 1, 0, &last) })
}
