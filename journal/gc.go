package journal

import (
	"context"
	"time"

	"undofs/journal/internal/gc"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Prune drops the contents of the changes older than age. A negative age applies the retention limits.
// It first calls confirm, with the lock released, and changes nothing if that returns false.
func (j *Journal) Prune(ctx context.Context, age time.Duration, confirm func(types.Removal) bool) error {
	return gc.Prune(ctx, j.core, age, confirm)
}

// Forget erases every saved version of the files at or under the canonical path. confirm is as for [Journal.Prune].
func (j *Journal) Forget(ctx context.Context, path string, confirm func(types.Removal) bool) error {
	return gc.Forget(ctx, j.core, path, confirm)
}

// ClaimRetention reports whether the caller should now run [Journal.Retain]. It is cheap enough to call after every change.
func (j *Journal) ClaimRetention(ctx context.Context) (isDue bool, err error) {
	return gc.ClaimRetention(ctx, j.core)
}

// Retain applies the retention limits without confirmation.
func (j *Journal) Retain(ctx context.Context) error { return gc.Retain(ctx, j.core) }

// ClaimSizeWarning returns a warning, at most once a day, while retention cannot meet the size limit. Otherwise it returns nil.
func (j *Journal) ClaimSizeWarning(ctx context.Context) (*types.SizeWarning, error) {
	return gc.ClaimSizeWarning(ctx, j.core)
}

// Verify checks the database, the hash chain and every referenced content. Corruption is in the result, not the error.
func (j *Journal) Verify(ctx context.Context) (*types.Verification, error) {
	return gc.Verify(ctx, j.core)
}

// AcceptLostLog stops [Journal.Verify] from reporting that journal.log was removed or emptied.
func (j *Journal) AcceptLostLog(ctx context.Context) error {
	return txn.IgnoreNoJournal(j.core.UpdateExisting(ctx, (*store.Tx).AcceptLostWAL))
}

// Status returns the journal's location, size and extent.
func (j *Journal) Status(ctx context.Context) (types.Status, error) {
	return gc.ReadStatus(ctx, j.core)
}
