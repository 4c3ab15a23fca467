package reviewed

import (
	"context"
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history/changes"
	"undofs/journal/types"
)

// This file translates what a reviewer selects into parts.

// SelectFile returns all the work on one of Files, oldest first.
func (r *Review) SelectFile(fileDiff *types.FileDiff) (parts []Part) {
	for _, recorded := range r.diff.Source(fileDiff).Steps {
		parts = append(parts, Part{Steps: changes.Run{recorded}})
	}
	return parts
}

// SelectKept returns the kept work on one of Files, oldest first.
func (r *Review) SelectKept(ctx context.Context, fileDiff *types.FileDiff) ([]Part, error) {
	switch state, err := r.GetState(ctx, fileDiff); {
	case state == types.StateKept:
		return r.SelectFile(fileDiff), nil
	case state != types.StatePartlyKept:
		return nil, err
	}
	a, err := r.attribute(ctx, r.byDiff[fileDiff])
	if err != nil {
		return nil, err
	}
	selected, ok := a.selectEdits(types.StateKept)
	if !ok {
		return a.buildHunkParts(hasState(types.StateKept))
	}
	maps.DeleteFunc(selected, func(e *edit, _ bool) bool { return e.lines[0].step.isCancelled })
	return a.buildStepParts(selected)
}

// BuildUndo returns the request that undoes targets or, with none, all the reviewed work.
// It excludes the changes that were recorded after the review was loaded.
func (r *Review) BuildUndo(ctx context.Context, targets ...types.ReviewTarget) (types.Undo, error) {
	if len(targets) == 0 {
		return r.newUndo(nil), nil
	}
	var parts []Part
	isWhole := map[*types.FileDiff]bool{}
	for f, hunkIDs := range r.groupTargets(targets) {
		if isWhole[f.diff] = hunkIDs == nil; isWhole[f.diff] {
			continue
		}
		a, hunks, err := r.findHunks(ctx, f, hunkIDs)
		if err != nil {
			return types.Undo{}, err
		}
		// A file that was created or deleted consists of its lines.
		isWhole[f.diff] = len(hunks) == len(a.hunks) && (f.diff.Action == types.Created || f.diff.Action == types.Deleted)
		if isWhole[f.diff] {
			continue
		}
		more, err := a.buildHunkParts(func(h *hunk) bool { return slices.Contains(hunks, h) })
		if err != nil {
			return types.Undo{}, err
		}
		parts = append(parts, more...)
	}
	return r.buildPartialUndo(parts, isWhole)
}

// buildPartialUndo returns the undo of parts, of the files in isWhole, and of the implied directories that no remaining file needs.
// It returns [types.ErrNothingToUndo] in place of no parts, since an undo without parts reverts everything.
func (r *Review) buildPartialUndo(parts []Part, isWhole map[*types.FileDiff]bool) (types.Undo, error) {
	remaining := slices.DeleteFunc(slices.Clone(r.Files), func(f *types.FileDiff) bool { return isWhole[f] })
	isImplied, isNeeded := types.MatchImpliedDirectories(r.diff.Files), types.MatchImpliedDirectories(remaining)
	for _, fileDiff := range r.diff.Files {
		if (isWhole[fileDiff] || isImplied(fileDiff)) && !isNeeded(fileDiff) {
			parts = append(parts, r.SelectFile(fileDiff)...)
		}
	}
	if len(parts) == 0 {
		return types.Undo{}, types.ErrNothingToUndo
	}
	return r.newUndo(parts), nil
}

func (r *Review) newUndo(parts []Part) types.Undo {
	undo := types.Undo{Scope: r.query.Scope, All: true, After: r.query.After, Before: r.query.Before}
	for _, part := range parts {
		revert := types.Revert{Content: part.Before}
		for _, step := range part.Steps {
			revert.Steps = append(revert.Steps, types.StepID{Change: step.Ref.ID, Index: step.Ref.Step})
		}
		undo.Reverts = append(undo.Reverts, revert)
	}
	return undo
}

// BuildUndoOfUnkept is [Review.BuildUndo] for the work that is not kept, in the files of targets or, with none, in all.
// Work that remaining work builds on has to stay: blocked lists the files that have some.
func (r *Review) BuildUndoOfUnkept(ctx context.Context, targets ...types.ReviewTarget) (undo types.Undo, blocked []string, err error) {
	var parts []Part
	targeted, isWhole := r.groupTargets(targets), map[*types.FileDiff]bool{}
	for _, f := range r.files {
		_, isTargeted := targeted[f]
		state := f.getUniformState()
		switch {
		case len(targets) > 0 && !isTargeted, state == types.StateKept:
		case state == types.StateNew:
			isWhole[f.diff] = true
		case max(f.steps[0].Before.Kind, f.steps[0].After.Kind) != fsops.Directory:
			a, err := r.attribute(ctx, f)
			if err != nil {
				return undo, nil, err
			}
			more, isBlocked, err := a.buildUnkeptParts()
			if err != nil {
				return undo, nil, err
			}
			if parts = append(parts, more...); isBlocked {
				blocked = append(blocked, f.steps[len(f.steps)-1].Path)
			}
		}
	}
	undo, err = r.buildPartialUndo(parts, isWhole)
	return undo, blocked, err
}
