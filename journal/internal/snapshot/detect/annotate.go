package detect

import (
	"slices"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/parallel"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/worktree"
	"undofs/journal/types"
)

// followsHead reports whether the root's snapshots record the state of HEAD.
func (r *scannedRoot) followsHead() bool {
	return r.Kind == snapshot.Tree || r.Kind == snapshot.ExternalRoot || r.Kind.IsSavedWhole() && r.Item.IsDirectory()
}

func hasHeadState(states []git.HeadState, root string) bool {
	return slices.ContainsFunc(states, func(state git.HeadState) bool { return state.Root == root })
}

// appendHeadStates appends the states of the work trees that states does not have yet.
func appendHeadStates(states, more []git.HeadState) []git.HeadState {
	for _, state := range more {
		if !hasHeadState(states, state.Root) {
			states = append(states, state)
		}
	}
	return states
}

// splitFollowedSteps separates the steps that only followed a move of HEAD from the others.
func (d *detector) splitFollowedSteps(steps []store.Step) ([]store.Step, []types.Head, error) {
	interval := worktree.Interval{Steps: steps, Commands: d.commands, Read: d.readContent}
	for _, r := range d.roots {
		if r.Base != nil && r.followsHead() {
			interval.From = appendHeadStates(interval.From, r.baseHeadStates)
			interval.To = appendHeadStates(interval.To, r.headStates)
			interval.Since = time.Unix(0, r.since)
		}
	}
	if len(steps) == 0 || len(interval.To) == 0 {
		return steps, nil, nil
	}
	attributed := worktree.Attribute(d.ctx, interval)
	for _, blob := range attributed.Blobs {
		// An erased intermediate version must not be stored again, so the steps are not split.
		if d.reader.LoadTombstones().Covers(&snapshot.Item{State: fsops.State{Content: blob.Content}}) {
			return steps, attributed.Heads, nil
		}
	}
	return attributed.Steps, attributed.Heads, d.saver.Put(attributed.Blobs...)
}

// countLines counts the changed lines of a large change, which its commit would otherwise do under the lock.
func (d *detector) countLines(steps []store.Step) error {
	const batchSize = 200
	if len(steps) < batchSize {
		return nil
	}
	if err := d.flush(); err != nil {
		return err
	}
	for batch := range slices.Chunk(steps, batchSize) {
		err := d.viewer(func(tx *store.Tx) error {
			read := func(content fsops.Content) ([]byte, error) { return store.ReadAll(tx.View, content) }
			return parallel.Each(len(batch), parallel.CPU(), func(i int) error { return txn.CountLines(&batch[i], read) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readContent returns a content, which this scan may not have committed yet.
func (d *detector) readContent(content fsops.Content) ([]byte, error) {
	if err := d.flush(); err != nil {
		return nil, err
	}
	return store.ReadAll(d.viewer, content)
}

// flush commits the contents that have been saved so far.
func (d *detector) flush() error {
	return d.viewer(func(tx *store.Tx) error {
		if err := d.saver.Finish(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}
