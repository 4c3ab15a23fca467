package fsops

import (
	"io"
	"os"
)

// Staged describes a file, directory or symlink to create under a temporary name beside its target.
type Staged struct {
	State
	// Write produces a file's bytes.
	Write func(io.Writer) error
	// Modified, in Unix nanoseconds, is a file's modification time. Zero means now.
	Modified int64
	// Exact makes it an error if the owner or an attribute cannot be set. A replacement
	// needs that; for a restored file, losing them is better than failing.
	Exact bool
}

// Stage creates s under name: it is [Dir.BeginStage] followed by [Staging.Finish].
func (d *Dir) Stage(name, target string, s Staged) error {
	staging, err := d.BeginStage(name, target, s)
	defer staging.Discard()
	if err != nil {
		return err
	}
	return staging.Finish()
}

// Staging is a file that has been written, but not yet synced and named. The zero value has nothing left to do.
type Staging struct {
	disk    Disk
	target  string
	pending *PendingFile
}

// BeginStage begins to create s under name. A file is written through renameio, so it has that name only after
// [Staging.Finish]; until then its name is a dot, name and a random suffix. Errors name target.
// The caller must discard the result, even after an error.
func (d *Dir) BeginStage(name, target string, s Staged) (staging Staging, err error) {
	staging = Staging{disk: d.disk, target: d.Path(target)}
	if s.Kind != File {
		return staging, d.disk.Do("create", staging.target, func() error { return d.makeNode(name, s.State) })
	}
	mode := os.FileMode(0o600)
	if s.Meta.Inherit {
		mode = os.FileMode(creationMode(File))
	}
	staging.pending, err = d.createPendingFile(name, staging.target, mode)
	if err != nil {
		return staging, err
	}
	return staging, d.disk.Do("write", staging.target, func() error {
		file := staging.pending.File
		if err := s.Write(file); err != nil {
			return err
		}
		startWriteback(file)
		return finishFile(file, s)
	})
}

// Finish syncs the file and renames it. It is a separate call so that the writeback of many files can overlap.
func (s Staging) Finish() error {
	if s.pending == nil {
		return nil
	}
	return s.disk.Do("sync", s.target, s.pending.Publish)
}

// Discard closes the file, and removes it unless it was finished.
func (s Staging) Discard() {
	if s.pending != nil {
		s.pending.Discard()
	}
}

// createPendingFile creates a file that [PendingFile.Publish] renames to name. Errors name path.
func (d *Dir) createPendingFile(name, path string, mode os.FileMode) (file *PendingFile, err error) {
	err = d.disk.Do("create", path, func() (err error) {
		file, err = d.newPendingFile(name, mode)
		return err
	})
	if err != nil && file != nil {
		file.Discard()
		return nil, err
	}
	return file, err
}

// WriteFile replaces the file at path with what write produces, atomically. It
// is for undofs's own output, which is private to the user and not journaled.
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := Disk{}.CreateFile(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return WrapError("write", path, file.Publish())
}

// CreateFile starts a private file that will replace the canonical path when it is published.
func (d Disk) CreateFile(path string) (*PendingFile, error) {
	dir, err := d.OpenDir(Parent(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.createPendingFile(Relative(path, dir.path), path, 0o600)
}
