package fsops

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Disk performs every system call that modifies the filesystem. Its zero value calls
// them directly; a test sets Intercept to inject a failure or a pause.
type Disk struct {
	// Intercept runs in place of call. It may be used from several goroutines at once.
	Intercept func(op, path string, call func() error) error
}

// Do makes one call that changes the disk.
func (d Disk) Do(op, path string, call func() error) error {
	if d.Intercept != nil {
		return WrapError(op, path, d.Intercept(op, path, call))
	}
	return WrapError(op, path, call())
}

// OpenDir opens a canonical directory whose changes go through d.
func (d Disk) OpenDir(path string) (*Dir, error) {
	file, err := openDir(path)
	if err != nil {
		return nil, WrapError("open", path, err)
	}
	return &Dir{path: path, file: file, disk: d}, nil
}

// SyncDir makes the names in a canonical directory durable.
func (d Disk) SyncDir(path string) error {
	dir, err := d.OpenDir(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Dir is an open directory. Its methods take single names and never follow a symlink.
type Dir struct {
	path string
	file *os.File
	disk Disk
}

// OpenDir opens a canonical directory.
func OpenDir(path string) (*Dir, error) { return Disk{}.OpenDir(path) }

// OpenDir opens the directory name.
func (d *Dir) OpenDir(name string) (*Dir, error) {
	file, err := d.open(name, os.O_RDONLY)
	if err != nil {
		return nil, WrapError("open", d.Path(name), err)
	}
	return &Dir{path: d.Path(name), file: file, disk: d.disk}, nil
}

// openRoot reopens d as the [os.Root] that renameio takes. That resolves d's path again, so it checks for the same inode.
func (d *Dir) openRoot() (*os.Root, error) {
	root, err := os.OpenRoot(d.Path("."))
	if err != nil {
		return nil, err
	}
	opened, openedErr := root.Stat(".")
	original, originalErr := d.file.Stat()
	if openedErr != nil || originalErr != nil || !os.SameFile(opened, original) {
		_ = root.Close()
		return nil, ErrPathChanged
	}
	return root, nil
}

// IsLinkedAtPath reports whether the directory's path still resolves to it, without a symlink.
func (d *Dir) IsLinkedAtPath() bool {
	again, err := OpenDir(d.path)
	if err != nil {
		return false
	}
	defer again.Close()
	now, nowErr := again.Info()
	original, originalErr := d.Info()
	return nowErr == nil && originalErr == nil && now.Device == original.Device && now.Inode == original.Inode
}

// Close releases the directory.
func (d *Dir) Close() { _ = d.file.Close() }

// Path returns the full path of name.
func (d *Dir) Path(name string) string { return Join(d.path, name) }

// Entry is one name in a directory.
type Entry struct {
	Name string
	Kind Kind
	// Listing is this directory's contents, if a walk entered it.
	Listing *Listing
}

// List returns a canonical directory's entries in byte order.
func List(path string) ([]Entry, error) {
	dir, err := OpenDir(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.List()
}

// List returns the entries in byte order.
func (d *Dir) List() ([]Entry, error) {
	if _, err := d.file.Seek(0, io.SeekStart); err != nil {
		return nil, WrapError("list", d.path, err)
	}
	found, err := d.file.ReadDir(-1)
	entries := make([]Entry, 0, len(found))
	for _, item := range found {
		if kind := d.classify(item); kind != Absent {
			entries = append(entries, Entry{Name: item.Name(), Kind: kind})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, WrapError("list", d.path, err)
}

func (d *Dir) classify(item fs.DirEntry) Kind {
	switch item.Type() {
	case 0:
		return File
	case fs.ModeDir:
		return Directory
	case fs.ModeSymlink:
		return Symlink
	}
	// On Windows, junctions and cloud placeholders are both reported as irregular files.
	info, err := d.Stat(item.Name())
	if err != nil {
		return Special
	}
	return info.Kind
}

// Stat returns the Info of name. A missing entry has Kind Absent, and is not an error.
func (d *Dir) Stat(name string) (Info, error) {
	info, err := d.stat(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return info, nil
	}
	return info, WrapError("stat", d.Path(name), err)
}

// Info returns the Info of the directory itself.
func (d *Dir) Info() (Info, error) { return fstat(d.file) }

// CheckWritable returns an error if the user lacks write permission on the file name. A rename does not check that.
func (d *Dir) CheckWritable(name string) error {
	return WrapError("open", d.Path(name), d.checkWritable(name))
}

// Sync makes the directory's names durable.
func (d *Dir) Sync() error {
	return d.disk.Do("sync", d.path, func() error { return syncDir(d.file) })
}

// Rename moves name to newName in to, and fails if newName exists.
func (d *Dir) Rename(name string, to *Dir, newName string) error {
	return d.disk.Do("rename", to.Path(newName), func() error { return d.renameNoReplace(name, to, newName) })
}

// Replace atomically replaces target by staged. If exchanged is true, staged now names the old target, so the
// caller can inspect or restore it. Where exchange is unsupported, check runs just before the old target is lost.
func (d *Dir) Replace(staged, target string, check func() error) (exchanged bool, err error) {
	err = d.disk.Do("exchange", d.Path(target), func() error { return d.exchange(staged, target) })
	if !errors.Is(err, errors.ErrUnsupported) {
		return err == nil, err
	}
	// A process that has the target open may write to it, so each attempt repeats the check.
	return false, retryWhileLocked(func() error {
		if err := check(); err != nil {
			return err
		}
		return d.disk.Do("replace", d.Path(target), func() error { return d.renameOver(staged, target) })
	})
}

// Remove deletes a file, a symlink or an empty directory.
func (d *Dir) Remove(name string, kind Kind) error {
	return d.disk.Do("remove", d.Path(name), func() error { return d.remove(name, kind) })
}

// SetMeta changes the mode, owner and attributes of a file or directory, durably.
func (d *Dir) SetMeta(name string, meta Meta) error {
	return d.disk.Do("chmod", d.Path(name), func() error { return d.setMeta(name, meta) })
}
