package gc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Verify checks the database, the hash chain, and every content that a change
// or a snapshot refers to. Corruption is reported in the result, not as an error.
func Verify(ctx context.Context, j *txn.Journal) (*types.Verification, error) {
	// Corruption can make recovery fail, and must still be listed.
	recoveryErr := j.Recover(ctx)
	v := &verifier{Verification: types.Verification{Problems: []string{}}, checked: map[fsops.Hash]error{}}
	err := store.WithLease(ctx, j.Store, v.run)
	slices.Sort(v.Problems)
	v.Problems = slices.Compact(v.Problems) // several checks can find one problem
	switch {
	case errors.Is(err, store.ErrStale):
		return Verify(ctx, j)
	case err != nil || len(v.Problems) > 0:
		return &v.Verification, txn.IgnoreNoJournal(err)
	}
	return &v.Verification, recoveryErr
}

type verifier struct {
	types.Verification
	view    store.Viewer
	checked map[fsops.Hash]error // the result of reading each content
}

// run returns [store.ErrStale] if it finds problems while contents are being dropped, which may be their cause.
func (v *verifier) run(lease *store.Lease) error {
	v.view = lease.View
	before, beforeErr := readRetention(v.view)
	changeCount, problems := store.Check(v.view)
	w := newWalker()
	w.filterError = v.report
	walkErr := w.walk(v.view, v.checkContent)
	deferred, deferredErr := store.Get(v.view, txn.ListDeferred)
	after, afterErr := readRetention(v.view)
	v.Changes, v.Deferred = changeCount, deferred
	for _, problem := range append(problems, beforeErr, walkErr, deferredErr, afterErr) {
		if err := v.report(problem); err != nil {
			return err
		}
	}
	if cmp.Or(beforeErr, afterErr) == nil && after.DropCount != before.DropCount && len(v.Problems) > 0 {
		return store.ErrStale
	}
	return nil
}

// report adds err to the problems if it is corruption, and returns it otherwise.
func (v *verifier) report(err error) error {
	corruption, isCorruption := errors.AsType[*types.CorruptionError](err)
	if !isCorruption {
		return err
	}
	v.Problems = append(v.Problems, corruption.Detail)
	return nil
}

func (v *verifier) checkContent(saved version) error {
	if !saved.isSaved {
		return nil
	}
	err, isChecked := v.checked[saved.content.Hash]
	if !isChecked {
		_, err = io.Copy(io.Discard, store.NewReader(v.view, saved.content))
		v.checked[saved.content.Hash] = err
		v.Contents++
		v.Bytes += saved.content.Size
	}
	corruption, isCorruption := errors.AsType[*types.CorruptionError](err)
	if !isCorruption {
		return err
	}
	source := "a snapshot"
	if saved.step.ID != 0 {
		source = fmt.Sprint("change ", saved.step.ID)
	}
	return v.report(&types.CorruptionError{Detail: fmt.Sprintf("%s; it is needed by %q", corruption.Detail, saved.path+" in "+source)})
}
