package txn

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"

	"undofs/fsops"
	"undofs/internal/parallel"
	"undofs/internal/progress"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/action"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/worktree"
)

// transaction is the state of one commit while it is applied or rolled back.
type transaction struct {
	journal        *Journal
	tx             *store.Tx
	workspace      *action.Workspace
	pending        store.Pending
	batches        [][]plan.Action
	startedBatches store.Progress // how many batches may have changed the tree
	// unapplied holds the numbers of the actions that this process knows it has not applied.
	unapplied sync.Map
}

func (j *Journal) newTransaction(ctx context.Context, tx *store.Tx, overlay *plan.Overlay, sessionID string) *transaction {
	t := &transaction{journal: j, tx: tx, batches: scheduleBatches(overlay.Actions())}
	t.pending = store.Pending{Token: strconv.FormatUint(rand.Uint64(), 36), Session: sessionID}
	for _, batch := range t.batches {
		t.pending.Batches = append(t.pending.Batches, toSteps(batch))
	}
	t.pending.BaseDirs = describeBaseDirs(t.pending.Batches, overlay)
	t.workspace = t.newWorkspace(ctx, overlay.Bodies)
	return t
}

func (t *transaction) newWorkspace(ctx context.Context, bodies plan.Bodies) *action.Workspace {
	return &action.Workspace{
		Context: ctx, Tx: t.tx, Bodies: bodies, TempNames: action.TempNames{Token: t.pending.Token},
		Dirs: action.Dirs{Disk: t.journal.Disk}, SingleAction: t.isSingleAction(),
	}
}

// isSingleAction reports whether the commit is one action. That is atomic,
// and recovery can inspect its outcome, so it needs no progress records.
func (t *transaction) isSingleAction() bool {
	return len(t.batches) == 1 && len(t.batches[0]) == 1 && len(t.pending.Git) == 0
}

// isRecordOnly reports whether the commit changes nothing but the history.
func (t *transaction) isRecordOnly() bool { return len(t.batches) == 0 && len(t.pending.Git) == 0 }

func (t *transaction) getTarget(batchIndex, index int) (action.Target, error) {
	return t.workspace.Target(t.batches[batchIndex][index], actionNumber(batchIndex, index))
}

// forEachTarget calls do concurrently for the actions of a batch.
func (t *transaction) forEachTarget(batchIndex, workers int, do func(index int, target action.Target) error) error {
	return parallel.Each(len(t.batches[batchIndex]), workers, func(index int) error {
		_ = progress.Step(t.workspace.Context)
		target, err := t.getTarget(batchIndex, index)
		if err != nil {
			return err
		}
		return do(index, target)
	})
}

// run records the entries and applies the actions. On failure it rolls back.
func (t *transaction) run(entries []*store.Entry) error {
	t.pending.Git = listGitSteps(entries)
	t.workspace.SingleAction = t.isSingleAction()
	defer t.workspace.Dirs.Close()
	defer func() {
		// The process may survive the panic, so roll back now.
		if value := recover(); value != nil {
			_ = t.abort(nil)
			panic(value)
		}
	}()
	if err := t.record(entries); err != nil {
		return t.abort(err)
	}
	if err := t.applyBatches(); err != nil {
		return t.abort(err)
	}
	return nil
}

func (t *transaction) applyBatches() error {
	if t.isRecordOnly() {
		return nil
	}
	// The first batch's directories were opened before the record, which can take long.
	if err := t.workspace.Dirs.CheckNotMoved(); err != nil {
		return err
	}
	for batchIndex := range t.batches {
		if err := t.applyBatch(batchIndex); err != nil {
			return err
		}
	}
	// Once the change is applied, the next transaction's recovery repeats whatever fails here.
	if t.isSingleAction() {
		if err := t.cleanUp(t.getStepsByNumber()); err != nil {
			return err
		}
		_ = t.recordCompletion()
		return nil
	}
	if err := worktree.ApplyUpdates(t.workspace.Context, t.tx, t.journal.Disk, t.pending.Git); err != nil {
		return err
	}
	if err := t.recordProgress(store.Applied); err != nil {
		return err
	}
	_ = t.finish()
	return nil
}

func (t *transaction) applyBatch(batchIndex int) error {
	if batchIndex > 0 {
		t.workspace.Dirs.Close() // the batch before may have moved them
	}
	if err := t.stage(batchIndex); err != nil {
		return err
	}
	for index := range t.batches[batchIndex] {
		t.unapplied.Store(actionNumber(batchIndex, index), true)
	}
	t.startedBatches++
	if t.isSingleAction() {
		return t.forEachTarget(batchIndex, 1, t.apply) // its one sync of the directory comes with the cleanup
	}
	if err := t.recordProgress(t.startedBatches); err != nil {
		return err
	}
	if err := t.forEachTarget(batchIndex, parallel.CPU(), t.apply); err != nil {
		return err
	}
	return t.workspace.Dirs.Sync()
}

// stage writes all new files of a batch, and then syncs them.
func (t *transaction) stage(batchIndex int) error {
	stagings := make([]fsops.Staging, len(t.batches[batchIndex]))
	defer func() {
		for _, staging := range stagings {
			staging.Discard()
		}
	}()
	err := t.forEachTarget(batchIndex, parallel.CPU(), func(index int, target action.Target) (err error) {
		stagings[index], err = target.Stage()
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Each(len(stagings), parallel.Disk, func(index int) error { return stagings[index].Finish() })
}

// apply makes one action take effect, and fails if the target is not as planned.
func (t *transaction) apply(_ int, target action.Target) error {
	untouched, err := target.Apply()
	if !untouched {
		t.unapplied.Delete(target.Number)
	}
	return err
}

// getStepsByNumber returns every action's step by its number.
func (t *transaction) getStepsByNumber() map[int]store.Step {
	steps := map[int]store.Step{}
	for batchIndex, actions := range t.batches {
		for index, planned := range actions {
			steps[actionNumber(batchIndex, index)] = planned.Step
		}
	}
	return steps
}

// finish removes the displaced files, and records the commit as complete.
func (t *transaction) finish() error {
	if err := t.cleanUp(t.getStepsByNumber()); err != nil {
		return err
	}
	return t.recordCompletion()
}
