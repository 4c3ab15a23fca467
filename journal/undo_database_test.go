package journal_test

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// newDatabase returns a file that has SQLite's header and page size, and that version makes distinct.
func newDatabase(version string) string {
	header := "SQLite format 3\x00" + version
	return header + strings.Repeat("\x00", 512-len(header))
}

func newWAL(version string) string { return "\x37\x7f\x06\x82" + strings.Repeat("\x00", 28) + version }

// replaceTree makes files the whole tree, and rewrites only those that differ.
func (f *fixture) replaceTree(files tree) {
	changed := maps.Clone(files)
	for name, content := range f.readTree() {
		if files[name] == content {
			delete(changed, name)
		} else {
			treetest.Must(f.t, os.Remove(f.path(name)))
		}
	}
	f.writeFiles(changed)
}

func TestDatabaseIsRevertedAsAUnit(t *testing.T) {
	closed := func(version string) tree { return tree{"db": newDatabase(version)} }
	open := func(version, log string) tree {
		return tree{"db": newDatabase(version), "db-wal": newWAL(log), "db-shm": log}
	}
	for name, test := range map[string]struct {
		before tree
		calls  []tree
		later  tree // nil if the database is unchanged since
	}{
		"checkpointed":                      {open("1", "a"), []tree{closed("2")}, nil},
		"log created, then checkpointed":    {closed("1"), []tree{open("1", "a"), closed("2")}, nil},
		"deleted":                           {open("1", "a"), []tree{{}}, nil},
		"log removed, database written":     {open("1", "a"), []tree{closed("1")}, closed("2")},
		"checkpointed, then written":        {open("1", "a"), []tree{closed("2")}, closed("3")},
		"log appended, then checkpointed":   {open("1", "a"), []tree{open("1", "ab")}, closed("2")},
		"database written, new log created": {closed("1"), []tree{closed("2")}, open("2", "a")},
		"deleted, new log created":          {closed("1"), []tree{{}}, tree{"db-wal": newWAL("a")}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.before)
			for _, files := range test.calls {
				f.capture(func() { f.replaceTree(files) })
			}
			request := wholeSession
			if test.later != nil {
				f.replaceTree(test.later)
				expectEqual(t, f.expectConflict(request).Reason, types.ConflictDatabaseChanged)
				f.expectTree(test.later)
				request.Force = true
			}
			current := f.readTree()
			f.undo(request)
			f.expectTree(test.before)
			f.undo(journal.Undo{Redo: true})
			f.expectTree(current)
		})
	}
}

func TestPathOfOneMemberSelectsTheWholeDatabase(t *testing.T) {
	before := tree{"db": newDatabase("1"), "db-wal": newWAL("a")}
	f := newFixture(t, before)
	id := f.capture(func() { f.replaceTree(tree{"db": newDatabase("2")}) }).ID
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("db-wal")}})
	f.expectTree(before)
}

func TestPathOfADatabaseSelectsAChangeOfOnlyItsLog(t *testing.T) {
	before := tree{"db": newDatabase("1"), "db-wal": newWAL("a")}
	f := newFixture(t, before)
	id := f.capture(func() { f.writeFiles(tree{"db-wal": newWAL("b")}) }).ID
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("db")}})
	f.expectTree(before)
}

func TestIgnoredDatabaseThatChangedIsSkippedWhole(t *testing.T) {
	before := tree{".gitignore": "db*\n", "src": "good\n", "db": newDatabase("1"), "db-wal": newWAL("a")}
	f := newFixture(t, before)
	id := f.capture(func() { f.replaceTree(tree{".gitignore": "db*\n", "src": "bad\n", "db": newDatabase("2")}) }).ID
	f.writeFiles(tree{"db": newDatabase("3")})
	expectEqual(t, f.undoAndListSkipped(journal.Undo{Force: true}), "1 db ignored, 1 db-wal ignored")
	f.expectTree(tree{".gitignore": "db*\n", "src": "good\n", "db": newDatabase("3")})
	f.undo(journal.Undo{ID: id, Force: true})
	f.expectTree(before)
}

func TestDatabaseWithoutAConsistentStateIsNeverChanged(t *testing.T) {
	for name, test := range map[string]struct {
		change op
		later  tree
	}{
		"log deleted by a tool": {remove("db-wal"), tree{"db": newDatabase("2")}},
		"moved by a tool":       {move("db", "moved"), tree{"moved-wal": newWAL("b")}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"db": newDatabase("1"), "db-wal": newWAL("a")})
			id := f.commit(test.change)
			f.writeFiles(test.later)
			for name := range test.later {
				treetest.Must(t, os.Chtimes(f.path(name), time.Time{}, time.Now().Add(time.Minute)))
			}
			expectEqual(t, f.expectConflict(journal.Undo{ID: id, Force: true}).Reason, types.ConflictDatabaseIncomplete)
		})
	}
}

func TestFilesThatOnlyHaveASidecarsNameAreIndependent(t *testing.T) {
	f := newFixture(t, tree{"travel": "1\n", "travel-journal": numberedLines(9)})
	id := f.commit(write("travel", "2\n"), write("travel-journal", "edited\n"+numberedLines(9)))
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("travel-journal")}})
	f.expectTree(tree{"travel": "2\n", "travel-journal": numberedLines(9)})
}

func TestClosingADatabaseDoesNotRewindItsLog(t *testing.T) {
	before := tree{"db": newDatabase("1")}
	f := newFixture(t, before)
	f.capture(func() { f.writeFiles(tree{"db-wal": newWAL("a")}) })
	f.replaceTree(tree{"db": newDatabase("2")})
	f.capture(func() {}) // records the checkpoint as an outside change
	request := wholeSession
	expectEqual(t, f.expectConflict(request).Reason, types.ConflictDatabaseChanged)
	request.Force = true
	f.undo(request)
	f.expectTree(before)
}
