package action

import (
	"cmp"
	"errors"
	"io/fs"

	"undofs/fsops"
	"undofs/journal/internal/txn/plan"
)

// tempRename is common to creations, replacements and deletions: one rename between the target and its temporary name.
type tempRename struct{}

// inspect reads the temporary name and the target:
//
//	temporary name   target   outcome
//	new              any      notApplied: it is still staged
//	any other        new      applied
//	absent           old      notApplied
//	any other        other    modifiedSince
func (tempRename) inspect(target Target) (outcome, error) {
	temp, err := target.readState(target.tempName)
	if err != nil || temp.Exists() && temp.SameContent(target.After) {
		return notApplied, err
	}
	found, err := target.readState(target.name)
	switch {
	case target.IsDelete() && !temp.Exists() && !target.workspace.SingleAction:
		// Only a single action removes its temporary file before committing. So if the target is gone, another program deleted it.
		return notApplied, err
	case found.SameContent(target.After):
		return applied, err
	case !temp.Exists() && found.SameContent(target.Before):
		return notApplied, err
	}
	return modifiedSince, err
}

type creation struct{ tempRename }

func (creation) apply(target Target) (bool, error) {
	return false, target.dir.Rename(target.tempName, target.dir, target.name)
}

func (creation) revert(target Target) error {
	if err := target.checkMatchesAfter(target.name); err != nil {
		return err
	}
	if err := target.dir.Rename(target.name, target.dir, target.tempName); err != nil {
		return fsops.IgnoreNotFound(err)
	}
	return restoreIfModified(target, func() error { return target.dir.Rename(target.tempName, target.dir, target.name) })
}

type replacement struct{ tempRename }

func (replacement) apply(target Target) (bool, error) {
	if err := target.checkUnmodified(); err != nil {
		return false, err
	}
	// A file that another program has open for writing must keep its name, even briefly.
	if target.canRewrite() && target.dir.WaitForWriters(target.name, writerTimeout) {
		return false, &plan.ObstacleError{Path: target.Path, Obstacle: plan.HeldOpen}
	}
	exchanged, err := target.dir.Replace(target.tempName, target.name, func() error { return target.checkSaved(target.name) })
	if target.canRewrite() && errors.Is(err, fsops.ErrBusyTarget) {
		err = &plan.ObstacleError{Path: target.Path, Obstacle: plan.Pinned}
	}
	return exchanged, err
}

func (replacement) revert(target Target) error {
	if err := restageOriginal(target); err != nil {
		return err
	}
	exchanged, err := target.dir.Replace(target.tempName, target.name, func() error { return target.checkMatchesAfter(target.name) })
	if !exchanged {
		return err
	}
	return restoreIfModified(target, func() error {
		_, err := target.dir.Replace(target.tempName, target.name, func() error { return fs.ErrExist })
		return err
	})
}

type deletion struct{ tempRename }

func (deletion) apply(target Target) (bool, error) {
	if err := target.checkUnmodified(); err != nil {
		return false, err
	}
	return true, target.dir.Rename(target.name, target.dir, target.tempName)
}

func (deletion) revert(target Target) error {
	if err := restageOriginal(target); err != nil {
		return err
	}
	return target.dir.Rename(target.tempName, target.dir, target.name)
}

// restageOriginal stages the old target again from the journal, if its temporary file is gone.
func restageOriginal(target Target) error {
	info, err := target.dir.Stat(target.tempName)
	if err != nil || info.Kind != fsops.Absent {
		return err
	}
	return target.dir.Stage(target.tempName, target.name, target.workspace.newStaged(target.Before, target.Found.Modified))
}

// restoreIfModified calls restore if another program wrote to the target just before it moved to the temporary name.
func restoreIfModified(target Target, restore func() error) error {
	err := plan.NewConcurrentModificationError(target.Path)
	if !target.dir.WaitForWriters(target.tempName, writerTimeout) {
		err = target.checkMatchesAfter(target.tempName)
	}
	if errors.Is(err, plan.ErrConcurrentModification) {
		return cmp.Or(restore(), err)
	}
	return err
}
