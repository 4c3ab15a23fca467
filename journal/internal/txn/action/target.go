package action

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// Target is an action with its directory open.
type Target struct {
	plan.Action
	Number int // among those of its commit

	workspace      *Workspace
	operation      operation
	dir            *fsops.Dir
	name, tempName string
}

// Stage begins to create the new file, directory or symlink, if the action has one, under its temporary name.
func (target Target) Stage() (fsops.Staging, error) {
	kind := target.Kind()
	if target.NoRename || kind != store.Create && kind != store.Replace {
		return fsops.Staging{}, nil
	}
	staged := target.workspace.newStaged(target.After, target.Modified)
	staged.Exact = kind == store.Replace
	staging, err := target.dir.BeginStage(target.tempName, target.name, staged)
	var corruption *types.CorruptionError
	switch {
	case errors.As(err, &corruption):
		err = fmt.Errorf("%s cannot be restored: %w", target.Path, corruption)
	case err != nil && target.canRewrite() && target.dir.IsMounted(target.name):
		// Staging in the directory failed, but a bind-mounted file can be rewritten without it.
		err = &plan.ObstacleError{Path: target.Path, Obstacle: plan.Pinned}
	case errors.Is(err, fs.ErrPermission) && kind == store.Replace:
		err = fmt.Errorf("%w. A file is replaced by renaming a new one over it, "+
			"which needs a writable directory and the right to give that file the same owner", err)
	}
	return staging, err
}

// Apply applies the action, and fails if the target differs from the plan. noEffect
// is true if the disk is certainly unchanged. After any other failure, only inspecting it shows the outcome.
func (target Target) Apply() (noEffect bool, err error) {
	displaced, err := target.operation.apply(target)
	if isConcurrentModification(err) {
		return true, plan.NewConcurrentModificationError(target.Path)
	}
	if err != nil || !displaced {
		return false, err
	}
	return false, target.checkSaved(target.tempName)
}

// readState reads the entry at name: the target's, or the temporary file's.
func (target Target) readState(name string) (fsops.State, error) {
	found, err := target.dir.Load(target.workspace.Context, name, 0)
	return found.State, err
}

// checkUnmodified compares size and time before the rename, which avoids most rollbacks by checkSaved.
func (target Target) checkUnmodified() error {
	if target.Found.Kind != fsops.File {
		return nil
	}
	now, err := target.dir.Stat(target.name)
	if err == nil && (now.Size != target.Found.Size || now.Modified != target.Found.Modified) {
		return plan.NewConcurrentModificationError(target.Path)
	}
	return err
}

// writerTimeout is how long another program gets to finish a save that it has begun.
const writerTimeout = 100 * time.Millisecond

// checkSaved verifies that the entry at name equals the saved version. Called on the temporary
// name after the rename, it detects every write by a program that had opened the old file.
func (target Target) checkSaved(name string) error {
	if target.Before.Kind == fsops.File && target.dir.WaitForWriters(name, writerTimeout) {
		if target.canRewrite() {
			return &plan.ObstacleError{Path: target.Path, Obstacle: plan.HeldOpen}
		}
		target.workspace.heldOpen.Store(target.Path, true)
	}
	found, err := target.checkContent(name, target.Before)
	if err == nil && found.Kind == fsops.File && !found.Meta.Equal(target.Before.Meta) {
		return plan.NewConcurrentModificationError(target.Path)
	}
	return err
}

func (target Target) canRewrite() bool { return plan.CanRewrite(target.Step) }

// checkMatchesAfter fails unless name holds what the action put in place.
func (target Target) checkMatchesAfter(name string) error {
	_, err := target.checkContent(name, target.After)
	return err
}

// checkContent fails unless the entry at name has the expected content. A directory may hold only temporary files.
func (target Target) checkContent(name string, expected fsops.State) (fsops.State, error) {
	found, err := target.readState(name)
	matches := found.SameContent(expected)
	if err == nil && matches && found.Kind == fsops.Directory {
		matches, err = target.workspace.TempNames.containsOnlyTempFiles(target.dir, name)
	}
	if err == nil && !matches {
		err = plan.NewConcurrentModificationError(target.Path)
	}
	return found, err
}
