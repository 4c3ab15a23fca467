package txn

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/action"
)

// recoverPending finishes or rolls back the commits that dead processes left, newest first.
func (j *Journal) recoverPending(ctx context.Context, tx *store.Tx) error {
	commits, err := tx.ListRecoverable(canOpenDir)
	for _, pending := range slices.Backward(commits) {
		err := j.recoverCommit(ctx, tx, pending)
		if fsops.IsReadOnly(err) && !pending.WriteDenied {
			return j.recoverAfterDenial(ctx, tx, pending.ID())
		}
		if err != nil {
			return err
		}
	}
	return err
}

// recoverAfterDenial restarts recovery, and lets commit id defer the actions whose paths are not writable.
func (j *Journal) recoverAfterDenial(ctx context.Context, tx *store.Tx, id uint64) error {
	tx.Discard()
	commits, err := tx.ListPending() // the attempt has changed the records
	if err != nil {
		return err
	}
	for _, pending := range commits {
		if pending.ID() != id {
			continue
		}
		pending.WriteDenied = true
		if err := tx.SetPending(pending); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return j.recoverPending(ctx, tx)
}

// recoverCommit recovers the part of a commit whose base directories are available.
//
//	available   the commit    decision
//	all         any           recover it
//	none        any           defer it
//	some        applied       clean up those, and defer the rest
//	some        not applied   roll back those, and defer the rest
func (j *Journal) recoverCommit(ctx context.Context, tx *store.Tx, pending *store.Pending) error {
	unavailable := findUnavailableBaseDirs(pending)
	if len(unavailable) == 0 {
		return j.resume(ctx, tx, pending, (*transaction).finishOrRollBack)
	}
	now, later := splitPending(pending, unavailable)
	switch {
	case now == nil:
		recordAwaitedDirs(tx, pending, unavailable)
		return nil
	case pending.Progress == store.Applied:
		return j.resume(ctx, tx, now, func(t *transaction) error { return t.cleanUpExcept(later) })
	}
	if err := j.deferActions(tx, now, later, unavailable); err != nil {
		return err
	}
	return j.resume(ctx, tx, now, (*transaction).finishOrRollBack)
}

// resume rebuilds the transaction of a dead process from pending, and calls fn with it.
func (j *Journal) resume(ctx context.Context, tx *store.Tx, pending *store.Pending, fn func(*transaction) error) error {
	t := &transaction{journal: j, tx: tx, pending: *pending}
	for _, steps := range pending.Batches {
		t.batches = append(t.batches, toActions(steps))
	}
	t.workspace = t.newWorkspace(context.WithoutCancel(ctx), nil)
	defer t.workspace.Dirs.Close()
	return t.replaceTempNames(fn(t))
}

// cleanUpExcept removes the reachable temporary files of an applied commit, and stores waiting as its remaining pending part.
func (t *transaction) cleanUpExcept(deferred *store.Pending) error {
	if err := t.recordProgress(store.Applied); err != nil {
		return err
	}
	if err := t.cleanUp(t.getStepsByNumber()); err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err := t.tx.SetPending(deferred); err != nil {
		return err
	}
	return t.tx.Commit()
}

// syncInPlace syncs the files that the dead process modified in place, since recovery decides by their contents.
func (t *transaction) syncInPlace() error {
	for _, step := range slices.Concat(t.pending.Batches...) {
		if !action.IsInPlace(step) {
			continue
		}
		if err := t.journal.Disk.SyncIfWritable(step.Path); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) finishOrRollBack() error {
	if err := t.syncInPlace(); err != nil {
		return err
	}
	committed, err := t.isCommitted(t.pending.Progress)
	if err != nil {
		return err
	}
	if !committed {
		return t.rollBack()
	}
	// The dead process may not have synced its progress, and a rollback is impossible without the temporary files.
	if !t.isSingleAction() {
		if err := t.recordProgress(store.Applied); err != nil {
			return err
		}
	}
	err = t.finish()
	if errors.Is(err, fs.ErrPermission) {
		// A temporary file that cannot be removed must not block every later change.
		return t.recordCompletion()
	}
	return err
}

// isCommitted decides whether an interrupted commit stays, and otherwise sets startedBatches.
// In an ambiguous case it stays, since it may have been acknowledged.
//
//	progress     commit                          decision
//	any but 0    one action, nothing retained    inspect the disk
//	NotStarted   any other                       no batch has started
//	n            any other                       roll back n batches
//	Applied      any other                       committed
func (t *transaction) isCommitted(stage store.Progress) (bool, error) {
	hasNoRetained := len(t.pending.Retained) == 0
	switch {
	case t.isSingleAction() && stage != 0 && hasNoRetained:
		t.startedBatches = 1
		return t.isSingleActionCommitted(stage)
	case stage == store.NotStarted:
		return false, nil
	case stage == store.Applied:
		return true, nil
	}
	t.startedBatches = min(stage, store.Progress(len(t.batches)))
	return false, nil
}

// isSingleActionCommitted decides a commit of one action by what is on the disk.
func (t *transaction) isSingleActionCommitted(stage store.Progress) (bool, error) {
	target, err := t.getTarget(0, 0)
	if err != nil {
		return true, fsops.IgnoreNotFound(err)
	}
	unfinished, err := target.HasUnfinishedFile()
	if !unfinished && err == nil {
		return target.TookEffect()
	}
	// Either the new file was being staged, or a rollback was restoring the old one.
	if stage != 1 {
		t.startedBatches = 0
	}
	return false, err
}
