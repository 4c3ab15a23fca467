package journal_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

const directory = treetest.Directory

func expectContains(t *testing.T, actual, expected string) {
	t.Helper()
	if !strings.Contains(actual, expected) {
		t.Fatalf("got %q, expected it to contain %q", actual, expected)
	}
}

func TestUndoFollowsMovesAndKeepsLaterEdits(t *testing.T) {
	f := newFixture(t, tree{"d/a": numberedLines(20)})
	bad := f.commit(replace("d/a", "line 3\n", "bad\n"))
	f.commit(replace("d/a", "line 10\n", "good\n"))
	f.session = "two"
	f.commit(move("d", "e"), move("e/a", "e/b"), mkdir("d"), write("d/a", "a stranger\n"))
	f.writeFiles(tree{"e/b": "mine\n" + f.readTree()["e/b"]})
	undo := f.undo(journal.Undo{ID: bad})
	f.expectTree(tree{"d": directory, "d/a": "a stranger\n", "e": directory, "e/b": "mine\n" + strings.Replace(numberedLines(20), "line 10\n", "good\n", 1)})
	expectEqual(t, f.getChange(bad).UndoneBy, undo)
	_, err := f.tryUndo(journal.Undo{ID: bad})
	expectError(t, err, "already undone")
}

func TestConflictNamesTheLinesAndTheirCause(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20)})
	first := f.commit(replace("a", "line 3\n", "first\n"))
	second := f.commit(replace("a", "first\n", "second\n"))
	f.commit(replace("a", "line 15\n", "unrelated\n"))
	conflict := f.expectConflict(journal.Undo{ID: first})
	expectEqual(t, conflict.Cause, second)
	expectEqual(t, conflict.Overlaps[0], types.Overlap{Line: 3, Before: "line 3\n", After: "first\n", Now: "second\n"})

	f.writeFiles(tree{"a": strings.Replace(f.readTree()["a"], "unrelated", "by hand", 1)})
	expectEqual(t, f.expectConflict(journal.Undo{}).Cause, 0)
}

func TestObstacleIsAConflictAndForceSavesIt(t *testing.T) {
	for name, c := range map[string]struct {
		change op
		remove string
		since  tree
	}{
		"created file edited":          {change: write("new", "1\n"), since: tree{"new": "1\nmine\n"}},
		"binary file changed":          {change: write("bin", "\x00two\n\n\n\n\nend"), since: tree{"bin": "\x00two\n\n\n\n\nmine"}},
		"edited file deleted":          {change: write("d/a", "2\n"), remove: "d/a"},
		"deleted file replaced":        {change: remove("d/a"), since: tree{"d/a": "mine\n"}},
		"deleted file now a directory": {change: remove("d/a"), since: tree{"d/a/x": "mine\n"}},
		"parent now a file":            {change: remove("d/a"), remove: "d", since: tree{"d": "mine\n"}},
		"parent now a symlink":         {change: remove("d/a"), remove: "d", since: tree{"d": treetest.Link(".")}},
		"old name taken":               {change: move("d/a", "b"), since: tree{"d/a": "mine\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"d/a": "1\n", "bin": "\x00one\n\n\n\n\nend"})
			start := f.readTree()
			f.commit(c.change)
			if c.remove != "" {
				treetest.Must(t, os.RemoveAll(f.path(c.remove)))
			}
			f.writeFiles(c.since)
			edited := f.readTree()
			f.expectConflict(journal.Undo{})
			forced := f.undo(journal.Undo{Force: true})
			f.expectTree(start)
			f.undo(journal.Undo{ID: forced})
			f.expectTree(edited)
		})
	}
}

func TestMoveWithNestedPathsIsAConflictEvenIfForced(t *testing.T) {
	f := newFixture(t, tree{"a": "1\n"})
	first := f.commit(move("a", "b"))
	second := f.commit(mkdir("a"), move("b", "a/b"))
	for _, force := range []bool{false, true} {
		conflict := f.expectConflict(journal.Undo{ID: first, Force: force})
		expectEqual(t, conflict.Reason, types.ConflictNested)
		expectEqual(t, conflict.Cause, second)
		if conflict.Forcible() {
			t.Errorf("Forcible() = true for %q, expected false", conflict.Reason)
		}
	}
	f.expectTree(tree{"a": directory, "a/b": "1\n"})
	f.undo(journal.Undo{ID: second})
	f.undo(journal.Undo{ID: first})
	f.expectTree(tree{"a": "1\n"})
}

func TestADirectoryThatGainedFilesStays(t *testing.T) {
	f := newFixture(t, nil)
	f.commit(mkdir("x/y"), write("x/y/ours", "1"))
	f.writeFiles(tree{"x/mine": "2"})
	undone, err := f.tryUndo(journal.Undo{})
	treetest.Must(t, err)
	f.expectTree(tree{"x": directory, "x/mine": "2"})
	expectContains(t, undone.Notices[0], "contains other files")
}

func TestUndoingAPartLeavesTheRestUndoable(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1"})
	id := f.commit(write("a", "2"), write("b", "2"))
	f.commit(move("b", "c"))
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("c")}})
	f.expectTree(tree{"a": "2", "c": "1"})
	expectEqual(t, f.getChange(id).PartlyUndone, true)
	last := f.undo(journal.Undo{ID: id})
	f.expectTree(tree{"a": "1", "c": "1"})
	expectEqual(t, f.getChange(id).UndoneBy, last)
}

func TestRedoReversesUndosNewestFirst(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	first := f.commit(write("a", "1"))
	f.commit(write("a", "2"))
	for _, step := range []struct {
		redo     bool
		expected string
	}{{false, "1"}, {false, "0"}, {true, "1"}, {true, "2"}, {false, "1"}} {
		f.undo(journal.Undo{Redo: step.redo})
		f.expectTree(tree{"a": step.expected})
	}
	expectEqual(t, f.getChange(first).UndoneBy, 0)
}

func TestSessionUndoSkipsUndoneChanges(t *testing.T) {
	f := newFixture(t, tree{"a": "1\n", "b": "1\n"})
	first := f.commit(write("a", "2\n"))
	f.commit(write("b", "2\n"))
	f.undo(journal.Undo{ID: first})
	f.writeFiles(tree{"a": "mine\n"})
	all := journal.Undo{All: true, Session: "one"}
	f.undo(all)
	f.expectTree(tree{"a": "mine\n", "b": "1\n"})
	_, err := f.tryUndo(all)
	expectEqual(t, err, types.ErrNothingToUndo)
}

func TestUndoToACheckpointRevertsLaterUndos(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	f.commit(write("a", "1"))
	treetest.Must(t, f.journal.SetCheckpoint(ctx, f.scope(), "green"))
	f.undo(journal.Undo{})
	f.commit(write("b", "new"))
	green, err := f.journal.FindRevision(ctx, f.scope(), "green")
	treetest.Must(t, err)
	f.undo(journal.Undo{All: true, After: green.ID})
	f.expectTree(tree{"a": "1"})
	_, err = f.journal.FindRevision(ctx, f.scope(), "gren")
	expectError(t, err, `the newest are "green"`)
	expectError(t, f.journal.SetCheckpoint(ctx, f.scope(), "12"), "taken for a change's id")
}

func TestUndoMergesManyVersionsOfALargeFile(t *testing.T) {
	start := numberedLines(100) + strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 4)
	f := newFixture(t, tree{"a": start})
	name := "a"
	for i := range 16 {
		f.commit(replace(name, fmt.Sprintf("line %d\n", 10+2*i), "edited\n"))
		if i == 12 {
			f.commit(move(name, "b"))
			name = "b"
		}
	}
	f.writeFiles(tree{name: "mine\n" + f.readTree()[name]})
	edited := f.readTree()
	f.undo(journal.Undo{All: true})
	f.expectTree(tree{"a": "mine\n" + start})
	f.undo(journal.Undo{Redo: true})
	f.expectTree(edited)
}

func TestPathThroughABrokenSymlinkSelectsOnlyItself(t *testing.T) {
	f := newFixture(t, tree{"d/a": "1", "d/b": "1", "file": treetest.Link("d/a"), "directory": treetest.Link("d"), "up": treetest.Link("d/../../x")})
	f.commit(remove("d"))
	for inputPath, expected := range map[string]string{"file": "d/a", "directory": "d", "directory/b": "d/b", "directory/typo": "d/typo", "up": "d/x"} {
		scope, err := f.journal.Select(ctx, types.Selector{Boundary: f.boundary, Paths: []string{f.path(inputPath)}})
		treetest.Must(t, err)
		expectEqual(t, scope.FirstRoot(), f.path(expected))
	}
}

func TestUndoMergesUTF16(t *testing.T) {
	wide := func(text string) string {
		data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		treetest.Must(t, err)
		return data
	}
	f := newFixture(t, tree{"a": wide("1\r\n2\r\n3\r\n4\r\n")})
	f.commit(write("a", wide("bad\r\n2\r\n3\r\n4\r\n")))
	expectEqual(t, f.formatNetDiff(), "a +1 -1")
	f.writeFiles(tree{"a": wide("bad\r\n2\r\n3\r\n私\r\n")})
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": wide("1\r\n2\r\n3\r\n私\r\n")})
}

func TestUndoOfAnAppend(t *testing.T) {
	for size, start := range map[string]string{"small": numberedLines(5), "large": numberedLines(40_000)} {
		for name, since := range map[string]struct{ before, after string }{
			"alone": {}, "with more appended": {after: "theirs\n"}, "with the start edited": {before: "heading\n", after: "theirs\n"},
		} {
			t.Run(size+" "+name, func(t *testing.T) {
				f := newFixture(t, tree{"log": start})
				id := f.commit(appendTo("log", "ours\n"))
				expectEqual(t, f.getChange(id).Files[0].Added, 1)
				f.writeFiles(tree{"log": since.before + start + "ours\n" + since.after})
				f.undo(journal.Undo{})
				f.expectTree(tree{"log": since.before + start + since.after})
				f.undo(journal.Undo{Redo: true})
				f.expectTree(tree{"log": since.before + start + "ours\n" + since.after})
			})
		}
	}
}

func TestUndoStaysInsideTheBoundary(t *testing.T) {
	f := newFixture(t, tree{"in/a": "1", "out/b": "1", "in/c": "1"})
	both, moved := f.commit(write("in/a", "2"), write("out/b", "2")), f.commit(write("in/c", "2"))
	f.commit(move("in/c", "out/secret"))
	inside, err := f.journal.Boundary(fsops.Rules{Allowed: []string{f.path("in")}})
	treetest.Must(t, err)
	for _, id := range []uint64{both, moved} {
		_, err = f.tryUndo(journal.Undo{ID: id, Boundary: inside})
		expectEqual(t, fmt.Sprintf("%T", err), "*types.OutOfBoundsError")
	}
	f.undo(journal.Undo{ID: both, Boundary: inside, Paths: []string{f.path("in/a")}})
	f.expectTree(tree{"in": directory, "out": directory, "in/a": "1", "out/b": "2", "out/secret": "2"})
}

func TestUndoOfOneFileRestoresItsParentDirectories(t *testing.T) {
	f := newFixture(t, tree{"private/key": "1", "private/other": "2"})
	treetest.Must(t, os.Chmod(f.path("private"), 0o700))
	start := treetest.ReadWithModes(t, f.root)
	id := f.commit(remove("private"))
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("private/key")}})
	expectEqual(t, treetest.ReadWithModes(t, f.root)["private"], start["private"])
	f.undo(journal.Undo{Redo: true})
	f.expectTree(tree{})
	f.undo(journal.Undo{ID: id, Paths: []string{f.path("private/other")}})
	f.undo(journal.Undo{ID: id})
	treetest.Equal(t, start, treetest.ReadWithModes(t, f.root))
}

func TestForceRemovesNothingWhereItHasNothingToRestore(t *testing.T) {
	f := newFixture(t, tree{"log": numberedLines(40_000)})
	f.commit(appendTo("log", "ours\n"))
	treetest.Must(t, os.Remove(f.path("log")))
	f.writeFiles(tree{"log/today": "mine"})
	f.expectConflict(journal.Undo{})
	f.undo(journal.Undo{Force: true})
	f.expectTree(tree{"log": directory, "log/today": "mine"})
}

func TestUndoOfARewrittenAppendKeepsAnEqualLine(t *testing.T) {
	for size, start := range map[string]string{"small": "", "large": numberedLines(40_000)} {
		t.Run(size, func(t *testing.T) {
			f := newFixture(t, tree{"a": start + "build\ntest\n"})
			f.commit(appendTo("a", "build\n"))
			f.writeFiles(tree{"a": start + "build\ntest\nrelease\n"})
			f.expectConflict(journal.Undo{})
			f.writeFiles(tree{"a": start + "build\ncheck\nbuild\nrelease\n"})
			f.undo(journal.Undo{})
			f.expectTree(tree{"a": start + "build\ncheck\nrelease\n"})
		})
	}
}

func TestRoundTripRenameIsUndoneWhole(t *testing.T) {
	f := newFixture(t, tree{"old": "code\n", "main": "import old\n"})
	start := f.readTree()
	rename := f.commit(move("old", "new"), write("main", "import new\n"))
	f.commit(move("new", "old"))
	f.commit(copyTo("old", "new"), remove("old"))
	f.undo(journal.Undo{ID: rename})
	f.expectTree(start)

	f.undo(journal.Undo{Redo: true})
	f.commit(move("new", "old"))
	f.commit(remove("old"), write("new", "other code\n"))
	expectEqual(t, f.expectConflict(journal.Undo{ID: rename}).Reason, types.ConflictDeleted)
}

func TestDeletingAFileThatOthersAddedToDoesNotCancelItsCreation(t *testing.T) {
	f := newFixture(t, nil)
	f.commit(write("a", "draft\n"))
	f.writeFiles(tree{"a": "draft\nan hour of mine\n"})
	deletion := f.commit(remove("a"))
	conflict := f.expectConflict(wholeSession)
	expectEqual(t, conflict.Reason, types.ConflictCreatedChanged)
	expectEqual(t, conflict.Cause, deletion)
}

func TestAnEditAndAppendsToALargeFileAreUndoneTogether(t *testing.T) {
	start := numberedLines(20) + strings.Repeat(strings.Repeat("x", 1000)+"\n", 200)
	f := newFixture(t, tree{"a": start})
	f.commit(replace("a", "line 3\n", "bad\n"))
	f.commit(appendTo("a", "one\n"))
	f.commit(appendTo("a", "two\n"))
	f.undo(wholeSession)
	f.expectTree(tree{"a": start})
}

func TestDirectoryRecreatedInOneChangeCancelsOut(t *testing.T) {
	f := newFixture(t, nil)
	f.commit(mkdir("d"))
	f.commit(remove("d"), mkdir("d"))
	f.undo(journal.Undo{})
	f.undo(journal.Undo{})
	f.expectTree(tree{})
}

func TestForcedUndoOfAChangedAppendToAFileTooLargeToEdit(t *testing.T) {
	const holeSize = 257 << 20
	f := newFixture(t, tree{"a": ""})
	file, err := os.OpenFile(f.path("a"), os.O_RDWR, 0)
	treetest.Must(t, err)
	start := numberedLines(20_000)
	_, err = file.WriteAt([]byte(start), holeSize)
	treetest.Must(t, errors.Join(err, file.Close()))
	id := f.commit(appendTo("a", "bad\n"))
	file, err = os.OpenFile(f.path("a"), os.O_RDWR, 0)
	treetest.Must(t, err)
	_, err = file.WriteAt([]byte("BAD\n"), int64(holeSize+len(start)))
	treetest.Must(t, errors.Join(err, file.Close()))
	expectEqual(t, f.expectConflict(journal.Undo{ID: id}).Reason, types.ConflictAppendChanged)
	f.undo(journal.Undo{ID: id, Force: true})
	data, err := os.ReadFile(f.path("a"))
	treetest.Must(t, err)
	expectEqual(t, string(data[holeSize:]), start)
}

// `go doc ./journal Undo` shows no fields for an alias.
func TestUndoIsDeclaredInThePublicPackage(t *testing.T) {
	expectEqual(t, reflect.TypeFor[journal.Undo]().PkgPath(), "undofs/journal")
}
