package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"undofs/internal/agent/clients"
	"undofs/internal/message"
	"undofs/journal"
)

const maxFileBytes = 256 << 20

// ErrUnchanged means that no planned edit alters a file.
var ErrUnchanged = errors.New("the configuration files are up to date")

// Edit is one client's part of a change. It is applied entirely or not at all.
type Edit struct {
	Client *clients.Client
	// Changed and Err are set by [Installer.Apply]. An edit with an Err is skipped.
	Changed bool
	Err     error

	files []trackedFile
	// rewrite maps the content of a file to its new content. nil stands for a missing file.
	rewrite func(file trackedFile, data []byte) ([]byte, error)
}

// Apply commits the planned edits as one change or, if dryRun, previews it. It reads the files on
// every call, because a running client may save them between the preview and the commit.
func (i *Installer) Apply(ctx context.Context, dryRun bool) (*journal.Result, error) {
	return i.Journal.Commit(ctx, journal.Request{Origin: i.Origin, Boundary: i.Boundary, DryRun: dryRun, Build: i.buildPlan})
}

// JoinErrors returns the errors of the skipped edits.
func (i *Installer) JoinErrors() (err error) {
	for _, edit := range i.Edits {
		err = errors.Join(err, edit.Err)
	}
	return err
}

func (i *Installer) buildPlan(plan *journal.Plan) error {
	for _, edit := range i.Edits {
		if err := edit.addToPlan(plan); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(i.Edits, func(edit *Edit) bool { return edit.Changed }) {
		return ErrUnchanged
	}
	for _, directory := range slices.Backward(slices.Sorted(slices.Values(i.createdDirectories))) {
		_ = plan.Delete(directory, false) // fails for a directory that is not empty
	}
	return nil
}

// addToPlan plans nothing, and sets e.Err, if one of the files cannot be read or does not parse.
func (e *Edit) addToPlan(plan *journal.Plan) (err error) {
	e.Changed, e.Err = false, nil
	contents := map[string][]byte{} // of the changed files, by their paths after any symlinks
	for _, file := range e.files {
		old, err := plan.Peek(file.Path, maxFileBytes)
		var data []byte
		if err == nil && old.Size > maxFileBytes {
			err = errors.New("the file is larger than " + message.FormatBytes(maxFileBytes))
		} else if err == nil {
			data, err = e.rewrite(file, old.Head)
		}
		if err != nil {
			e.Err = fmt.Errorf("skipped %s: %s: %w", e.Client.Name, message.QuoteName(file.Path), err)
			return nil
		}
		if !bytes.Equal(data, old.Head) {
			contents[old.Path] = data
		}
	}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		if e.Changed = true; contents[path] == nil {
			err = errors.Join(err, plan.Delete(path, false))
		} else {
			err = errors.Join(err, plan.Write(path, contents[path]))
		}
	}
	return err
}
