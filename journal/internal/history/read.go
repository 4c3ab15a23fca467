package history

import (
	"cmp"
	"context"
	"fmt"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
)

// Read returns the result of calling fn with a reader of the current history, which is empty if there is no journal yet.
// The reader's first error takes precedence over fn's.
//
// Other processes can write meanwhile, and the reader does not show the entries that they add.
// If one of them alters existing entries, or fn returns [store.ErrStale], fn is called again with a new reader.
func Read[T any](ctx context.Context, j *txn.Journal, fn func(*Reader) (T, error)) (result T, err error) {
	err = j.Retry(ctx, func(view store.Viewer) error {
		r := newEmptyReader(ctx)
		before, err := store.Get(view, func(tx *store.Tx) (string, error) {
			r = NewReader(ctx, tx)
			r.View = view
			return readVersion(tx, r.LastID)
		})
		if txn.IgnoreNoJournal(err) != nil {
			return err
		}
		result, err = fn(r)
		after, versionErr := store.Get(r.View, func(tx *store.Tx) (string, error) { return readVersion(tx, r.LastID) })
		if versionErr == nil && before != after {
			return store.ErrStale
		}
		return cmp.Or(versionErr, r.Err, err)
	})
	return result, err
}

// readVersion returns a value that changes whenever the entries up to lastID would be read differently: recovery
// can remove the newest entries, retention can drop a step's contents, and project renames change their paths.
func readVersion(tx *store.Tx, lastID uint64) (string, error) {
	newest, err := tx.Previous(lastID+1, store.Any)
	return fmt.Sprint(newest, tx.Retention().DropCount, tx.Renames()), err
}
