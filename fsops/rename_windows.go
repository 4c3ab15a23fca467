package fsops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/windows"
)

// renameInfo is FILE_RENAME_INFORMATION. The older class reads only the first byte of flags.
type renameInfo struct {
	flags  uint32
	dir    windows.Handle // 0 if name is a whole NT path
	length uint32         // of name, in bytes
	name   [MaxPath]uint16
}

func (d *Dir) rename(name string, to *Dir, newName string, replace bool) error {
	linkOptions := openLinkItself(windows.DELETE)
	linkOptions.options |= windows.FILE_WRITE_THROUGH
	file, err := linkOptions.in(d.file, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if isOnShare(to.path) {
		return renameByPath(file, to, newName, replace)
	}
	defer runtime.KeepAlive(to.file)
	return renameOpen(file, windows.Handle(to.file.Fd()), newName, replace)
}

// isOnShare is true for a mapped drive too.
func isOnShare(path string) bool {
	root, _ := Split(path)
	wide, err := windows.UTF16PtrFromString(root)
	return err == nil && windows.GetDriveType(wide) == windows.DRIVE_REMOTE
}

// renameByPath is for shares, which refuse a new name that is relative to an
// open directory (MS-FSCC, FileRenameInformation).
func renameByPath(file *os.File, to *Dir, newName string, replace bool) error {
	root, err := to.openRoot() // which checks that the path still leads to the directory
	if err != nil {
		return err
	}
	defer root.Close()
	return renameOpen(file, 0, addPathPrefix(`\??\`, to.Path(newName)), replace)
}

func renameOpen(file *os.File, dir windows.Handle, newName string, replace bool) error {
	const fileRenameInformationEx = 65
	wide, err := windows.UTF16FromString(newName)
	if err != nil {
		return err
	}
	if len(wide) > MaxPath {
		return syscall.ENAMETOOLONG
	}
	info := &renameInfo{dir: dir, length: uint32(2 * (len(wide) - 1))}
	copy(info.name[:], wide)
	if replace {
		// With POSIX semantics, programs that are reading the old file go on reading it. FAT and shares lack them.
		info.flags = windows.FILE_RENAME_REPLACE_IF_EXISTS | windows.FILE_RENAME_POSIX_SEMANTICS | windows.FILE_RENAME_IGNORE_READONLY_ATTRIBUTE
		err := setInformation(file, fileRenameInformationEx, info)
		if err == nil || errors.Is(err, errSharingViolation) {
			return err
		}
		info.flags = windows.FILE_RENAME_REPLACE_IF_EXISTS
	}
	err = setInformation(file, windows.FileRenameInformation, info)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// The same status stands for a missing right, an open target, and something open inside a directory.
	source, _ := fstat(file)
	if replace || source.Kind == Directory {
		return fmt.Errorf("%w (or permission to rename it is denied)", errSharingViolation)
	}
	return err
}
