package install

import (
	"context"
	"io"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/journal/types"
)

// trackedFile is a file with its state before install first added undofs to it. The file alone
// does not show whether it existed then, in which case Original is not nil, or which of its empty tables did.
type trackedFile struct {
	clients.File
	// installed is what that install wrote, or nil if the journal does not have it.
	installed          []byte
	createdDirectories []string
}

// findOriginal adds nothing to file if the journal does not have the install that added undofs to it.
func (i *Installer) findOriginal(ctx context.Context, file clients.File) trackedFile {
	path := fsops.Canonical(file.Path)
	changes, _ := i.Journal.History(ctx, types.Query{Boundary: i.Boundary, Paths: []string{path}})
	for _, change := range changes {
		if change.Tool != installTool {
			continue
		}
		found := trackedFile{File: file}
		if i.readOriginal(ctx, change.ID, path, &found) == nil && !i.containsUndofs(file, found.Original) {
			return found
		}
	}
	return trackedFile{File: file}
}

// readOriginal stores in found what the change id did to path and to its ancestors.
func (i *Installer) readOriginal(ctx context.Context, id uint64, path string, found *trackedFile) error {
	read := func(before bool) ([]byte, error) {
		reader, err := i.Journal.StateAt(ctx, path, types.Revision{ID: id, Before: before})
		if err != nil {
			return nil, err
		}
		return io.ReadAll(reader)
	}
	change, err := i.Journal.Change(ctx, types.Scope{Boundary: i.Boundary}, id)
	if err != nil {
		return err
	}
	for _, step := range change.Files {
		switch {
		case step.Path == path && step.Action != types.Created:
			if found.Original, err = read(true); err != nil {
				return err
			}
		case step.After.Kind == fsops.Directory && fsops.Within(path, step.Path):
			found.createdDirectories = append(found.createdDirectories, step.Path)
		}
	}
	found.installed, err = read(false)
	return err
}
