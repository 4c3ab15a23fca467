package journal_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// interruption is a context that calls run at the nth call of Err, which a job makes at each step.
type interruption struct {
	context.Context
	countdown atomic.Int64
	run       func()
}

func (i *interruption) Err() error {
	if i.countdown.Add(-1) == 0 {
		i.run()
	}
	return nil
}

// openSecondProcess returns the fixture with a handle of its own on the journal.
func (f *fixture) openSecondProcess(t *testing.T) *fixture {
	return f.openSecondProcessOn(t, fsops.Disk{})
}

func (f *fixture) openSecondProcessOn(t *testing.T, disk fsops.Disk) *fixture {
	other := *f
	other.session = "other"
	var err error
	other.journal, err = journal.Open(f.journal.Dir(), journal.Options{Disk: disk, LockWait: 5 * time.Second})
	treetest.Must(t, err)
	t.Cleanup(other.journal.Close)
	return &other
}

func readNetDiff(ctx context.Context, f *fixture) (string, error) {
	diff, err := f.journal.NetDiff(ctx, types.Query{Boundary: f.boundary, Session: f.session})
	if err != nil {
		return "", err
	}
	var files []string
	for _, file := range diff.Files {
		files = append(files, fmt.Sprint(fsops.Relative(file.Path, f.root), file.Changes, file.Added, file.Removed))
	}
	return strings.Join(files, ", "), nil
}

func readSession(ctx context.Context, f *fixture) (string, error) {
	sessions, err := f.journal.Sessions(ctx, types.Scope{Boundary: f.boundary, Session: f.session}, 0)
	if len(sessions) != 1 {
		return fmt.Sprint(len(sessions), " sessions"), err
	}
	return fmt.Sprint(sessions[0].ChangesetStats), err
}

func readBlame(ctx context.Context, f *fixture) (authors string, err error) {
	lines, err := f.journal.Blame(ctx, f.boundary, f.path("a"))
	for _, line := range lines {
		if line.Change != 0 {
			authors += fmt.Sprint(line.Change, " ")
		}
	}
	return authors, err
}

// The reader is paused until the other process finishes, which is possible only if the reader
// has released the lock. The result must match the state before or after the other's change.
func TestReaderReleasesTheLockAtEveryStep(t *testing.T) {
	undo := func(other *fixture) { other.undo(journal.Undo{Session: "one", All: true}) }
	rearrange := func(other *fixture) { other.commit(write("e/new", "1\n"), remove("e/x"), move("e", "f")) }
	forget := func(other *fixture) { treetest.Must(other.t, other.journal.Forget(ctx, other.path("a"), confirmAll)) }
	for name, test := range map[string]struct {
		read             func(context.Context, *fixture) (string, error)
		concurrentAction func(other *fixture)
	}{
		"a diff and an undo":           {readNetDiff, undo},
		"a diff and a moved directory": {readNetDiff, rearrange},
		"a diff and forget":            {readNetDiff, forget},
		"sessions and an undo":         {readSession, undo},
		"blame and forget":             {readBlame, forget},
	} {
		t.Run(name, func(t *testing.T) {
			for step := int64(1); ; step++ {
				f := newFixture(t, tree{"a": "0\n", "d/x": "x\n"})
				f.commit(write("a", "1\n2\n"))
				f.commit(write("a", "1\n3\n"), move("d", "e"))
				before, err := test.read(ctx, f)
				treetest.Must(t, err)

				other := f.openSecondProcess(t)
				interrupted := &interruption{Context: ctx, run: func() { test.concurrentAction(other) }}
				interrupted.countdown.Store(step)
				during, err := test.read(interrupted, f)
				treetest.Must(t, err)
				if interrupted.countdown.Load() > 0 {
					expectLess(t, 10, step)
					return
				}

				after, err := test.read(ctx, f)
				treetest.Must(t, err)
				if during != before && during != after {
					t.Fatalf("interrupted at step %d, it read %q, but before %q and after %q", step, during, before, after)
				}
			}
		})
	}
}

func TestReaderDoesNotSeeARolledBackChange(t *testing.T) {
	for step := int64(1); ; step++ {
		f := newFixture(t, tree{"d/x": "x\n", "d/y": "y\n"})
		f.commit(move("d", "e"))
		before, err := readNetDiff(ctx, f)
		treetest.Must(t, err)

		partiallyApplied, failed := make(chan struct{}), make(chan error, 1)
		var once sync.Once
		other := f.openSecondProcessOn(t, fsops.Disk{Intercept: func(op, path string, call func() error) error {
			if op == "sync" && path == f.path("e") {
				once.Do(func() {
					close(partiallyApplied)
					time.Sleep(10 * time.Millisecond) // for the reader to look
					call = func() error { return syscall.EIO }
				})
			}
			return call()
		}})
		interrupted := &interruption{Context: ctx, run: func() {
			go func() { failed <- other.tryCommit(write("e/new", "1\n"), remove("e/x")) }()
			<-partiallyApplied
		}}
		interrupted.countdown.Store(step)
		during, err := readNetDiff(interrupted, f)
		treetest.Must(t, err)
		if interrupted.countdown.Load() > 0 {
			return
		}
		if err := <-failed; !errors.Is(err, syscall.EIO) {
			t.Errorf("actual error %v, expected EIO", err)
		}
		expectEqual(t, during, before)
	}
}

func TestSlowDiffReaderBlocksNoWriter(t *testing.T) {
	f := newFixture(t, tree{"a": "0\n"})
	change := f.getChange(f.commit(write("a", "1\n"), write("b", "1\n")))
	other := f.openSecondProcess(t)
	for patch, err := range f.journal.DiffOf(change).Patches(ctx) {
		treetest.Must(t, err)
		treetest.Must(t, other.tryCommit(write("c", patch.Path)))
	}
}
