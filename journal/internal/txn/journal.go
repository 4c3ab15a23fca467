package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"undofs/fsops"
	"undofs/internal/config"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// Journal is one state directory with its settings, shared by the journal's packages. It is safe for concurrent use.
//
// All access goes through these methods, each of which first recovers the commits that dead processes left:
//
//	View, Update   one transaction, with the lock held throughout
//	Lease          a long job, which holds the lock for a few milliseconds at a time
//	Retry          a Lease for a job that restarts on [store.ErrStale], a bounded number of times
type Journal struct {
	Dir    string
	Limits types.Limits // the effective limits
	// Overrides has the limits that were given to this process alone. The other fields are zero.
	Overrides types.Limits
	// Exclude matches the paths whose contents are never saved.
	Exclude config.Globs
	// Protect lists the absolute paths that are saved around every opaque command.
	Protect []string
	Disk    fsops.Disk
	Now     func() time.Time
	Store   *store.Store
	// Renamed moves the records outside the history that are keyed by path.
	Renamed projects.RenameHandler
	// Upgrade converts the records of older formats that need the higher layers. It runs whenever the journal is opened.
	Upgrade func(*store.Tx) error
}

// Begin starts a transaction in which the files and the history agree. If no journal
// exists, it creates one when create is set, and otherwise returns [store.ErrNoJournal].
func (j *Journal) Begin(ctx context.Context, create bool) (*store.Tx, error) {
	tx, err := j.Store.Begin(ctx, create)
	if err != nil {
		return nil, err
	}
	recovered := false
	defer func() {
		if !recovered {
			tx.Close()
		}
	}()
	if err := j.recoverPending(ctx, tx); err != nil {
		return nil, fmt.Errorf("recovery of an interrupted change failed: %w", err)
	}
	if err := j.Upgrade(tx); err != nil {
		return nil, err
	}
	recovered = true
	j.recordOverrides(tx)
	return tx, nil
}

func (j *Journal) withLock(ctx context.Context, create bool, fn func(*store.Tx) error) error {
	tx, err := j.Begin(ctx, create)
	if err != nil {
		return err
	}
	defer tx.Close()
	return fn(tx)
}

// View runs fn in a transaction, and discards its uncommitted writes. With no journal it returns [store.ErrNoJournal].
func (j *Journal) View(ctx context.Context, fn func(*store.Tx) error) error {
	return j.withLock(ctx, false, fn)
}

// Update runs fn in a transaction, and commits if fn returns nil. It creates the journal if none exists.
func (j *Journal) Update(ctx context.Context, fn func(*store.Tx) error) error {
	return j.withLock(ctx, true, commitAfter(fn))
}

// UpdateExisting is Update, except that with no journal it returns [store.ErrNoJournal].
func (j *Journal) UpdateExisting(ctx context.Context, fn func(*store.Tx) error) error {
	return j.withLock(ctx, false, commitAfter(fn))
}

func commitAfter(fn func(*store.Tx) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if err := fn(tx); err != nil || !tx.IsDirty() {
			return err
		}
		return tx.Commit()
	}
}

// Create creates the journal if none exists. Otherwise it costs one stat, and takes no lock.
func (j *Journal) Create(ctx context.Context) error {
	if j.Store.Exists() {
		return nil
	}
	return j.Update(ctx, func(*store.Tx) error { return nil })
}

// Viewer returns [Journal.View] bound to ctx, for a reader that outlives its caller, such as a content stream.
func (j *Journal) Viewer(ctx context.Context) store.Viewer {
	return func(fn func(*store.Tx) error) error { return j.View(ctx, fn) }
}

// Lease runs job with a [store.Lease] on an existing journal.
func (j *Journal) Lease(ctx context.Context, job func(*store.Lease) error) error {
	return store.WithLease(ctx, j, job)
}

// Retry runs job under a lease, and runs it again if it returns [store.ErrStale]. The last attempt holds the lock
// throughout, so no other process can invalidate it. job must therefore access the journal only through view.
func (j *Journal) Retry(ctx context.Context, job func(view store.Viewer) error) error {
	const optimisticAttempts = 3
	for range optimisticAttempts {
		err := j.Lease(ctx, func(lease *store.Lease) error { return job(lease.View) })
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
	return j.View(ctx, func(tx *store.Tx) error { return job(tx.View) })
}

// Recover completes or rolls back the commits that dead processes left unfinished.
func (j *Journal) Recover(ctx context.Context) error {
	return IgnoreNoJournal(j.View(ctx, func(*store.Tx) error { return nil }))
}

// IgnoreNoJournal returns nil for [store.ErrNoJournal], and any other err unchanged.
func IgnoreNoJournal(err error) error {
	if errors.Is(err, store.ErrNoJournal) {
		return nil
	}
	return err
}
