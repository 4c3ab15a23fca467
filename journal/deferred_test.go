package journal_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// crash commits steps in a process that is killed after the given number of disk calls, and reports whether the commit reached that call.
func (f *fixture) crash(calls int, ops ...op) (crashed bool) {
	var mu sync.Mutex
	crashingJournal, err := journal.Open(f.journal.Dir(), journal.Options{Disk: fsops.Disk{Intercept: func(_, _ string, call func() error) error {
		mu.Lock()
		defer mu.Unlock()
		calls--
		if calls < 0 {
			return errors.New("the process was killed")
		}
		return call()
	}}})
	treetest.Must(f.t, err)
	defer crashingJournal.Close()
	_, _ = crashingJournal.Commit(ctx, f.request(ops...))
	return calls < 0
}

// listActiveChanges returns the files of the changes in the project that are not undone.
func (f *fixture) listActiveChanges() (files []string) {
	for _, change := range f.getHistory() {
		if change.UndoneBy == 0 && len(change.Undoes) == 0 && fsops.Within(change.Files[0].Path, f.path("project")) {
			files = append(files, f.describeFiles(change.ID))
		}
	}
	return files
}

func TestRecoveryWaitsForAnAbsentDirectory(t *testing.T) {
	start := tree{"project/a": "old a", "project/sub/b": "old b", "project/sub/c": "old c", "project/d": "d"}
	changes := map[string][]op{
		"batch": {
			write("project/a", "new a"), write("project/sub/b", "new b"), remove("project/sub/c"),
			write("project/d", "new d"), move("project/d", "project/sub/d"),
		},
		"one file": {write("project/sub/b", "new b")},
	}
	absences := map[string]struct {
		directory  string
		mountPoint bool
	}{"project moved": {"project", false}, "part moved": {"project/sub", false}, "part not mounted": {"project/sub", true}}
	for changeName, steps := range changes {
		for absenceName, absence := range absences {
			t.Run(changeName+", "+absenceName, func(t *testing.T) {
				t.Parallel()
				whole := newFixture(t, start)
				before := treetest.Read(t, whole.path("project"))
				whole.commit(steps...)
				after := treetest.Read(t, whole.path("project"))
				for calls, crashed := 0, true; crashed; calls++ {
					f := newFixture(t, start)
					f.commit(write("elsewhere", "0"))
					crashed = f.crash(calls, steps...)
					f.withDirectoryUnavailable(absence.directory, absence.mountPoint, func() {
						f.commit(write("elsewhere", "1"))
						treetest.Must(t, f.journal.Prune(ctx, -1, func(types.Removal) bool { return true }))
					})
					expected := before
					if active := f.listActiveChanges(); len(active) > 1 {
						t.Fatalf("after %d calls the history has %q", calls, active)
					} else if len(active) == 1 {
						expected = after
					}
					expectEqual(t, fmt.Sprint(calls, treetest.Read(t, f.path("project"))), fmt.Sprint(calls, expected))
				}
			})
		}
	}
}

func (f *fixture) withDirectoryUnavailable(directory string, leaveMountPoint bool, work func()) {
	movedPath := filepath.Join(filepath.Dir(f.root), "away")
	treetest.Must(f.t, os.Rename(f.path(directory), movedPath))
	if leaveMountPoint {
		treetest.Must(f.t, os.Mkdir(f.path(directory), 0o755))
	}
	work()
	treetest.Must(f.t, os.RemoveAll(f.path(directory)))
	treetest.Must(f.t, os.Rename(movedPath, f.path(directory)))
}

func TestUnavailableDirectoryDefersOnlyItsOwnActions(t *testing.T) {
	start := tree{"project/a": "old a", "project/sub/b": "old b"}
	waited := 0
	for calls, crashed := 0, true; crashed; calls++ {
		f := newFixture(t, start)
		f.commit(write("elsewhere", "0"))
		crashed = f.crash(calls, write("project/a", "new a"), write("project/sub/b", "new b"))
		treetest.Must(t, os.RemoveAll(f.path("project/sub")))
		expected := "old a"
		if strings.Contains(strings.Join(f.listActiveChanges(), ""), "project/a") {
			expected = "new a"
		}
		treetest.Equal(t, tree{"a": expected}, treetest.Read(t, f.path("project")))
		verified, err := f.journal.Verify(ctx)
		treetest.Must(t, err)
		status, err := f.journal.Status(ctx)
		treetest.Must(t, err)
		expectEqual(t, fmt.Sprint(status.Deferred), fmt.Sprint(verified.Deferred))
		for _, waiting := range verified.Deferred {
			expectEqual(t, strings.Join(waiting.Directories, " "), f.path("project/sub"))
			waited++
		}
	}
	if waited == 0 {
		t.Error("Verify reported no deferred recovery at any crash point")
	}
}

func TestDeferredRecoveryRetainsNoDroppedContent(t *testing.T) {
	secret := randomText(7, 200)
	drops := map[string]func(*fixture, func(types.Removal) bool) error{
		"forget": func(f *fixture, confirm func(types.Removal) bool) error {
			return f.journal.Forget(ctx, f.path("project/key"), confirm)
		},
		"prune": func(f *fixture, confirm func(types.Removal) bool) error { return f.journal.Prune(ctx, 0, confirm) },
	}
	for name, drop := range drops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			abandonedCount := 0
			for calls, crashed := 0, true; crashed; calls += 2 {
				f := newFixture(t, tree{"project/key": secret, "project/a": "old"})
				f.commit(write("elsewhere", "0"))
				crashed = f.crash(calls, write("project/key", "gone"), write("project/a", "new"))
				treetest.Must(t, os.RemoveAll(f.path("project")))
				treetest.Must(t, drop(f, func(removal types.Removal) bool {
					abandonedCount += len(removal.Deferred)
					return true
				}))
				f.expectErased(secret[50:82])
			}
			if abandonedCount == 0 {
				t.Error("Removal.Deferred was empty at every crash point")
			}
		})
	}
}
