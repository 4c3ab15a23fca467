package spool

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"undofs/fsops"
)

// deferredEvent marks a hook's worker which has replied to its client, and is still recording its event.
// The names of these files sort by creation time, and a worker waits only for earlier ones, so events are recorded in order.
type deferredEvent struct {
	PID          int
	Session, Dir string
	Time         time.Time
}

const (
	// lockSuffix names the empty file that is locked on behalf of another, since Windows cannot read a locked file.
	lockSuffix   = ".lock"
	pollInterval = time.Millisecond
)

// Defer marks this process as recording an event of session in the directory dir. Later hooks and commands there wait
// until it exits or calls finish, which leaves warning, unless that is empty, for [Spool.TakeWarnings].
func (s Spool) Defer(session, dir string) (finish func(warning string), err error) {
	event := deferredEvent{PID: os.Getpid(), Session: session, Dir: dir, Time: time.Now()}
	name := fmt.Sprintf("%020d-%d", event.Time.UnixNano(), event.PID)
	path := s.getPath("deferred", name)
	if err := os.MkdirAll(s.getPath("deferred"), 0o700); err != nil { // the first prompt precedes the journal's creation
		return nil, err
	}
	lock := flock.New(path + lockSuffix)
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func(warning string) {
		if warning != "" {
			_ = s.write(s.getSessionPath(session, warningPrefix+name), []byte(warning)) // no process is left to report a failure to
		}
		removeDeferred(path, lock)
	}, s.writeJSON(path, event)
}

func removeDeferred(path string, lock *flock.Flock) {
	_ = os.Remove(path)
	_ = lock.Close()
	_ = os.Remove(lock.Path())
}

// WaitForDeferred waits for the events that were deferred earlier, by session or in a directory that overlaps one of dirs.
// It stops waiting for an event when its worker finishes or dies, or when the event is older than timeout.
func (s Spool) WaitForDeferred(ctx context.Context, session string, dirs []string, timeout time.Duration) error {
	for _, path := range listPaths(s.getPath("deferred"), "") {
		var event deferredEvent
		if !readJSON(path, &event) { // a lock file, or the event has finished
			continue
		}
		if event.PID == os.Getpid() {
			break
		}
		if event.Session != session && !slices.ContainsFunc(dirs, func(dir string) bool { return fsops.Overlap(dir, event.Dir) }) {
			continue
		}
		waiting, cancel := context.WithTimeout(ctx, timeout-time.Since(event.Time).Abs())
		lock := flock.New(path+lockSuffix, flock.SetFlag(os.O_RDONLY))
		if isLocked, _ := lock.TryRLockContext(waiting, pollInterval); isLocked {
			removeDeferred(path, lock)
		}
		cancel()
	}
	return ctx.Err()
}
