package txn

import (
	"time"

	"undofs/journal/internal/store"
)

// recordOverrides stores the retention limits that were given to this process, so that a process without
// such limits does not prune what this one keeps. The largest values win, and are renewed at most once a day.
func (j *Journal) recordOverrides(tx *store.Tx) {
	if j.Overrides.KeepFor == 0 && j.Overrides.KeepBytes == 0 || tx.ReadOnly() {
		return
	}
	now, stored := j.Now(), tx.Retention().Override
	updated := stored
	if !stored.IsActive(now) {
		updated = store.RetentionOverride{}
	}
	updated.KeepFor = max(updated.KeepFor, j.Overrides.KeepFor)
	updated.KeepBytes = max(updated.KeepBytes, j.Overrides.KeepBytes)
	// What this process records today expires after its KeepFor, and the override is needed until then.
	if expiry := now.Add(j.Limits.KeepFor).Add(24 * time.Hour).Unix(); expiry-updated.Expiry >= 24*60*60 {
		updated.Expiry = expiry
	}
	if updated != stored {
		tx.UpdateRetention(func(retention *store.Retention) { retention.Override = updated })
		_ = tx.CommitAsync() // after a failure, the next transaction tries again
	}
}
