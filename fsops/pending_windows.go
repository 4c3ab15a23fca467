package fsops

import (
	"crypto/rand"
	"os"

	"golang.org/x/sys/windows"
)

// PendingFile is a temporary file that is renamed to its final name once it is complete and synced.
type PendingFile struct {
	*os.File
	dir       *Dir
	target    string
	published bool
}

// newPendingFile ignores the mode: the directory's access control list determines who may read.
func (d *Dir) newPendingFile(name string, _ os.FileMode) (*PendingFile, error) {
	// The file may outlive d.
	directory, err := openOptions{options: windows.FILE_DIRECTORY_FILE}.in(d.file, "")
	if err != nil {
		return nil, err
	}
	file, err := openOptions{
		access:      windows.FILE_GENERIC_READ | windows.FILE_GENERIC_WRITE,
		disposition: windows.FILE_CREATE, options: windows.FILE_NON_DIRECTORY_FILE,
	}.in(directory, "."+name+rand.Text()[:12])
	if err != nil {
		_ = directory.Close()
		return nil, err
	}
	return &PendingFile{File: file, dir: &Dir{path: d.path, file: directory}, target: name}, nil
}

// Publish syncs the file and gives it its name. The caller syncs the directory.
func (f *PendingFile) Publish() error {
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	err := retryWhileLocked(func() error { return f.dir.renameOver(f.Name(), f.target) })
	f.published = err == nil
	return err
}

// Discard removes the file unless it was published.
func (f *PendingFile) Discard() {
	if !f.published {
		_ = f.Close()
		_ = f.dir.remove(f.Name(), File)
	}
	f.dir.Close()
}
