package gc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
)

// applyDrops runs updates that mark contents or records as dropped, a few in each
// transaction. Each transaction also records that a compaction is needed.
func applyDrops(ctx context.Context, j *txn.Journal, updates []func(*store.Tx) error) error {
	const updatesPerTransaction = 200
	for batch := range slices.Chunk(updates, updatesPerTransaction) {
		err := j.UpdateExisting(ctx, func(tx *store.Tx) (err error) {
			tx.UpdateRetention(func(retention *store.Retention) {
				retention.NeedsCompaction = true
				retention.DropCount++
			})
			for _, update := range batch {
				err = cmp.Or(err, update(tx))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A deferred recovery keeps its contents through every compaction, and its directory
// may never return. So a prune or a forget that drops those contents abandons the recovery.

// findDeferred returns the IDs of the pending commits for which matches is true.
func findDeferred(view store.Viewer, matches func(*store.Pending) bool) (ids []uint64, err error) {
	commits, err := store.Get(view, (*store.Tx).ListPending)
	for _, pending := range commits {
		if matches(pending) {
			ids = append(ids, pending.ID())
		}
	}
	return ids, err
}

// abandonDeferred deletes the pending commits with the given IDs, and leaves their files as they are.
func abandonDeferred(tx *store.Tx, ids []uint64) (err error) {
	for _, id := range ids {
		err = cmp.Or(err, tx.DeletePending(&store.Pending{Entries: []uint64{id}}))
	}
	return err
}

// compact rewrites the journal without the contents that nothing refers to.
func compact(ctx context.Context, j *txn.Journal) error {
	w := newWalker()
	err := j.Store.Compact(ctx, j, func(view store.Viewer, live *store.ContentSet) error {
		return w.walk(view, func(v version) error {
			if !v.isSaved {
				return nil
			}
			return live.Add(view, v.content)
		})
	})
	if err != nil {
		return fmt.Errorf("compaction failed; the dropped contents can no longer be restored, "+
			"but are still on the disk until `undofs prune` succeeds: %w", err)
	}
	return nil
}
