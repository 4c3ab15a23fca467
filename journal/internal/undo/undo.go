package undo

import (
	"cmp"
	"context"
	"errors"

	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// Run reverts the changes that request selects, as one new change. If that would
// overwrite later edits, it returns a [*types.ConflictError] and changes nothing.
func Run(ctx context.Context, j *txn.Journal, origin types.Origin, request Request) (_ *txn.Result, outcome types.UndoOutcome, err error) {
	if err := request.validate(); err != nil {
		return nil, outcome, err
	}
	origin.Tool = store.UndoTool
	if request.Redo {
		origin.Tool = store.RedoTool
		request.Dir = projects.FindRoot(request.Dir) // the undo of a turn reaches that far
	}
	job := &txn.Job{Context: ctx, Origin: origin, Boundary: request.Boundary, DryRun: request.DryRun}
	err = j.View(ctx, func(tx *store.Tx) error { // only for the lock: CommitIn makes its own commits
		job.Build = func(builder *plan.Builder) (err error) {
			reader := history.NewReader(ctx, tx)
			outcome, err = newPlanner(request, builder, reader).run()
			return cmp.Or(reader.Err, err) // a read error is the cause of any other
		}
		j.CommitIn(tx, job)
		return job.Err
	})
	if errors.Is(err, store.ErrNoJournal) && request.ID != 0 {
		err = &types.NoSuchChangeError{ID: request.ID}
	} else if errors.Is(err, store.ErrNoJournal) {
		err = types.ErrNothingToUndo
	}
	return job.Result, outcome, err
}
