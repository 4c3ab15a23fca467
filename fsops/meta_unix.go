//go:build unix

package fsops

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// The mask can only be read by setting it, which is safe before any goroutine creates files.
var startupUmask = func() int {
	mask := unix.Umask(0)
	unix.Umask(mask)
	return mask
}()

func umask() uint32 { return uint32(startupUmask) }

// CopyMeta returns the Meta of a copy that this user makes of something with meta.
func CopyMeta(meta Meta) Meta {
	uid, gid := uint32(os.Geteuid()), uint32(os.Getegid())
	if meta.UID != uid {
		// A copy of another user's set-ID program must not run with this user's privileges.
		meta.UID, meta.GID, meta.Mode = uid, gid, meta.Mode&^(unix.S_ISUID|unix.S_ISGID)
	}
	return meta
}

func listXattrs(file *os.File) ([]Xattr, error) {
	names, err := readSizedValue(file, unix.Flistxattr)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	var attrs []Xattr
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		value, err := readSizedValue(file, func(fd int, into []byte) (int, error) { return unix.Fgetxattr(fd, name, into) })
		if err != nil {
			return nil, fmt.Errorf("extended attribute %s: %w", name, err)
		}
		attrs = append(attrs, Xattr{Name: name, Value: value})
	}
	return attrs, err
}

// readSizedValue calls call with a nil buffer to get the size, and then again to get the value.
func readSizedValue(file *os.File, call func(fd int, into []byte) (int, error)) (value string, err error) {
	err = withFD(file, func(fd int) error {
		size, err := call(fd, nil)
		if err != nil || size == 0 {
			return err
		}
		buffer := make([]byte, size)
		size, err = call(fd, buffer)
		value = string(buffer[:max(size, 0)])
		return err
	})
	return value, err
}

// applyMeta sets the owner first, since that clears the set-ID bits, and the
// mode last, since attributes need write permission.
func applyMeta(file *os.File, meta Meta, exact bool) error {
	if meta.Inherit {
		return nil
	}
	info, err := fstat(file)
	if err != nil {
		return err
	}
	if info.UID != meta.UID || info.GID != meta.GID {
		if err := file.Chown(int(meta.UID), int(meta.GID)); err != nil {
			if exact {
				return fmt.Errorf("an atomic replacement cannot keep its owner %d:%d (%w)", meta.UID, meta.GID, errors.Unwrap(err))
			}
			_ = file.Chown(-1, int(meta.GID))
			meta.Mode &^= unix.S_ISUID | unix.S_ISGID
		}
	}
	if err := applyXattrs(file, meta.Xattrs); err != nil && exact {
		return err
	}
	err = withFD(file, func(fd int) error { return unix.Fchmod(fd, meta.Mode) })
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EPERM) && info.Mode == meta.Mode {
		return nil // the filesystem gives every file the same mode
	}
	return err
}

func setXattr(file *os.File, attr Xattr) error {
	return withFD(file, func(fd int) error { return unix.Fsetxattr(fd, attr.Name, []byte(attr.Value), 0) })
}

func removeXattr(file *os.File, name string) error {
	return withFD(file, func(fd int) error { return unix.Fremovexattr(fd, name) })
}

func finishFile(file *os.File, s Staged) error {
	if err := applyMeta(file, s.Meta, s.Exact); err != nil || s.Modified == 0 {
		return err
	}
	modified := unix.NsecToTimeval(s.Modified)
	return withFD(file, func(fd int) error { return unix.Futimes(fd, []unix.Timeval{modified, modified}) })
}

// makeNode creates a directory or a symlink.
func (d *Dir) makeNode(name string, s State) error {
	if s.Kind == Symlink {
		return withFD(d.file, func(fd int) error {
			err := unix.Symlinkat(s.Target, fd, name)
			if err == nil && !s.Meta.Inherit {
				_ = unix.Fchownat(fd, name, int(s.Meta.UID), int(s.Meta.GID), unix.AT_SYMLINK_NOFOLLOW) // fails unless root
			}
			return err
		})
	}
	mode := uint32(0o700)
	if s.Meta.Inherit {
		mode = creationMode(Directory)
	}
	if err := withFD(d.file, func(fd int) error { return unix.Mkdirat(fd, name, mode) }); err != nil {
		return err
	}
	return d.setMeta(name, s.Meta)
}

func (d *Dir) setMeta(name string, meta Meta) error {
	file, err := d.open(name, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := applyMeta(file, meta, false); err != nil {
		return err
	}
	return syncDir(file)
}
