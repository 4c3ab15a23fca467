package undo

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// checkDelta returns a conflict if delta must not be reverted even by a clean merge.
func (p *planner) checkDelta(delta changes.Delta, target location) error {
	node, last := target.node, delta.Steps.Last()
	err := cmp.Or(p.checkOutsideRepository(target.path), p.checkOutsideRepository(target.source), p.checkClosed(target.path, node))
	if err != nil || p.request.overridesGuards() {
		return err
	}
	for _, step := range delta.Steps {
		if p.getBranchState(step) == divergedBranch {
			return newBranchConflict(step, target.path)
		}
	}
	if !last.Ignored || last.IsMove() {
		return nil
	}
	if node.Kind == fsops.File && delta.Offset() == 0 {
		if err := p.builder.Load(node); err != nil {
			return err
		}
	}
	isUnchanged := node.SameContent(delta.After) || node.SameContent(delta.Before)
	if delta.Offset() > 0 {
		isUnchanged = node.Kind == fsops.File && node.Body.Size == delta.Offset()+delta.After.Content.Size
	}
	if !isUnchanged {
		return &types.Conflict{Path: target.path, Reason: types.ConflictIgnoredChanged}
	}
	return nil
}

// recordNoOp records a delta that needed no step. On another branch it returns a
// conflict instead, since the edit is then absent from this branch but not reverted.
func (p *planner) recordNoOp(delta changes.Delta, path string) error {
	last := delta.Steps.Last()
	isDirectory := max(delta.Before.Kind, delta.After.Kind) == fsops.Directory && !last.IsMove() // git does not track directories
	if !isDirectory && p.getBranchState(last) != sameBranch && !p.request.overridesGuards() {
		return newBranchConflict(last, path)
	}
	if p.noOpReason != "" {
		p.builder.AddNotice("%s %s.", path, p.noOpReason)
	}
	p.builder.RecordNoOp(path)
	return nil
}

// skipReasons has the conflicts that skip a file instead of failing the undo, unless the request is explicit.
var skipReasons = map[types.ConflictReason]types.SkipReason{
	types.ConflictOpenForWriting:     types.SkipOpen,
	types.ConflictIgnoredChanged:     types.SkipIgnored,
	types.ConflictOtherBranch:        types.SkipOtherBranch,
	types.ConflictInRepository:       types.SkipRepository,
	types.ConflictDatabaseIncomplete: types.SkipDatabase,
}

// recordConflict records delta, whose file is at path, as skipped if skipReasons allows that, and otherwise as a conflict.
func (p *planner) recordConflict(delta changes.Delta, path string, conflict *types.Conflict) {
	last, reason := delta.Steps.Last(), skipReasons[conflict.Reason]
	if reason == "" && last.Ignored {
		reason = types.SkipIgnored
	} else if reason == "" && p.skipped.newest[path].After(last.Ref) {
		reason = types.SkipDependent
	}
	if reason != "" && !p.request.isExplicit() {
		p.skip(delta.Steps, reason)
		return
	}
	for _, step := range delta.Steps {
		if !step.Partial || conflict.Change == 0 {
			conflict.Change = step.Ref.ID
		}
	}
	if len(p.conflicts) >= types.MaxExplainedConflicts {
		conflict.Overlaps = nil
	} else if conflict.IsLaterWork() {
		// Undoing a checkout would make the files disagree with HEAD, so it is never named as a change to undo.
		if cause := p.findCause(conflict, delta); cause != nil && followsHead(cause) {
			conflict.HeadMoves = cause.Head().Moves
		} else if cause != nil {
			conflict.Cause = cause.Ref.ID
		}
	}
	p.conflicts = append(p.conflicts, *conflict)
	p.blocked[path] = true
}

// followsHead reports whether the change of step is a checkout or the like.
func followsHead(step *history.RecordedStep) bool {
	hasFollowedStep := slices.ContainsFunc(step.Entry.Steps, func(other store.Step) bool { return other.FollowedHead })
	return hasFollowedStep || step.Entry.Outside && len(step.Head().Moves) > 0
}

// findCause returns the newest later step that introduced the overlap of a merge conflict,
// or that produced the path's current state for any other conflict. It returns nil if there is none.
func (p *planner) findCause(conflict *types.Conflict, delta changes.Delta) *history.RecordedStep {
	const maxExamined = 50
	if later := p.revertedAt[conflict.Path]; len(later) > 0 && later[0].IsDelete() {
		return later[0] // no other change to the file can be undone until its deletion is
	}
	node, err := p.builder.Node(conflict.Path)
	examinedCount := 0
	for later := range p.reader.FileHistory(conflict.Path) {
		examinedCount++
		if err != nil || !later.Ref.After(delta.Steps.Last().Ref) || examinedCount > maxExamined {
			break
		}
		isActive := p.reader.UndoneBy(later.Ref) == 0 && !p.isStepReverted[later.Ref] && history.ActionOf(later.Step) != types.Unchanged
		isCurrent := node.Kind == later.After.Kind && (!node.Known || later.Offset > 0 || node.SameContent(later.After))
		if later.IsMove() {
			isCurrent = conflict.Reason == types.ConflictOccupied || conflict.Reason == types.ConflictNested
		}
		if isActive && (conflict.Reason != types.ConflictSameLines && isCurrent || delta.IsOverlappedBy(p.reader, later)) {
			return later
		}
	}
	return nil
}
