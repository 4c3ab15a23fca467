package txn

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
)

// incompleteRollbackError is a failed commit that could not be rolled back completely.
type incompleteRollbackError struct {
	cause   error
	outcome string
}

func (e *incompleteRollbackError) Error() string { return fmt.Sprintf("%v. %s", e.cause, e.outcome) }

func (e *incompleteRollbackError) Unwrap() error { return e.cause }

// abort rolls back a commit that failed, and returns the error to report.
func (t *transaction) abort(cause error) error {
	t.tx.Discard()
	if len(t.pending.Entries) == 0 {
		return cause
	}
	// A commit of the store can fail and still have taken effect.
	entry, err := t.tx.Entry(t.pending.ID())
	if entry == nil && err == nil {
		return cause
	}
	// A commit without actions has nothing to roll back. A scan's snapshot is
	// written with its entry, so removing only the entry would hide the difference.
	if t.isRecordOnly() {
		return &incompleteRollbackError{cause, "It may have been recorded all the same; the history then shows the outcome"}
	}
	if err := t.rollBack(); err != nil {
		t.tx.Discard()
		return &incompleteRollbackError{cause, fmt.Sprintf(
			"The rollback failed too (%v); undofs retries it on next use, and the history then shows the outcome", err)}
	}
	if len(t.pending.Retained) > 0 {
		return &incompleteRollbackError{cause,
			"The change was rolled back, except for files that another program had modified since; the history shows that part"}
	}
	return cause
}

// rollBack reverts the started batches, last first, and removes the entries. An action
// whose target another program has since modified is retained, with those that it depends on.
func (t *transaction) rollBack() error {
	// The stored progress may be higher, and recovery must not complete what this reverts.
	if t.startedBatches > 0 {
		if err := t.recordProgress(t.startedBatches); err != nil {
			return err
		}
	}
	gitFailures := t.rollBackGit()
	r := rollback{t, plan.NewRanks()}
	for _, step := range t.pending.Retained {
		r.retainedPaths.Set(step, 1)
	}
	for batchIndex := min(int(t.startedBatches), len(t.batches)-1); batchIndex >= 0; batchIndex-- {
		if batchIndex < int(t.startedBatches) {
			if err := r.revertBatch(batchIndex); err != nil {
				return err
			}
		}
		if err := r.removeBatchTempFiles(batchIndex); err != nil {
			return err
		}
	}
	if err := t.journal.removeFromHistory(t.tx, &t.pending); err != nil {
		return err
	}
	if err := r.recordRetained(); err != nil {
		return err
	}
	if err := t.recordGitFailure(gitFailures); err != nil {
		return err
	}
	if err := t.tx.DeletePending(&t.pending); err != nil {
		return err
	}
	return t.tx.Commit()
}

// rollback is a transaction that is being rolled back.
type rollback struct {
	*transaction
	retainedPaths plan.Ranks
}

// revertBatch durably reverts or retains each action of a batch, and then lowers the progress.
func (r rollback) revertBatch(batchIndex int) error {
	retainedBefore := len(r.pending.Retained)
	for index := range r.batches[batchIndex] {
		if err := r.revertOrRetain(batchIndex, index); err != nil {
			return err
		}
	}
	if len(r.pending.Retained) > retainedBefore {
		if err := r.tx.SetPending(&r.pending); err != nil {
			return err
		}
		if err := r.tx.Commit(); err != nil {
			return err
		}
	}
	if err := r.workspace.Dirs.Sync(); err != nil {
		return err
	}
	r.startedBatches = store.Progress(batchIndex)
	return r.recordProgress(r.startedBatches)
}

func (r rollback) revertOrRetain(batchIndex, index int) error {
	number := actionNumber(batchIndex, index)
	_, unapplied := r.unapplied.Load(number)
	_, kept := r.pending.Retained[number]
	if unapplied || kept || r.batches[batchIndex][index].Kind() == store.NoOp {
		return nil
	}
	target, err := r.getTarget(batchIndex, index)
	if r.retainedPaths.Highest(target.Step) > 0 || fsops.IsNotFound(err) {
		r.retain(number, target.Step)
		return nil
	}
	if err != nil {
		return err
	}
	retained, err := target.Revert()
	if retained != nil {
		r.retain(number, *retained)
	}
	return err
}

func (r rollback) retain(number int, step store.Step) {
	if r.pending.Retained == nil {
		r.pending.Retained = map[int]store.Step{}
	}
	r.pending.Retained[number] = step
	r.retainedPaths.Set(step, 1)
}

// removeBatchTempFiles removes the temporary files of a reverted batch, except those of retained actions.
func (r rollback) removeBatchTempFiles(batchIndex int) error {
	dirs, tempNames := &r.workspace.Dirs, r.workspace.TempNames
	defer dirs.Close()
	removable := map[string]bool{}
	for index, planned := range r.batches[batchIndex] {
		if planned.Kind() == store.NoOp {
			continue // it belongs to the commit's other part
		}
		target, err := r.getTarget(batchIndex, index)
		// Nothing was staged in a directory that does not open, and it must not block later changes.
		if fsops.IgnoreNotFound(err) != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		_, kept := r.pending.Retained[target.Number]
		removable[tempNames.Name(target.Number)] = !kept
	}
	shouldRemove := func(name string) bool { return removable[name] || tempNames.IsUnfinished(name) }
	if err := dirs.Each(func(dir *fsops.Dir) error { return tempNames.DiscardMatching(dir, shouldRemove) }); err != nil {
		return err
	}
	return dirs.Sync()
}

// recordRetained records the retained actions as a new change, so that the history
// matches the files and the replaced contents stay accessible.
func (r rollback) recordRetained() error {
	kept := r.pending.Retained
	if len(kept) == 0 {
		return nil
	}
	if err := r.cleanUp(kept); err != nil {
		return err
	}
	change := plan.Change{Notices: []string{
		"This part of an interrupted change stays, because the files were changed again before it could be rolled back.",
	}}
	for _, number := range slices.Sorted(maps.Keys(kept)) {
		change.Steps = append(change.Steps, kept[number])
	}
	_, err := r.journal.appendRecovery(r.tx, &r.pending, change)
	return err
}
