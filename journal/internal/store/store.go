package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/fairlock"
	"undofs/journal/types"
)

const (
	databaseName = "journal.db"
	walName      = "journal.log"
)

// ErrNoJournal means that nothing has been recorded yet.
var ErrNoJournal = errors.New("no change has been recorded yet")

// WhileUnlocked runs fn once this process holds no journal's lock. No transaction starts until fn returns.
func WhileUnlocked(fn func()) { fairlock.WhileUnlocked(fn) }

// Store is a journal's directory. It is safe for concurrent use.
type Store struct {
	dir  string
	disk fsops.Disk
	lock fairlock.Lock
	idle idleState
}

// New returns the store in the canonical directory dir, without touching the disk.
// lockTimeout is how long to wait for a lock holder that makes no progress.
func New(dir string, lockTimeout time.Duration, disk fsops.Disk) *Store {
	s := &Store{dir: dir, disk: disk, lock: fairlock.Lock{Dir: dir, Timeout: lockTimeout}}
	s.idle.syncTimer, s.idle.idleTimer = newStoppedTimer(s.syncDeferred), newStoppedTimer(s.releaseIdleState)
	return s
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Store) newCorruptionError(format string, args ...any) error {
	return &types.CorruptionError{Dir: s.dir, Detail: fmt.Sprintf(format, args...)}
}

func (s *Store) wrapUnusable(err error) error {
	if errors.As(err, new(*types.CorruptionError)) {
		return err
	}
	return fmt.Errorf("the journal in %s cannot be used: %w", s.dir, err)
}

// Exists reports whether the journal has been created.
func (s *Store) Exists() bool {
	_, err := os.Stat(s.path(databaseName))
	return err == nil
}

// Begin starts a transaction. With no journal yet it creates one, or returns [ErrNoJournal].
func (s *Store) Begin(ctx context.Context, create bool) (result *Tx, err error) {
	_, err = os.Stat(s.path(databaseName))
	missing := errors.Is(err, fs.ErrNotExist)
	if missing && !create {
		return nil, ErrNoJournal
	} else if missing {
		err = s.makeDir(s.dir)
	}
	if err != nil {
		return nil, s.wrapUnusable(err)
	}
	tx := &Tx{store: s}
	tx.unlock, err = s.lock.Acquire(ctx, tx.calls.Load)
	if fsops.IsReadOnly(err) && !missing {
		// If the lock file cannot be created, no other process can be writing under it.
		tx.lockErr = err
		tx.unlock = func() {}
	} else if err != nil {
		return nil, s.wrapUnusable(err)
	}
	tx.readState = cmp.Or(s.idle.readState.Swap(nil), new(readState))
	defer func() {
		if result == nil { // also after a panic
			tx.Close()
		}
	}()
	if missing {
		tx.reset()
		if err := s.create(); err != nil {
			return nil, s.wrapUnusable(err)
		}
	}
	if err := tx.run(func() error { return nil }); err != nil {
		return nil, s.wrapUnusable(err)
	}
	return tx, nil
}

// Fingerprint returns a value that changes when any process writes to the journal. It takes no lock.
func (s *Store) Fingerprint() string {
	return fmt.Sprint(readModTime(s.path(databaseName)), readModTime(s.path(walName)))
}

func readModTime(path string) int64 {
	const clockTick = 50 * time.Millisecond
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	if time.Since(info.ModTime()).Abs() < clockTick {
		return time.Now().UnixNano() // the next write may get the same timestamp
	}
	return info.ModTime().UnixNano()
}

func (s *Store) syncFile(name string, disk fsops.Disk) error {
	file, err := os.OpenFile(s.path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return disk.Do("sync", file.Name(), func() error { return fsops.SyncData(file) })
}

// makeDir creates dir and its missing parents, durably.
func (s *Store) makeDir(dir string) error {
	parent := fsops.Parent(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		// Its creator may have died before syncing. An error means that undofs did not create it.
		_ = s.disk.SyncDir(parent)
		return nil
	}
	if err := s.makeDir(parent); err != nil {
		return err
	}
	err := s.disk.Do("mkdir", dir, func() error { return os.Mkdir(dir, 0o700) })
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := s.disk.SyncDir(parent); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil // the parent may be writable but not readable
}

// create builds the database under another name, since bbolt's own creation is not crash-safe.
func (s *Store) create() error {
	if _, err := os.Stat(s.path(databaseName)); !errors.Is(err, fs.ErrNotExist) {
		return err // another process was first
	}
	if err := s.removeTempDatabases(); err != nil {
		return err
	}
	temp, err := s.createTempDatabase()
	if err != nil {
		return err
	}
	defer temp.discard()
	return temp.publish()
}
