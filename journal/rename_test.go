package journal_test

import (
	"io"
	"os"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func newRenameFixture(t *testing.T, files tree) *fixture {
	f := newFixture(t, files)
	if _, created, _ := fsops.Stat(f.root); created == 0 || treetest.OnWine() { // which gives the time of the last change
		t.Skip("this disk keeps no creation times")
	}
	return f
}

// openProject returns a fixture whose root and boundary are the subdirectory name.
func (f *fixture) openProject(name string) *fixture {
	inner := *f
	inner.root = f.path(name)
	var err error
	inner.boundary, err = f.journal.Boundary(fsops.Rules{Allowed: []string{inner.root}})
	treetest.Must(f.t, err)
	return &inner
}

// catchUpProject calls CatchUp, as every command does before it reads the history.
func (f *fixture) catchUpProject() *fixture {
	_, err := f.journal.CatchUp(ctx, f.scope())
	treetest.Must(f.t, err)
	return f
}

func (f *fixture) rename(from, to string) { treetest.Must(f.t, os.Rename(f.path(from), f.path(to))) }

func TestHistoryFollowsARenamedProject(t *testing.T) {
	f := newRenameFixture(t, tree{"draft/a": "good", "draft/seen": "by a scan", "elsewhere/x": ""})
	draft := f.openProject("draft")
	treetest.Must(t, f.journal.SetCheckpoint(ctx, draft.scope(), "start"))
	draft.capture(func() { draft.writeFiles(tree{"b": "new"}) })
	for range 70 { // enough for some to be in the stored index
		draft.commit(write("a", "bad"), move("b", "c"), move("c", "b"))
	}
	f.rename("draft", "second")
	f.openProject("second").commit(write("a", "worse"))
	f.rename("second", "elsewhere/final")
	final := f.openProject("elsewhere/final").catchUpProject()
	expectEqual(t, len(final.getHistory()), 72)
	expectEqual(t, len(f.openProject("elsewhere").getHistory()), 72)
	expectEqual(t, len(f.openProject("draft").getHistory()), 0)
	checkpoints, err := f.journal.Checkpoints(ctx, final.scope())
	treetest.Must(t, err)
	expectEqual(t, len(checkpoints), 1)

	reader, err := f.journal.StateAt(ctx, final.path("seen"), types.Revision{ID: 1})
	treetest.Must(t, err)
	seen, _ := io.ReadAll(reader)
	expectEqual(t, string(seen), "by a scan")
	expectEqual(t, len(final.capture(func() {}).Changes), 0)
	final.undo(journal.Undo{Session: f.session, All: true})
	final.expectTree(tree{"a": "good", "seen": "by a scan"})
}

func TestANewProjectUnderTheOldNameHasItsOwnHistory(t *testing.T) {
	f := newRenameFixture(t, tree{"p/a": "first"})
	first := f.openProject("p").commit(write("a", "1"))
	f.rename("p", "old")
	f.writeFiles(tree{"p/a": "second"})
	second := f.openProject("p").commit(write("a", "2"))
	for name, id := range map[string]uint64{"old": first, "p": second} {
		f.openProject("old").catchUpProject()
		history := f.openProject(name).getHistory()
		expectEqual(t, len(history), 1)
		expectEqual(t, history[0].ID, id)
	}
}

func TestTwoProjectsSwapTheirNames(t *testing.T) {
	f := newRenameFixture(t, tree{"p/file": "of p", "q/file": "of q"})
	f.openProject("p").commit(write("file", "p"))
	f.openProject("q").commit(write("file", "q"))
	f.rename("p", "t")
	f.rename("q", "p")
	f.rename("t", "q")
	f.openProject("p").catchUpProject().undo(journal.Undo{})
	f.openProject("q").catchUpProject().undo(journal.Undo{})
	expectEqual(t, f.readTree()["p/file"]+", "+f.readTree()["q/file"], "of q, of p")
}

func TestACallThatRenamesItsOwnProjectDeletesNothing(t *testing.T) {
	f := newRenameFixture(t, tree{"draft/a": "good", "draft/b": "b"})
	id := f.openProject("draft").capture(func() {
		f.rename("draft", "final")
		f.writeFiles(tree{"final/a": "bad"})
	}).ID
	expectEqual(t, len(f.getChange(id).Files), 1)
	f.openProject("final").undo(journal.Undo{})
	expectEqual(t, f.readTree()["final/a"], "good")
}

func TestRecordedMoveIsNotAProjectRename(t *testing.T) {
	f := newRenameFixture(t, tree{"draft/a": "good"})
	start := f.readTree()
	f.openProject("draft").commit(write("a", "bad"))
	f.commit(move("draft", "final"))
	f.openProject("final").catchUpProject()
	f.undo(journal.Undo{Session: f.session, All: true})
	f.expectTree(start)
}

func TestAServerMayHaveADirectoryOfProjects(t *testing.T) {
	f := newRenameFixture(t, tree{"draft/src/a": "good"})
	f.commit(write("draft/src/a", "bad"))
	f.rename("draft", "final")
	f.catchUpProject().undo(journal.Undo{})
	expectEqual(t, f.readTree()["final/src/a"], "good")
}

func TestRecordedMoveIsNotAProjectRenameAfterItsSourceIsReused(t *testing.T) {
	f := newRenameFixture(t, tree{"d/s": "s", "d/x": "x", "e/y": "y"})
	start := f.readTree()
	f.commit(remove("d/s"))
	f.commit(move("d", "b"))
	f.commit(write("b/x", "edited"), move("e", "d"))
	f.catchUpProject().undo(journal.Undo{All: true})
	f.expectTree(start)
}
