package txn

import (
	"context"

	"undofs/internal/progress"
	"undofs/journal/internal/store"
)

// record makes the entries, their contents and the pending record durable
// in one commit of the store. No file is modified before it succeeds.
func (t *transaction) record(entries []*store.Entry) error {
	contents := saver{t.workspace}
	if err := contents.saveAndCount(entries, t.pending.Batches); err != nil {
		return err
	}
	t.workspace.Bodies.DropStreamed()
	if err := progress.Step(t.workspace.Context); err != nil {
		return err
	}
	// After this point the commit ignores cancellation, since a rollback would cost more than completion.
	t.workspace.Context = context.WithoutCancel(t.workspace.Context)
	if err := t.tx.Append(entries...); err != nil {
		return err
	}
	for _, entry := range entries {
		t.pending.Entries = append(t.pending.Entries, entry.ID)
	}
	if !t.isRecordOnly() {
		if err := t.tx.SetPending(&t.pending); err != nil {
			return err
		}
	}
	return t.tx.Commit()
}

// recordProgress durably stores the commit's [store.Progress].
func (t *transaction) recordProgress(stage store.Progress) error {
	if err := t.tx.SetProgress(&t.pending, stage); err != nil {
		return err
	}
	return t.tx.Commit()
}

// recordCompletion deletes the pending record without a sync. If a power cut loses that, recovery has the same result.
func (t *transaction) recordCompletion() error {
	if err := t.tx.DeletePending(&t.pending); err != nil {
		return err
	}
	return t.tx.CommitAsync()
}
