package txn

import (
	"slices"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/worktree"
	"undofs/journal/types"
)

// removeFromHistory removes the entries of a rolled-back commit. If later entries
// are chained to them, as after a deferred recovery, it appends their inverse instead.
func (j *Journal) removeFromHistory(tx *store.Tx, pending *store.Pending) error {
	if isRemoved, err := tx.RemoveEntries(pending.Entries); isRemoved || err != nil {
		return err
	}
	change := plan.Change{Notices: []string{"An interrupted change was rolled back after its directory became available."}}
	for _, id := range slices.Backward(pending.Entries) {
		steps, err := invertEntry(tx, id)
		if err != nil {
			return err
		}
		change.Steps = append(change.Steps, steps...)
	}
	if len(change.Steps) == 0 {
		return nil
	}
	_, err := j.appendRecovery(tx, pending, change)
	return err
}

// invertEntry returns the inverses of the steps of entry id that nothing has reverted yet.
func invertEntry(tx *store.Tx, id uint64) (steps []store.Step, err error) {
	entry, err := tx.Entry(id)
	if entry == nil {
		return nil, err
	}
	reverters, err := tx.Reverters(id)
	for index, step := range slices.Backward(entry.Steps) {
		if len(reverters[index]) > 0 {
			continue
		}
		inverse := step.Inverse()
		inverse.Reverts = []store.Ref{{ID: id, Step: index}}
		steps = append(steps, inverse)
	}
	return steps, err
}

// appendRecovery records a change that recovery has made of a commit's actions.
func (j *Journal) appendRecovery(tx *store.Tx, pending *store.Pending, change plan.Change) (*store.Entry, error) {
	for i := range change.Steps {
		// These are for pending actions only.
		change.Steps[i].Inode = 0
		change.Steps[i].NoRename = false
	}
	entry := j.newEntry(types.Origin{Session: pending.Session, Client: "undofs", Tool: "recovery"}, change)
	worktree.Label(entry)
	return entry, tx.Append(entry)
}
