package faulttest

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// fixture is a tree and a journal, made for one case.
type fixture struct {
	*sweep
	label            string
	root, work       string
	boundary         *fsops.Boundary
	journal          *journal.Journal // on a disk with no faults
	start            treetest.Tree
	acknowledged     []uint64         // of a group
	replacing        map[string]bool  // paths between the last check and a plain rename or an overwrite
	hasReturnedEXDEV bool             // a rename has been refused as crossing devices
	observe          func(call) error // if set, it makes each call
	expectsFailure   bool
}

func (f *fixture) Helper() { f.t.Helper() }

func (f *fixture) Fatalf(format string, args ...any) {
	f.t.Helper()
	message := f.label + ": " + fmt.Sprintf(format, args...)
	if f.expectsFailure {
		panic(failure(message))
	}
	f.t.Fatal(message)
}

type failure string

// catchFailure runs checks that are expected to fail, and returns the first failure.
func (f *fixture) catchFailure(checks func()) (found failure) {
	label := f.label
	f.expectsFailure = true
	defer func() {
		f.label = label
		f.expectsFailure = false
		value := recover()
		found, _ = value.(failure)
		if found == "" && value != nil {
			panic(value)
		}
	}()
	checks()
	return ""
}

func (s *sweep) withFixture(label string, test func(*fixture)) {
	f := &fixture{sweep: s, label: label, replacing: map[string]bool{}}
	root, err := os.MkdirTemp("/dev/shm", "undofs-faults") // syncs cost nothing there
	if err != nil {
		root = s.t.TempDir()
	}
	defer os.RemoveAll(root)
	f.root = fsops.Canonical(root)
	f.work = filepath.Join(f.root, "allowed", "work")
	treetest.Write(f, f.work, initial)
	for name, mode := range initialModes {
		treetest.Must(f, os.Chmod(f.path(name), mode))
	}
	f.journal = f.openJournal(fsops.Disk{})
	defer f.journal.Close()
	f.boundary, err = f.journal.Boundary(fsops.Rules{Allowed: []string{filepath.Dir(f.work)}})
	treetest.Must(f, err)
	if !s.noJournal {
		treetest.Must(f, commit(write("earlier", "an earlier change\n"))(f, f.journal))
	}
	if s.captured {
		f.start = treetest.ReadWithModes(f, f.work)
	}
	if s.setup != nil {
		treetest.Must(f, s.setup(f, f.journal))
	}
	f.journal.Close() // so that it does nothing in the background
	f.acknowledged = nil
	test(f)
}

// runCase runs one case.
func (s *sweep) runCase(label string, test func(*fixture)) {
	countCase(s.t)
	s.withFixture(label, test)
}

func (f *fixture) openJournal(disk fsops.Disk) *journal.Journal {
	j, err := journal.Open(filepath.Join(f.root, "state", "undofs"), journal.Options{Disk: disk})
	treetest.Must(f, err)
	return j
}

func (f *fixture) path(name string) string { return filepath.Join(f.work, name) }

func (f *fixture) getScope() types.Scope { return types.Scope{Boundary: f.boundary} }

func (f *fixture) readHistory() []*types.Change {
	changes, err := f.journal.History(ctx, types.Query{Scope: f.getScope()})
	treetest.Must(f, err)
	return changes
}

// state is the files and the history, in a form that is comparable between fixtures.
type state struct {
	tree    treetest.Tree
	history []string // newest first
}

// readState runs recovery, as any use of the journal does, and then reads the state.
func (f *fixture) readState() (s state) {
	for _, change := range f.readHistory() {
		line := fmt.Sprint(change.Tool, change.Files, change.Dropped, change.UndoneBy != 0, change.PartlyUndone)
		s.history = append(s.history, strings.ReplaceAll(line, f.work, ""))
	}
	s.tree = treetest.ReadWithModes(f, f.work)
	return s
}

// expectAtomic checks that the tree and the history are both before the change or both after, and reports whether it is applied.
func (f *fixture) expectAtomic() (isApplied bool) {
	now, expected := f.readState(), f.before
	isApplied = slices.Equal(now.history, f.after.history)
	if isApplied {
		expected = f.after
	} else if !slices.Equal(now.history, f.before.history) {
		f.Fatalf("the history is neither before nor after the change:\n%s", strings.Join(now.history, "\n"))
	}
	treetest.Equal(f, expected.tree, now.tree)
	if isApplied && !f.compacts {
		f.expectUndoable()
	}
	f.expectValid()
	return isApplied
}

// expectUndoable undoes each change that came after the setup.
func (f *fixture) expectUndoable() {
	changes := f.readHistory()
	for _, change := range changes[:len(changes)-len(f.before.history)] {
		_, err := f.journal.Undo(ctx, origin, journal.Undo{Scope: f.getScope(), ID: change.ID})
		treetest.Must(f, err)
	}
	treetest.Equal(f, f.undone, treetest.ReadWithModes(f, f.work))
}

// expectValid checks that the journal takes a change and verifies, and that nothing staged remains.
func (f *fixture) expectValid() {
	treetest.Must(f, commit(write("../later", "a later change\n"))(f, f.journal))
	if f.compacts { // the next compaction, which is pending, removes its temporary database
		treetest.Must(f, f.journal.Retain(ctx))
	}
	if remaining := f.listTempFiles(f.root, ".undofs-", "..undofs-", ".journal.db"); len(remaining) > 0 {
		f.Fatalf("staged files remain: %q", remaining)
	}
	report, err := f.journal.Verify(ctx)
	if err != nil || len(report.Problems) > 0 {
		f.Fatalf("verify: %v %q", err, report.Problems)
	}
}

// readTreeContents returns the bytes of all the files in the tree.
func (f *fixture) readTreeContents() string {
	return strings.Join(slices.Collect(maps.Values(treetest.Read(f, filepath.Dir(f.work)))), "\n")
}

// readHistoryContents returns all the bytes that the history can restore.
func (f *fixture) readHistoryContents() string {
	var all strings.Builder
	for _, change := range f.readHistory() {
		for _, file := range change.Files {
			for _, before := range []bool{true, false} {
				if content, err := f.journal.StateAt(ctx, file.Path, types.Revision{ID: change.ID, Before: before}); err == nil {
					_, err = io.Copy(&all, content)
					treetest.Must(f, err)
				}
			}
		}
	}
	return all.String()
}

// expectNothingLost checks that each line from before the change is in the tree or the history.
func (f *fixture) expectNothingLost() {
	all := f.readHistoryContents() + f.readTreeContents()
	for name, described := range f.before.tree {
		mode, content, _ := strings.Cut(described, " ")
		for line := range strings.Lines(content) {
			if mode[0] == '-' && !strings.Contains(all, line) {
				f.Fatalf("%.40q of %s is in neither the tree nor the history %q", line, name, f.readState().history)
			}
		}
	}
}
