package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"undofs/fsops"
)

const (
	// syncDelay is how long a frame from [Tx.CommitAsync] stays unsynced, so that the next commit's sync can cover it.
	syncDelay = 10 * time.Millisecond
	// idleTimeout is how long a process keeps its read state without a transaction.
	idleTimeout = time.Second
	// idleCheckpointSize is the most WAL that is left for every short-lived process to replay.
	// Below it, a process that only adds records, such as a hook, finishes with one sync.
	idleCheckpointSize = 128 << 10
)

// idleState is what a process keeps between transactions, and the background work that is pending.
type idleState struct {
	readState                  atomic.Pointer[readState]
	needsSync, needsCheckpoint atomic.Bool
	syncTimer, idleTimer       *time.Timer
	// flushMu is held during background work, so that [Store.Close] can wait for it.
	flushMu sync.Mutex
}

// replaceReadState keeps state for the next transaction, and closes the one that it replaces.
func (i *idleState) replaceReadState(state *readState) {
	if old := i.readState.Swap(state); old != nil {
		old.reset()
	}
}

// scheduleFlush starts the timers for the background work that tx leaves.
func (i *idleState) scheduleFlush(tx *Tx) {
	if tx.needsCheckpoint {
		i.needsCheckpoint.Store(true)
	}
	if tx.needsSync {
		i.needsSync.Store(true)
		i.syncTimer.Reset(syncDelay)
	}
	i.idleTimer.Reset(idleTimeout)
}

func newStoppedTimer(fn func()) *time.Timer {
	timer := time.AfterFunc(time.Hour, fn)
	timer.Stop()
	return timer
}

// Close performs the pending background work now. Every commit is durable without it.
func (s *Store) Close() {
	s.releaseIdleState()
	s.syncDeferred()
}

// releaseIdleState runs a pending checkpoint, and closes the files.
// An open database would keep its blocks allocated after a compaction has replaced it.
func (s *Store) releaseIdleState() {
	s.idle.flushMu.Lock()
	defer s.idle.flushMu.Unlock()
	defer s.idle.replaceReadState(nil)
	if !s.idle.needsCheckpoint.Swap(false) {
		return
	}
	// A busy lock and other errors are ignored, since the WAL stays valid until a later checkpoint.
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	if tx, err := s.Begin(noWait, false); err == nil {
		defer tx.Close()
		if tx.CheckpointWAL() == nil {
			s.idle.needsSync.Store(false)
		}
	}
}

// syncDeferred ignores errors, since recovery tolerates the loss of a frame from [Tx.CommitAsync].
func (s *Store) syncDeferred() {
	s.idle.flushMu.Lock()
	defer s.idle.flushMu.Unlock()
	if s.idle.needsSync.Swap(false) {
		_ = s.syncFile(walName, fsops.Disk{})
	}
}
