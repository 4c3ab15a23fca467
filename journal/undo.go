package journal

import (
	"context"

	"undofs/journal/internal/undo"
	"undofs/journal/types"
)

// Scope selects a part of the history. See [types.Scope] for its fields.
type Scope = types.Scope

// Undo is the request of [Journal.Undo]. With none of ID, All and Redo, it selects the
// newest change in the scope that a call made and that is neither undone nor itself an undo.
type Undo struct {
	types.Scope
	// ID selects this one change. It also reverts steps that are otherwise skipped, such as uncertain ones.
	ID uint64
	// All selects every change in the scope.
	All bool
	// Redo selects the newest undo that is not undone. With Turns it selects the undos
	// of those turns, and with All those of the turns that were undone last.
	Redo bool
	// After and Before are exclusive bounds on the IDs that All selects. Zero is no bound.
	After, Before uint64

	// Lines narrows the undo to the hunks on these current lines of the one file in Paths.
	Lines []types.LineRange
	// Reverts narrows the undo to these parts of the selected changes.
	Reverts []types.Revert
	// Expect is a dry run's Undone.Expect, or "". If the undo's steps now differ, it fails with a [*types.StaleError].
	Expect string

	// IncludeUncertain has the IDs of selected changes to revert although their author is unknown.
	IncludeUncertain []uint64
	// FailIfUncertain returns a [*types.UncertainError] instead of skipping uncertain paths, so that the caller can ask.
	FailIfUncertain bool
	// Force discards later work that conflicts, after saving it.
	Force bool
	// DryRun plans the undo and changes nothing.
	DryRun bool
}

// Undone is the result of [Journal.Undo].
type Undone struct {
	*Result
	types.UndoOutcome
}

// Undo reverts the changes that request selects, as one new change. Later edits are kept.
// If that is impossible, it returns a [*types.ConflictError] and changes nothing.
func (j *Journal) Undo(ctx context.Context, origin Origin, request Undo) (*Undone, error) {
	result, outcome, err := undo.Run(ctx, j.core, origin, undo.Request(request))
	if len(request.Turns) > 0 && j.scanConflicts(ctx, err) {
		result, outcome, err = undo.Run(ctx, j.core, origin, undo.Request(request))
	}
	if err != nil {
		return nil, err
	}
	j.queueRevertNote(result.ID)
	return &Undone{j.newResult(result), outcome}, nil
}
