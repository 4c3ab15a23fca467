package fsops

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

var errSharingViolation = errors.New("another process has the path or one of its descendants open; close it and retry")

// toPortableError maps a Windows error to the POSIX error that callers test for.
func toPortableError(err error) error {
	var status windows.NTStatus
	if errors.As(err, &status) {
		switch status {
		case windows.STATUS_REPARSE_POINT_ENCOUNTERED:
			return ErrPathChanged
		case windows.STATUS_NOT_A_DIRECTORY:
			return syscall.ENOTDIR
		case windows.STATUS_FILE_IS_A_DIRECTORY:
			return syscall.EISDIR
		case windows.STATUS_DELETE_PENDING:
			return syscall.ENOENT
		}
		err = status.Errno()
	}
	var errno syscall.Errno
	errors.As(err, &errno)
	switch errno {
	case windows.ERROR_PATH_NOT_FOUND:
		return syscall.ENOENT
	case windows.ERROR_ALREADY_EXISTS, windows.ERROR_FILE_EXISTS:
		return syscall.EEXIST
	case windows.ERROR_DIR_NOT_EMPTY:
		return syscall.ENOTEMPTY
	case windows.ERROR_ACCESS_DENIED:
		return syscall.EACCES
	case windows.ERROR_NOT_SAME_DEVICE:
		return syscall.EXDEV
	case windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION:
		return errSharingViolation
	case windows.ERROR_INVALID_PARAMETER, windows.ERROR_INVALID_FUNCTION:
		return errors.ErrUnsupported // a filesystem's response to an unknown request
	}
	return err
}

func errnoName(errno syscall.Errno) string {
	return map[syscall.Errno]string{
		syscall.ENOENT: "ENOENT", syscall.ENOTDIR: "ENOTDIR", syscall.EISDIR: "EISDIR", syscall.EEXIST: "EEXIST",
		syscall.ENOTEMPTY: "ENOTEMPTY", syscall.EACCES: "EACCES", syscall.EXDEV: "EXDEV", syscall.ELOOP: "ELOOP",
		syscall.ENAMETOOLONG: "ENAMETOOLONG", windows.ERROR_DISK_FULL: "ENOSPC", windows.ERROR_WRITE_PROTECT: "EROFS",
	}[errno]
}

// retryWhileLocked repeats a call for two seconds while a file is held open. Virus
// scanners and indexers briefly lock each new file.
func retryWhileLocked(call func() error) error {
	deadline := time.Now().Add(2 * time.Second)
	for wait := time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		if err := call(); !errors.Is(err, errSharingViolation) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(wait)
	}
}
