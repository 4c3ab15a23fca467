package fsops

import (
	"cmp"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"undofs/fsops/internal/winpath"
)

const (
	MaxPath  = 32767 // the length of the longest path that the system accepts
	shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
)

func checkPathSyntax(path string) error {
	if err := winpath.Check(path); err != nil {
		return accessErrorf("%v", err)
	}
	return nil
}

// openOptions holds the parameters of NtCreateFile. Its zero value opens an existing
// file for its attributes only, and shares all access with other processes.
type openOptions struct {
	access, options, disposition uint32
	unshared                     uint32
}

// openLinkItself returns the parameters that open a symlink or junction rather than its target.
func openLinkItself(access uint32) openOptions {
	return openOptions{access: access, options: windows.FILE_OPEN_REPARSE_POINT}
}

// in opens a path relative to a directory, refusing symlinks and junctions on the
// way. An empty one opens the directory again; with no directory, it is an NT path.
func (o openOptions) in(dir *os.File, path string) (*os.File, error) {
	if path == "." {
		path = "" // the NT API does not interpret "."
	}
	name, err := windows.NewNTUnicodeString(path)
	if err != nil {
		return nil, err
	}
	object := windows.OBJECT_ATTRIBUTES{ObjectName: name, Attributes: windows.OBJ_CASE_INSENSITIVE}
	object.Length = uint32(unsafe.Sizeof(object))
	if dir != nil {
		defer runtime.KeepAlive(dir)
		object.RootDirectory = windows.Handle(dir.Fd())
		object.Attributes |= windows.OBJ_DONT_REPARSE
	}
	var handle windows.Handle
	err = windows.NtCreateFile(&handle, o.access|windows.FILE_READ_ATTRIBUTES|windows.SYNCHRONIZE, &object, new(windows.IO_STATUS_BLOCK), nil,
		windows.FILE_ATTRIBUTE_NORMAL, shareAll&^o.unshared, cmp.Or(o.disposition, windows.FILE_OPEN),
		o.options|windows.FILE_SYNCHRONOUS_IO_NONALERT|windows.FILE_OPEN_FOR_BACKUP_INTENT, 0, 0)
	if err != nil {
		return nil, toPortableError(err)
	}
	return os.NewFile(uintptr(handle), path), nil
}

// canonical opens a path from its root, since a drive letter is itself a kind of link.
func (o openOptions) canonical(path string) (*os.File, error) {
	root, names := Split(path)
	if len(names) == 0 {
		return o.in(nil, addPathPrefix(`\??\`, root))
	}
	drive, err := openOptions{}.in(nil, addPathPrefix(`\??\`, root))
	if err != nil {
		return nil, err
	}
	defer drive.Close()
	return o.in(drive, strings.Join(names, Separator))
}

// addPathPrefix puts an absolute path in a form that Windows takes literally, at any length.
func addPathPrefix(prefix, path string) string {
	if volume, found := strings.CutPrefix(path, `\\?\`); found {
		return prefix + volume
	} else if share, found := strings.CutPrefix(path, `\\`); found {
		return prefix + `UNC\` + share
	}
	return prefix + path
}

func openDir(path string) (*os.File, error) {
	return openOptions{access: windows.FILE_GENERIC_READ, options: windows.FILE_DIRECTORY_FILE}.canonical(path)
}

func openPath(path string) (file *os.File, err error) {
	err = retryWhileLocked(func() error {
		file, err = openOptions{access: windows.FILE_GENERIC_READ}.canonical(path)
		return err
	})
	return file, err
}

func (d *Dir) open(name string, flag int) (*os.File, error) {
	options := openOptions{access: windows.FILE_GENERIC_READ}
	if flag&os.O_WRONLY != 0 {
		options.access = windows.FILE_GENERIC_WRITE
	}
	if flag&os.O_RDWR != 0 {
		options.access |= windows.FILE_GENERIC_WRITE
	}
	if flag&os.O_APPEND != 0 {
		options.access &^= windows.FILE_WRITE_DATA // so the handle can only append
	}
	return d.openWithRetry(name, options)
}

func (d *Dir) openWithRetry(name string, options openOptions) (file *os.File, err error) {
	err = retryWhileLocked(func() error {
		file, err = options.in(d.file, name)
		return err
	})
	return file, err
}

// withFD makes a call with the handle of file.
func withFD(file *os.File, call func(windows.Handle) error) error {
	defer runtime.KeepAlive(file)
	return toPortableError(call(windows.Handle(file.Fd())))
}

// storedSpelling returns an existing path with its last name as the disk spells it: long, and in its own case.
func storedSpelling(path string) (string, error) {
	pattern, err := windows.UTF16PtrFromString(addPathPrefix(`\\?\`, path))
	if err != nil {
		return path, err
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(pattern, &found)
	if err = toPortableError(err); err == syscall.EACCES && !strings.Contains(Relative(path, Parent(path)), "~") { //nolint:errorlint // never wrapped
		return path, nil // its directory cannot be listed, but it is not an 8.3 short name
	} else if err != nil {
		return path, WrapError("stat", path, err)
	}
	defer windows.FindClose(search) //nolint:errcheck // nothing was written
	return Join(Parent(path), windows.UTF16ToString(found.FileName[:])), nil
}
