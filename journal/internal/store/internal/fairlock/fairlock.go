package fairlock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"undofs/internal/progress"
	"undofs/journal/types"
)

const (
	lockName  = "journal.lock"
	queueName = "queue.lock"
	// stalledName is the file that identifies the holder and the heartbeat on which a waiter last timed out.
	stalledName = "stalled"

	heartbeatInterval = 50 * time.Millisecond
	// shortTimeout applies to the queue, which only provides fairness, and to a holder that is known to be stalled.
	shortTimeout = 3 * heartbeatInterval
)

// inUse is read-locked while this process holds or waits for any Lock.
var inUse sync.RWMutex

// WhileUnlocked runs fn once this process holds no Lock. No goroutine acquires one until fn returns.
func WhileUnlocked(fn func()) {
	inUse.Lock()
	defer inUse.Unlock()
	fn()
}

// Lock is the lock of one directory.
type Lock struct {
	Dir string
	// Timeout is how long to wait for a holder without a heartbeat.
	Timeout time.Duration
}

func (l Lock) path(name string) string { return filepath.Join(l.Dir, name) }

// Acquire waits for the lock, unless ctx is done.
// While it is held, a step of ctx's work or an increase of activity causes a heartbeat.
func (l Lock) Acquire(ctx context.Context, activity func() int64) (unlock func(), err error) {
	inUse.RLock()
	release, err := l.waitInQueue(ctx)
	if err != nil {
		inUse.RUnlock()
		return nil, err
	}
	recordHolder(l.path(lockName))
	stop := l.startHeartbeat(func() int64 { return activity() + progress.StepCount(ctx) })
	return func() {
		stop()
		release()
		inUse.RUnlock()
	}, nil
}

func (l Lock) waitInQueue(ctx context.Context) (release func(), err error) {
	var heartbeat int64
	var heartbeatTime time.Time // zero unless this call has waited
	measureIdleTime := func() time.Duration {
		if current := l.readHeartbeat(); heartbeatTime.IsZero() {
			heartbeat, heartbeatTime = current, time.Now()
		} else if current != heartbeat {
			heartbeat, heartbeatTime = current, time.Now()
			progress.CountWait(ctx)
		}
		return time.Since(heartbeatTime)
	}
	leaveQueue, err := lockFile(ctx, l.path(queueName), func() bool { return measureIdleTime() >= min(shortTimeout, l.Timeout) })
	if err == nil {
		defer leaveQueue()
	} else if !errors.Is(err, errTimeout) { // a stopped process in the queue is bypassed
		return nil, err
	}
	release, err = lockFile(ctx, l.path(lockName), func() bool {
		idleTime := measureIdleTime()
		return idleTime >= l.Timeout || idleTime >= shortTimeout && l.isHolderStalled()
	})
	if errors.Is(err, errTimeout) {
		_ = os.WriteFile(l.path(stalledName), []byte(l.describeHolder()), 0o600) // otherwise the next waiter only waits longer
		return nil, &types.BusyError{PID: findHolder(l.path(lockName))}
	}
	if err == nil && !heartbeatTime.IsZero() {
		l.writeHeartbeat() // for the waiters behind this one
	}
	return release, err
}

// isHolderStalled reports whether another waiter has timed out on the current holder and heartbeat.
func (l Lock) isHolderStalled() bool {
	stalled, err := os.ReadFile(l.path(stalledName))
	return err == nil && string(stalled) == l.describeHolder()
}

func (l Lock) describeHolder() string {
	return fmt.Sprintln(findHolder(l.path(lockName)), l.readHeartbeat())
}

func (l Lock) writeHeartbeat() { _ = os.Chtimes(l.path(lockName), time.Time{}, time.Now()) }

func (l Lock) readHeartbeat() (modified int64) {
	if info, err := os.Stat(l.path(lockName)); err == nil {
		modified = info.ModTime().UnixNano()
	}
	return modified
}

// startHeartbeat writes a heartbeat after each interval in which counter has changed. Most transactions end before the first.
func (l Lock) startHeartbeat(counter func() int64) (stop func()) {
	var isStopped atomic.Bool
	last := counter()
	timer := time.AfterFunc(heartbeatInterval, func() {
		for ; !isStopped.Load(); time.Sleep(heartbeatInterval) {
			if current := counter(); current != last {
				last = current
				l.writeHeartbeat()
			}
		}
	})
	return func() {
		timer.Stop()
		isStopped.Store(true)
	}
}

// LockFile acquires a plain lock on path, waiting until ctx is done.
func LockFile(ctx context.Context, path string) (unlock func(), err error) {
	return lockFile(ctx, path, func() bool { return false })
}

var errTimeout = errors.New("timeout")

// lockFile blocks in the kernel, so that it wakes as soon as the holder unlocks or dies. It polls isTimedOut while it waits.
func lockFile(ctx context.Context, path string, isTimedOut func() bool) (unlock func(), err error) {
	// O_NONBLOCK has no effect on the lock. It saves the four system calls with which package os probes the file.
	lock := flock.New(path, flock.SetPermissions(0o600), flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK))
	release := func() { _ = lock.Unlock() }
	if isLocked, err := lock.TryLock(); isLocked || err != nil {
		return release, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := make(chan error)
	go func() {
		select {
		case result <- lock.Lock():
		case <-ctx.Done():
			release()
		}
	}()
	for !isTimedOut() {
		select {
		case err := <-result:
			return release, err
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(heartbeatInterval):
		}
	}
	return nil, errTimeout
}
