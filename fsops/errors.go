package fsops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// ErrPathChanged means that a component of a canonical path became a symlink after the path was checked.
var ErrPathChanged = errors.New("a directory on the path changed during the operation")

// Error is a failed system call, formatted as the reference server formats it.
type Error struct {
	Op, Path string
	Err      error
}

// WrapError returns err as an [Error] with op and path. It returns nil and an existing Error unchanged.
func WrapError(op, path string, err error) error {
	if _, already := errors.AsType[*Error](err); already || err == nil {
		return err
	}
	// Unwrap the standard errors, which name temporary files and relative paths.
	switch cause := err.(type) { //nolint:errorlint // only the outermost wrapper goes
	case *fs.PathError:
		err = cause.Err
	case *os.LinkError:
		err = cause.Err
	}
	return &Error{op, path, err}
}

func (e *Error) Error() string {
	if errno, ok := e.Err.(syscall.Errno); ok && errnoName(errno) != "" { //nolint:errorlint // a wrapped errno has its own words
		return fmt.Sprintf("%s: %v, %s '%s'", errnoName(errno), errno, e.Op, e.Path)
	}
	return fmt.Sprintf("Cannot %s: %v: %s", e.Op, e.Err, e.Path)
}

func (e *Error) Unwrap() error { return e.Err }

// ErrNotRegular is the error for a directory, device, socket or FIFO where a regular file is required.
var ErrNotRegular = errors.New("not a regular file")

// CheckRegular returns nil if kind is File, and otherwise the error of using path as a file.
func CheckRegular(op, path string, kind Kind) error {
	switch kind {
	case File:
		return nil
	case Absent:
		return WrapError("open", path, syscall.ENOENT)
	case Directory:
		return WrapError(op, path, syscall.EISDIR)
	default:
		return WrapError(op, path, ErrNotRegular)
	}
}

// IsNotFound reports whether err means that a path does not exist, or no longer resolves as it did.
func IsNotFound(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, ErrPathChanged)
}

// IgnoreNotFound returns nil if [IsNotFound] is true for err, and otherwise err.
func IgnoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// IsReadOnly reports whether err is a permission error or EROFS.
func IsReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// IsCrossDevice reports whether err is EXDEV, from a rename across filesystems.
func IsCrossDevice(err error) bool { return errors.Is(err, syscall.EXDEV) }

// ErrorCode returns the short name of err's system error, such as EACCES, or else its text.
func ErrorCode(err error) string {
	var errno syscall.Errno
	if errors.As(err, &errno) && errnoName(errno) != "" {
		return errnoName(errno)
	}
	return err.Error()
}

// AccessError means that the boundary denied access to a path.
type AccessError struct {
	Reason string
	// Outside is the path, if the reason is that it lies in no allowed directory.
	Outside string
	// Rule is set if the reason is one of the [Rules].
	Rule Rule
}

// Rule identifies the field of [Rules] that denied a path inside an allowed directory.
type Rule int

// The rules.
const (
	ReadOnlyRule Rule = iota + 1
	ReadOnlyDirRule
	DenyRule
	RepositoryRule
)

// Errorf returns an [AccessError] for the rule.
func (r Rule) Errorf(format string, args ...any) error {
	return &AccessError{Reason: fmt.Sprintf(format, args...), Rule: r}
}

func (e *AccessError) Error() string { return "Access denied - " + e.Reason }

func accessErrorf(format string, args ...any) error {
	return &AccessError{Reason: fmt.Sprintf(format, args...)}
}

func (b *Boundary) newOutsideError(subject, path string) error {
	reason := fmt.Sprintf("%s outside allowed directories: %s not in %s", subject, path, strings.Join(b.allowed, ", "))
	if len(b.allowed) == 0 {
		reason = fmt.Sprintf("no allowed directories: the client exposes no valid roots (%s)", path)
	}
	return &AccessError{Reason: reason, Outside: path}
}

// TooLargeError means that a file exceeds the size limit of a read.
type TooLargeError struct {
	Path        string
	Size, Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s has %d bytes, more than the limit of %d", e.Path, e.Size, e.Limit)
}
