package journal_test

import (
	"os"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestNetDiffOmitsADirectoryMovedOutsideTheBoundary(t *testing.T) {
	f := newFixture(t, tree{"in/old/known": "1"})
	inner := f.openProject("in")
	inner.commit(move("old", "new"))
	f.session = "two"
	f.commit(move("in/new", "out"))
	f.writeFiles(tree{"out/secret": "made out there"})
	if net := inner.formatNetDiff(); strings.Contains(net, "secret") {
		t.Errorf("the diff names a file that was never inside: %s", net)
	}
}

func TestANetDiffNamesNothingDeniedInAMovedDirectory(t *testing.T) {
	f := newFixture(t, tree{"old/known": "1", "old/key.pem": "1"})
	f.commit(move("old", "new"))
	f.commit(write("new/key.pem", "2"))
	var err error
	f.boundary, err = f.journal.Boundary(fsops.Rules{Allowed: []string{f.root}, Deny: []string{"*.pem"}})
	treetest.Must(t, err)
	expectEqual(t, f.formatNetDiff(), "new/known +0 -0")
}

func TestANetDiffShowsNoHunksUndoneBeyondTheBoundary(t *testing.T) {
	f := newFixture(t, tree{"in/a": numberedLines(20)})
	id := f.commit(write("in/a", editLines("line 2\n", "two\n", "line 18\n", "eighteen\n")))
	f.session = "two"
	f.commit(move("in/a", "a"))
	f.commit(replace("a", "line 4\n", "secret\n"))
	f.undo(f.newLineUndo(journal.Undo{ID: id}, 2, 2))

	inner := f.openProject("in")
	net, err := f.journal.NetDiff(ctx, types.Query{Boundary: inner.boundary, Session: "one"})
	treetest.Must(t, err)
	for filePatch, err := range net.Patches(ctx) {
		treetest.Must(t, err)
		expectEqual(t, filePatch.Path, f.path("in/a"))
		if strings.Contains(string(filePatch.New), "secret") {
			t.Errorf("the patch has %q, expected no hidden contents", filePatch.New)
		}
	}
}

func TestCatchUpOmitsPathsOutsideTheBoundary(t *testing.T) {
	f := newFixtureWith(t, tree{"in/a": "1"}, journal.Options{CapturedFile: 100})
	f.beginCall()
	f.writeFiles(tree{"in/large": numberedLines(100), "secret": numberedLines(100)})
	captured, err := f.journal.CatchUp(ctx, f.openProject("in").scope())
	treetest.Must(t, err)
	expectEqual(t, f.formatUnsaved(captured.Unsaved), "in/large not saved")
}

func TestForcedUndoDoesNotRevealDeniedObstacles(t *testing.T) {
	f := newFixture(t, tree{"a": "1"})
	id := f.commit(remove("a"))
	f.writeFiles(tree{"a/secret.pem": "1"})
	held, err := os.OpenFile(f.path("a/secret.pem"), os.O_WRONLY, 0)
	treetest.Must(t, err)
	defer held.Close()
	f.boundary, err = f.journal.Boundary(fsops.Rules{Allowed: []string{f.root}, Deny: []string{"*.pem"}})
	treetest.Must(t, err)
	_, err = f.tryUndo(journal.Undo{ID: id, Force: true})
	expectError(t, err, "contains a path that matches a deny pattern")
}
