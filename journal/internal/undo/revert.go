package undo

import (
	"cmp"
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// location is the current location of a step's file.
type location struct {
	path string
	// exists is false if the file has been deleted since. path is then where it would be.
	exists bool
	// source is the current name of the path from which the step moved the file. For any other step it equals path.
	source string
	node   *plan.Node // what is at path
}

// reverter plans the inverse of one delta at a time. If it cannot, it plans nothing and returns a [*types.Conflict].
type reverter struct {
	guard
	force bool
	// createdParents has the directories that were created only so that a file could be restored.
	createdParents map[string]*plan.Node
	// removedFrom has the directories from which the undo removes an entry.
	removedFrom map[string]bool
	// noOpReason completes a notice, after the path, on why the last delta needed no step. It is empty if no notice is needed.
	noOpReason string
}

const alreadyReverted = "was already in its earlier state"

func (r *reverter) noteNoOp(reason string) error {
	r.noOpReason = reason
	return nil
}

// skipIfForced handles a conflict for which force has nothing to restore: a forced undo only adds a notice.
func (r *reverter) skipIfForced(path string, reason types.ConflictReason) error {
	if r.force {
		return r.noteNoOp("was not reverted: " + string(reason))
	}
	return &types.Conflict{Path: path, Reason: reason}
}

func (r *reverter) revert(delta changes.Delta, target location) error {
	last, node := delta.Steps.Last(), target.node
	if delta.Before.Kind == fsops.Directory && !delta.After.Exists() {
		defer delete(r.createdParents, target.path) // the directory is now restored in its own right
	}
	switch {
	case last.IsMove():
		return r.revertMove(last, target)
	case !delta.Before.Exists():
		return r.revertCreation(delta, target)
	case last.InPlace && len(delta.Steps) == 1 && node.Kind == fsops.File:
		return r.revertResize(delta, target)
	case delta.Offset() > 0:
		return r.skipIfForced(target.path, types.ConflictAppendChanged)
	case !node.Exists() && delta.After.Exists() && !r.force:
		return &types.Conflict{Path: target.path, Reason: types.ConflictDeleted}
	case node.Kind == delta.After.Kind && node.Exists(), node.Kind == delta.Before.Kind:
		return r.revertContent(delta, target)
	}
	if err := r.vacate(target.path); err != nil {
		return err
	}
	return r.builder.Set(target.path, delta.Before, r.getBodyBefore(delta))
}

func (r *reverter) revertMove(step *history.RecordedStep, target location) error {
	node, kind := target.node, step.After.Kind
	occupant, err := r.builder.Node(target.source)
	switch err = cmp.Or(err, r.checkNoNewSidecar(step, target)); {
	case err != nil:
		return err
	case target.exists && target.source == target.path:
		return r.noteNoOp(alreadyReverted)
	case target.exists && !node.Exists() && occupant.Kind == kind:
		return r.noteNoOp("was already moved back")
	case !target.exists || !node.Exists():
		return r.skipIfForced(target.path, types.ConflictDeleted)
	case node.Origin == target.path && fsops.IsSpellingVariant(target.source, target.path):
		return r.builder.Move(target.path, node, target.source)
	case fsops.Overlap(target.source, target.path):
		return &types.Conflict{Path: target.path, Reason: types.ConflictNested}
	case node.Kind != kind && !r.force:
		return &types.Conflict{Path: target.path, Reason: types.ConflictKindChanged}
	}
	if err := r.vacate(target.source); err != nil {
		return err
	}
	return r.builder.Move(target.path, node, target.source)
}

func (r *reverter) revertCreation(delta changes.Delta, target location) error {
	node := target.node
	if !node.Exists() {
		return r.noteNoOp("was already deleted")
	}
	if node.Kind == delta.After.Kind {
		if err := r.builder.Load(node); err != nil {
			return err
		}
	}
	isSame := node.SameContent(delta.After) && (target.exists || node.Kind != fsops.Directory || r.removedFrom[target.path])
	switch {
	case !target.exists && !isSame:
		return r.noteNoOp("was deleted since; the entry that now has its name was kept")
	case node.Kind != delta.After.Kind:
		return r.vacate(target.path)
	case node.Kind == fsops.Directory:
		if names, err := node.Names(); err != nil {
			return err
		} else if metadata := findRepository(target.path, names); metadata != "" {
			return r.noteNoOp(keptRepositoryReason + metadata)
		} else if len(names) > 0 {
			return r.noteNoOp("was kept, since it contains other files")
		}
	case !isSame && !r.force:
		// The file may have changed only in its line endings or indentation unit.
		merge, err := r.mergeInverse(delta, target)
		if merge == nil || len(merge.Conflicts()) > 0 || len(merge.Merged.Bytes()) > 0 {
			return cmp.Or[error](err, &types.Conflict{Path: target.path, Reason: types.ConflictCreatedChanged})
		}
	}
	return r.remove(target.path)
}

func (r *reverter) remove(path string) error {
	r.removedFrom[fsops.Parent(path)] = true
	return r.builder.Set(path, fsops.State{}, nil)
}

// vacate makes path free, with its missing ancestors created. Unless the undo is forced, an entry in the way is a conflict.
func (r *reverter) vacate(path string) error {
	node, err := r.builder.Node(path)
	switch {
	case err != nil:
		return err
	case !node.Exists():
		return r.ensureDirectory(fsops.Parent(path))
	case !r.force:
		return &types.Conflict{Path: path, Reason: types.ConflictOccupied}
	}
	if err := r.checkRemovable(path); err != nil {
		return err
	}
	return r.builder.Remove(path, node)
}

// ensureDirectory creates dir unless it exists. It gets the state that it had when it was deleted, so that
// a private directory stays private. Its owner gets full access, since more may be restored into it.
func (r *reverter) ensureDirectory(dir string) error {
	node, err := r.builder.Node(dir)
	if err != nil || node.Kind == fsops.Directory {
		return err
	}
	state := r.reader.Renames.Last(dir).Before
	if state.Kind != fsops.Directory || state.Meta.Mode == 0 {
		state = fsops.State{Kind: fsops.Directory, Meta: fsops.NewMeta(fsops.Directory)}
	}
	state.Meta.Mode |= 0o700
	if err = r.vacate(dir); err == nil {
		err = r.builder.Set(dir, state, nil)
	}
	if err == nil {
		r.createdParents[dir], err = r.builder.Node(dir)
	}
	return err
}

// removeUnusedParents removes the directories that ensureDirectory created for files that the same undo later removed.
func (r *reverter) removeUnusedParents() error {
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(r.createdParents))) {
		node, err := r.builder.Node(dir)
		if node == r.createdParents[dir] {
			var names []string
			if names, err = node.Names(); err == nil && len(names) == 0 {
				err = r.remove(dir)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
