package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"undofs/internal/progress"
)

// Viewer runs fn in a transaction. Code that reads the journal takes a Viewer, so that its caller decides how long
// the lock is held: [Tx.View] reuses an open transaction, and [Lease.View] releases the lock between calls.
type Viewer func(fn func(*Tx) error) error

// View is the [Viewer] of an open transaction.
func (tx *Tx) View(fn func(*Tx) error) error { return fn(tx) }

// run is [Tx.run] in a transaction from view.
func (view Viewer) run(fn func(*Tx) error) error {
	return view(func(tx *Tx) error {
		return tx.run(func() error { return fn(tx) })
	})
}

// Get returns the result of calling get in a transaction from view.
func Get[T any](view Viewer, get func(*Tx) (T, error)) (value T, err error) {
	err = view(func(tx *Tx) error {
		value, err = get(tx)
		return err
	})
	return value, err
}

// ErrStale means that another process invalidated what was read in an earlier transaction, so the work must restart.
var ErrStale = errors.New("the journal was modified concurrently")

// leaseDuration is how long a [Lease] holds the lock before other processes can acquire it.
const leaseDuration = 5 * time.Millisecond

// Locker starts transactions. It is a [Store], or a journal that runs recovery first.
type Locker interface {
	Begin(ctx context.Context, create bool) (*Tx, error)
}

// Lease groups the many small reads of a long job into few transactions. It acquires the lock on first use,
// and releases it after leaseDuration even if the job is doing other work by then.
type Lease struct {
	Context context.Context
	locker  Locker

	mu     sync.Mutex
	tx     *Tx // nil while the lock is not held
	expiry *time.Timer
}

// WithLease runs job with a new lease.
func WithLease(ctx context.Context, locker Locker, job func(*Lease) error) error {
	l := &Lease{Context: ctx, locker: locker}
	defer l.release()
	return job(l)
}

// View is a [Viewer]. fn must not use the lease, and must commit what it writes.
func (l *Lease) View(fn func(*Tx) error) error {
	if err := progress.Step(l.Context); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tx == nil {
		tx, err := l.locker.Begin(l.Context, false)
		if err != nil {
			return err
		}
		l.tx, l.expiry = tx, time.AfterFunc(leaseDuration, l.release)
	}
	err := fn(l.tx)
	if err != nil {
		l.tx.Discard()
	}
	return err
}

func (l *Lease) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tx != nil {
		l.expiry.Stop()
		l.tx.Close()
		l.tx = nil
	}
}
