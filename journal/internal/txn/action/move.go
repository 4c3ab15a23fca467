package action

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"undofs/fsops"
)

type move struct{}

// openSource returns the directory and the name that a move starts from.
func openSource(target Target) (dir *fsops.Dir, name string, err error) {
	dir, err = target.workspace.Dirs.Open(fsops.Parent(target.From))
	return dir, filepath.Base(target.From), err
}

func (move) apply(target Target) (bool, error) {
	dir, name, err := openSource(target)
	if err != nil {
		return false, err
	}
	err = dir.Rename(name, target.dir, target.name)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w. A move from %s needs both directories to be writable", err, target.From)
	}
	return false, err
}

// inspect reads the source and the destination:
//
//	source          destination   outcome
//	absent          present       applied
//	absent          absent        modifiedSince
//	another inode   present       modifiedSince
//	any other       any           notApplied
func (move) inspect(target Target) (outcome, error) {
	destination, err := target.dir.Stat(target.name)
	if err != nil {
		return notApplied, err
	}
	dir, name, err := openSource(target)
	if err != nil {
		return modifiedSince, fsops.IgnoreNotFound(err)
	}
	source, err := dir.Stat(name)
	destinationExists := destination.Kind != fsops.Absent
	switch {
	case source.Kind == fsops.Absent && destinationExists:
		return applied, err
	case source.Kind == fsops.Absent, destinationExists && target.Inode != 0 && source.Inode != target.Inode:
		return modifiedSince, err
	}
	return notApplied, err
}

func (move) revert(target Target) error {
	dir, name, err := openSource(target)
	if err != nil {
		return err
	}
	return target.dir.Rename(target.name, dir, name)
}
