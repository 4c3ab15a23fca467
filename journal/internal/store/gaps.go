package store

import (
	"cmp"

	"undofs/fsops"
)

// A gap is an assigned ID without an entry, which a rollback leaves. Corruption of a key or of
// bbolt's pages can also hide an entry, and skipping that one would undo the wrong change.

// checkGap returns a corruption error unless the entries before and after id are linked by their hashes.
func (tx *Tx) checkGap(id uint64) error {
	if id == 0 || id > tx.head.LastID {
		return nil
	}
	before, beforeErr := tx.loadEntry(tx.findIDBefore(entriesBucket, nil, id))
	after, afterErr := tx.loadEntry(tx.findIDAfter(entriesBucket, nil, id))
	from, to := fsops.Hash{}, tx.head.Chain
	if before != nil {
		from = cmp.Or(before.Original, tx.hashEntry(before.ID))
	}
	if after != nil {
		to = after.Previous
	}
	if err := cmp.Or(beforeErr, afterErr); err != nil || from == to {
		return err
	}
	return tx.store.newCorruptionError("the entry of change %d cannot be found", id)
}

// isValidGap reports whether id can be skipped. Otherwise it has an entry, or reading it reports corruption.
func (tx *Tx) isValidGap(id uint64) bool {
	return !tx.has(entriesBucket, numberKey(id)) && tx.checkGap(id) == nil
}

// nextID returns the lowest ID above after that is not a valid gap, or 0.
func (tx *Tx) nextID(after uint64) uint64 {
	switch {
	case after >= tx.head.LastID:
		return 0
	case tx.isValidGap(after + 1):
		return tx.findIDAfter(entriesBucket, nil, after)
	}
	return after + 1
}

// previousID returns the highest ID below before that is not a valid gap, or 0.
func (tx *Tx) previousID(before uint64) uint64 {
	id := min(max(before, 1)-1, tx.head.LastID)
	if id == 0 || !tx.isValidGap(id) {
		return id
	}
	return tx.findIDBefore(entriesBucket, nil, id)
}

// HasRollbackAfter reports whether a commit was rolled back after id was assigned, which shows as a gap.
func (tx *Tx) HasRollbackAfter(id uint64) (bool, error) {
	for ; id < tx.LastID(); id++ {
		if next, err := tx.Next(id, Any); next != id+1 || err != nil {
			return true, err
		}
	}
	return false, nil
}
