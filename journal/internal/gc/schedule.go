package gc

import (
	"cmp"
	"context"
	"time"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// ClaimRetention reports whether the caller should now run [Retain]. It reads only the journal's
// summary, and returns true to one caller only.
func ClaimRetention(ctx context.Context, j *txn.Journal) (isDue bool, err error) {
	err = j.UpdateExisting(ctx, func(tx *store.Tx) error {
		isDue, err = isRetentionDue(j, tx)
		if isDue {
			tx.UpdateRetention(func(retention *store.Retention) {
				retention.LastAttempt, retention.LastSize = j.Now().UnixNano(), tx.Size()
			})
		}
		return err
	})
	return isDue && err == nil, txn.IgnoreNoJournal(err)
}

func isRetentionDue(j *txn.Journal, tx *store.Tx) (bool, error) {
	retention, size := tx.Retention(), tx.Size()
	limits := resolveLimits(j, retention)
	sinceAttempt := j.Now().Sub(time.Unix(0, retention.LastAttempt)).Abs()
	switch {
	case size > limits.KeepBytes && size > retention.LastSize+limits.KeepBytes/5:
		return true, nil // fast growth does not wait for the hour
	case sinceAttempt < time.Hour:
		return false, nil
	case size > limits.KeepBytes || retention.NeedsCompaction:
		return true, nil
	case sinceAttempt < gracePeriod:
		return false, nil // for age alone, one compaction a day is enough
	}
	oldest, err := readOldestKept(tx)
	return oldest != nil && j.Now().Sub(time.Unix(0, oldest.Time))-gracePeriod > limits.KeepFor, err
}

// readOldestKept returns the first entry that has not been pruned, or nil.
func readOldestKept(tx *store.Tx) (*store.Entry, error) {
	id, err := tx.Next(tx.Retention().PrunedThrough, store.Any)
	if id == 0 || err != nil {
		return nil, err
	}
	return tx.Entry(id)
}

// recordOutcome stores the journal's size after the limits were applied.
// A confirmed prune also replaces the recorded overrides with its own, which is how a user lowers them.
func recordOutcome(ctx context.Context, j *txn.Journal, isAutomatic bool) error {
	return j.UpdateExisting(ctx, func(tx *store.Tx) error {
		tx.UpdateRetention(func(retention *store.Retention) {
			if !isAutomatic {
				retention.Override.KeepFor = cmp.Or(j.Overrides.KeepFor, retention.Override.KeepFor)
				retention.Override.KeepBytes = cmp.Or(j.Overrides.KeepBytes, retention.Override.KeepBytes)
			}
			retention.LastSize, retention.ExceededLimit = tx.Size(), 0
			if limit := resolveLimits(j, *retention).KeepBytes; tx.Size() > limit {
				retention.ExceededLimit = limit
			}
		})
		return nil
	})
}

// ClaimSizeWarning returns a warning if the last prune left the journal over its size limit.
// It returns one to one caller a day, and nil otherwise.
func ClaimSizeWarning(ctx context.Context, j *txn.Journal) (warning *types.SizeWarning, err error) {
	err = j.UpdateExisting(ctx, func(tx *store.Tx) error {
		retention := tx.Retention()
		if retention.ExceededLimit != 0 && j.Now().Sub(time.Unix(0, retention.LastWarning)).Abs() >= gracePeriod {
			warning = newSizeWarning(retention)
			tx.UpdateRetention(func(retention *store.Retention) { retention.LastWarning = j.Now().UnixNano() })
		}
		return nil
	})
	return warning, txn.IgnoreNoJournal(err)
}

func newSizeWarning(retention store.Retention) *types.SizeWarning {
	if retention.ExceededLimit == 0 {
		return nil
	}
	return &types.SizeWarning{Bytes: retention.LastSize, Limit: retention.ExceededLimit}
}

// resolveLimits returns this process's limits. One that it has no override for is raised to the recorded override.
func resolveLimits(j *txn.Journal, retention store.Retention) types.Limits {
	limits := j.Limits
	if recorded := retention.Override; recorded.IsActive(j.Now()) {
		limits.KeepFor = max(limits.KeepFor, recorded.KeepFor)
		limits.KeepBytes = max(limits.KeepBytes, recorded.KeepBytes)
	}
	return j.Overrides.Or(limits)
}
