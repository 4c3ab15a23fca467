package journal_test

import (
	"fmt"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// editLines returns numberedLines(20) with replacements, given in pairs.
func editLines(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(numberedLines(20))
}

func (f *fixture) newLineUndo(undo journal.Undo, first, last int) journal.Undo {
	undo.Paths = []string{f.path("a")}
	undo.Lines = []types.LineRange{{First: first, Last: last}}
	return undo
}

func TestSomeLinesAreUndoneAndTheRestStaysUndoable(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20)})
	id := f.commit(write("a", editLines("line 3\n", "good\n", "line 9\n", "", "line 15\n", "bad\nworse\n")))
	f.session = "two"
	f.writeFiles(tree{"a": "mine\n" + f.readTree()["a"]})
	all := f.readTree()

	_, err := f.tryUndo(f.newLineUndo(journal.Undo{ID: id}, 6, 7))
	expectEqual(t, err, types.ErrNoHunk)
	f.undo(f.newLineUndo(journal.Undo{ID: id}, 16, 16))
	f.expectTree(tree{"a": "mine\n" + editLines("line 3\n", "good\n", "line 9\n", "")})
	expectEqual(t, f.getChange(id).PartlyUndone, true)
	expectEqual(t, f.formatNetDiff(), "a +1 -2")

	f.undo(journal.Undo{Redo: true})
	f.expectTree(all)
	expectEqual(t, f.getChange(id).PartlyUndone, false)

	f.undo(f.newLineUndo(journal.Undo{ID: id}, 10, 9))
	f.writeFiles(tree{"a": strings.Replace(f.readTree()["a"], "line 9\n", "nine\n", 1)})
	rest := f.undo(journal.Undo{})
	f.expectTree(tree{"a": "mine\n" + editLines("line 9\n", "nine\n")})
	expectEqual(t, f.getChange(id).UndoneBy, rest)
	expectEqual(t, f.formatNetDiff(), "")
}

func TestAHunkOfASessionMayBeTheWorkOfSeveralChanges(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20), "b": "1\n"})
	first := f.commit(write("a", "all else\n"))
	second := f.commit(write("a", editLines("line 3\n", "good\n", "line 15\n", "bad\n")))
	last := f.commit(replace("a", "line 19\n", "fine\n"), write("b", "2\n"), write("c", "new\n"))
	f.session = "two"
	undo := wholeSession
	content := editLines("line 3\n", "good\n", "line 19\n", "fine\n")
	undo.Reverts = []types.Revert{
		{Steps: []types.StepID{{Change: first}, {Change: second}, {Change: last}}, Content: []byte(content)},
		{Steps: []types.StepID{{Change: last, Index: 2}}},
	}
	f.undo(undo)
	f.expectTree(tree{"a": editLines("line 3\n", "good\n", "line 19\n", "fine\n"), "b": "2\n"})
	expectEqual(t, f.formatNetDiff(), "a +2 -2, b +1 -1")

	undo.Reverts = undo.Reverts[1:]
	_, err := f.tryUndo(undo)
	expectEqual(t, fmt.Sprintf("%T", err), "*types.StaleError")

	f.undo(journal.Undo{ID: last})
	f.expectTree(tree{"a": editLines("line 3\n", "good\n"), "b": "1\n"})
	f.undo(f.newLineUndo(wholeSession, 3, 3))
	f.expectTree(tree{"a": numberedLines(20), "b": "1\n"})
	expectEqual(t, f.formatNetDiff(), "")
}

func TestOnlySelectedHunksCanConflict(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20)})
	id := f.commit(write("a", editLines("line 3\n", "x\n", "line 9\n", "y\n", "line 15\n", "z\n")))
	f.writeFiles(tree{"a": editLines("line 3\n", "mine\n", "line 9\n", "y\n", "line 15\n", "z\n")})
	f.undo(f.newLineUndo(journal.Undo{ID: id}, 9, 9))
	expectEqual(t, f.expectConflict(f.newLineUndo(journal.Undo{ID: id}, 3, 3)).Change, id)
	f.undo(f.newLineUndo(journal.Undo{ID: id, Force: true}, 3, 3))
	f.expectTree(tree{"a": editLines("line 15\n", "z\n")})
}

func TestForceDiscardsOnlyTheOverlappingHunks(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20)})
	f.commit(replace("a", "line 3\n", "bad\n"))
	f.writeFiles(tree{"a": editLines("line 3\n", "overlaps\n", "line 15\n", "mine\n")})
	f.undo(journal.Undo{Force: true})
	f.expectTree(tree{"a": editLines("line 15\n", "mine\n")})
}

func TestWholeFileReformattingCausesNoConflict(t *testing.T) {
	f := newFixture(t, tree{"a": "f:\n  x\n  y\n"})
	f.commit(replace("a", "  y\n", "  bad\n"), write("new", "g:\n  z\n"))
	f.writeFiles(tree{"a": "f:\r\n\tx\r\n\tbad\r\n", "new": "g:\r\n\tz\r\n"})
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": "f:\r\n\tx\r\n\ty\r\n"})
}

func TestLinesThatEndInCRAreCountedAndMerged(t *testing.T) {
	f := newFixture(t, nil)
	expectEqual(t, f.getChange(f.commit(write("a", "1\r2\r3\r"))).Files[0].Added, 3)
	expectEqual(t, f.getChange(f.commit(write("a", "1\rbad\r3\r"))).Files[0].Added, 1)
	f.writeFiles(tree{"a": "1\rbad\rmine\r"})
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": "1\r2\rmine\r"})
}

func TestAnUndoIsRefusedOnceItsPreviewIsStale(t *testing.T) {
	f := newFixture(t, tree{"a": numberedLines(20)})
	f.commit(replace("a", "line 3\n", "bad\n"))
	preview, err := f.tryUndo(journal.Undo{DryRun: true})
	treetest.Must(t, err)
	seen := f.readTree()
	f.writeFiles(tree{"a": seen["a"] + "mine\n"})
	_, err = f.tryUndo(journal.Undo{Expect: preview.Expect})
	expectEqual(t, fmt.Sprintf("%T", err), "*types.StaleError")
	f.writeFiles(seen)
	f.undo(journal.Undo{Expect: preview.Expect})
	f.expectTree(tree{"a": numberedLines(20)})
}
