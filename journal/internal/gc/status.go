package gc

import (
	"context"
	"encoding/hex"
	"math"
	"time"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
	"undofs/migrations"
)

// ReadStatus returns the journal's location, size and extent.
func ReadStatus(ctx context.Context, j *txn.Journal) (types.Status, error) {
	status := types.Status{Dir: j.Dir, Format: migrations.Latest, KeepFor: j.Limits.KeepFor, KeepBytes: j.Limits.KeepBytes}
	err := j.View(ctx, func(tx *store.Tx) (err error) {
		retention := tx.Retention()
		limits := resolveLimits(j, retention)
		status.Bytes, status.PrunedThrough = tx.Size(), retention.PrunedThrough
		status.KeepFor, status.KeepBytes, status.OverLimit = limits.KeepFor, limits.KeepBytes, newSizeWarning(retention)
		if status.Deferred, err = txn.ListDeferred(tx); err != nil {
			return err
		}
		if status.LastChange, err = tx.Previous(math.MaxUint64, store.Any); status.LastChange == 0 || err != nil {
			return err
		}
		chain := tx.ChainHash()
		status.Chain = hex.EncodeToString(chain[:])
		oldest, err := readOldestKept(tx)
		if oldest != nil {
			status.OldestKept = time.Unix(0, oldest.Time).UTC().Truncate(time.Second)
		}
		return err
	})
	return status, txn.IgnoreNoJournal(err)
}
