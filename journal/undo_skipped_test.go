package journal_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

var wholeSession = journal.Undo{All: true, Session: "one"}

// newRepository is a fixture whose files are committed on the branch main.
func newRepository(t *testing.T, files tree) *fixture {
	t.Helper()
	gittest.Home(t)
	f := newFixture(t, files)
	gittest.Sh(t, f.root, "git init -q --template= -b main . && git add -A && git commit -qm first")
	return f
}

func (f *fixture) expectWorkTree(expected tree) {
	f.t.Helper()
	files := f.readTree()
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains("/"+name+"/", "/.git/") })
	treetest.Equal(f.t, expected, files)
}

// undoAndListSkipped undoes, and describes what is skipped as "change path reason". A dry run must agree.
func (f *fixture) undoAndListSkipped(undo journal.Undo) string {
	f.t.Helper()
	var descriptions [2][]string
	for i := range descriptions {
		undo.DryRun = i == 0
		var skipped []types.Skipped
		undone, err := f.tryUndo(undo)
		if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
			skipped, descriptions[i] = allSkipped.Skipped, []string{"all"}
		} else {
			treetest.Must(f.t, err)
			skipped = undone.Skipped
		}
		for _, l := range skipped {
			descriptions[i] = append(descriptions[i], fmt.Sprint(l.Change, " ", fsops.Relative(l.Path, f.root), " ", l.Reason))
		}
	}
	expectEqual(f.t, fmt.Sprint(descriptions[0]), fmt.Sprint(descriptions[1]))
	return strings.Join(descriptions[1], ", ")
}

// formatNetDiff describes the net effect of the session "one" as "path +added -removed".
func (f *fixture) formatNetDiff() string {
	f.t.Helper()
	diff, err := f.journal.NetDiff(ctx, types.Query{Boundary: f.boundary, Session: "one"})
	treetest.Must(f.t, err)
	var files []string
	for _, file := range diff.Files {
		files = append(files, fmt.Sprintf("%s +%d -%d", fsops.Relative(file.Path, f.root), file.Added, file.Removed))
	}
	return strings.Join(files, ", ")
}

func TestFollowedStepsAreSkippedWithoutAnID(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n", "theirs": "1\n"})
	gittest.Sh(t, f.root, "git branch work; echo 2 > theirs; git commit -qam fix; git switch -q work")
	first := f.captureShell("echo 2 > a; git commit -qam mine").ID
	both := f.captureShell("git rebase -q main; echo 1 > new").ID
	expectEqual(t, f.formatNetDiff(), "a +1 -1, new +1 -0")
	expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "2 theirs followed")
	expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "")
	expectEqual(t, f.getChange(first).UndoneBy, f.getHistory()[0].ID)
	expectEqual(t, f.undoAndListSkipped(wholeSession), "all, 2 theirs followed")
	f.undo(journal.Undo{ID: both})
	f.expectWorkTree(tree{"a": "1\n", "theirs": "1\n"})
}

func TestRoundTripCheckoutCancelsOut(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n", "d/x": "x\n"})
	gittest.Sh(t, f.root, "git branch old")
	f.captureShell("mv d e; echo new > b; git add -A; git commit -qm mine")
	f.captureShell("git switch -q old")
	f.captureShell("git switch -q main")
	expectEqual(t, f.formatNetDiff(), "e/x +0 -0, b +1 -0")
	expectEqual(t, f.undoAndListSkipped(wholeSession), "")
	f.expectWorkTree(tree{"a": "1\n", "d": directory, "d/x": "x\n"})
}

func TestStashPoppedOnAnotherBranchCancelsOut(t *testing.T) {
	f := newRepository(t, tree{"a": numberedLines(9)})
	gittest.Sh(t, f.root, "git switch -qc work; echo more >> a; git commit -qam more")
	edited := strings.Replace(numberedLines(9), "line 2\n", "mine\n", 1)
	f.writeFiles(tree{"a": edited + "more\n"})
	for _, script := range []string{"git stash -q", "git switch -q main", "git stash pop -q", "echo 1 > b"} {
		f.captureShell(script)
	}
	expectEqual(t, f.formatNetDiff(), "b +1 -0")
	expectEqual(t, f.undoAndListSkipped(wholeSession), "2 a followed")
	f.expectWorkTree(tree{"a": edited})
}

func TestChangeOnAnotherBranchIsSkipped(t *testing.T) {
	for name, start := range map[string]string{"at a commit that HEAD lacks": "git commit -q --allow-empty -m more", "committed there": "true"} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, tree{"a": "1\n"})
			gittest.Sh(t, f.root, "git switch -qc work;"+start)
			id := f.captureShell("echo 2 > a").ID
			gittest.Sh(t, f.root, "git commit -qam two; git switch -q main")
			expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "all, 1 a otherBranch")
			expectEqual(t, f.expectConflict(journal.Undo{ID: id}).Branch, "work")
			gittest.Sh(t, f.root, "git switch -q work")
			f.undo(journal.Undo{})
			f.expectWorkTree(tree{"a": "1\n"})
		})
	}
}

func TestAConflictsCauseIsNeverACheckout(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n"})
	id := f.captureShell("echo 2 > a; git commit -qam two").ID
	gittest.Sh(t, f.root, "git switch -qc later; echo 3 > a; git commit -qam three; git switch -q main")
	f.captureShell("git merge -q later")
	conflict := f.expectConflict(journal.Undo{ID: id})
	expectEqual(t, conflict.Cause, 0)
	expectContains(t, conflict.HeadMoves[0], "merge later")
}

func TestOnlyDeletionsOfAnUncertainChangeAreReverted(t *testing.T) {
	f := newFixture(t, tree{"edited": "1\n", "deleted": "gone\n"})
	f.commit(write("made", "1\n"))
	f.beginCall()
	f.writeFiles(tree{"edited": "2\n", "made": "2\n", "d/new": "3\n"})
	treetest.Must(t, os.Remove(f.path("deleted")))
	captured, err := f.journal.EndTurn(ctx, types.Agent{Session: "one"}, "", "")
	treetest.Must(t, err)
	expectEqual(t, f.undoAndListSkipped(wholeSession), "2 d/new uncertain, 2 edited uncertain, 2 made uncertain, 1 made dependent")
	f.expectTree(tree{"edited": "2\n", "deleted": "gone\n", "made": "2\n", "d": directory, "d/new": "3\n"})
	f.undo(journal.Undo{ID: captured.Changes[0]})
	f.expectTree(tree{"edited": "1\n", "deleted": "gone\n", "made": "1\n"})
}

func TestMovedInFileIsSkipped(t *testing.T) {
	f := newFixture(t, tree{"../only": "precious\n"})
	time.Sleep(1100 * time.Millisecond) // the file's creation time must be well before the call
	id := f.captureShell("mv ../only .; echo 1 > b").ID
	if !f.getChange(id).Files[1].MovedIn {
		t.Skip("this filesystem does not say when a file was made")
	}
	f.captureShell("rm only")
	expectEqual(t, f.undoAndListSkipped(wholeSession), "1 only movedIn")
	f.expectTree(tree{"only": "precious\n"})
	f.undo(journal.Undo{ID: id})
	f.expectTree(tree{})
}

func TestAnIgnoredFileThatHasChangedIsNotMerged(t *testing.T) {
	f := newRepository(t, tree{".gitignore": "*.env\n"})
	f.writeFiles(tree{"a.env": numberedLines(9), "b.env": "1\n"})
	id := f.commit(replace("a.env", "line 1\n", "bad\n"), write("b.env", "2\n"))
	f.writeFiles(tree{"a.env": f.readTree()["a.env"] + "mine\n"})
	expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "1 a.env ignored")
	expectEqual(t, f.expectConflict(journal.Undo{ID: id}).Reason, types.ConflictIgnoredChanged)
	f.undo(journal.Undo{ID: id, Force: true})
	f.expectWorkTree(tree{".gitignore": "*.env\n", "a.env": numberedLines(9) + "mine\n", "b.env": "1\n"})
}

func TestFileOpenForWritingIsSkipped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file has a writer")
	}
	f := newFixture(t, tree{"a": "1\n", "db": "1\n"})
	id := f.commit(write("a", "2\n"), write("db", "2\n"))
	writer, err := os.OpenFile(f.path("db"), os.O_WRONLY, 0)
	treetest.Must(t, err)
	expectEqual(t, f.undoAndListSkipped(journal.Undo{Force: true}), "1 db open")
	expectEqual(t, f.expectConflict(journal.Undo{ID: id, Force: true}).Reason, types.ConflictOpenForWriting)
	treetest.Must(t, writer.Close())
	f.undo(journal.Undo{})
	f.expectTree(tree{"a": "1\n", "db": "1\n"})
}

func TestPathsOutsideTheDirectoryAreSkipped(t *testing.T) {
	f := newFixture(t, tree{"api/a": "1\n", "web/b": "1\n", "web/c": "1\n"})
	both := f.commit(write("api/a", "2\n"), write("web/b", "2\n"))
	f.commit(move("web/c", "api/c"))
	here := wholeSession
	here.Dir = f.path("api")
	expectEqual(t, f.undoAndListSkipped(here), "2 api/c beyond, 1 web/b beyond")
	expectEqual(t, f.undoAndListSkipped(journal.Undo{ID: both, Dir: here.Dir}), "all, 1 web/b beyond")
	f.expectTree(tree{"api": directory, "web": directory, "api/a": "1\n", "api/c": "1\n", "web/b": "2\n"})
}

func TestUndoRevertsRepositorySettingsButNotState(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n"})
	id := f.commit(write(".git/ORIG_HEAD", "mine\n"), write(".git/hooks/pre-commit", "planted\n"), write("a", "2\n"))
	expectEqual(t, f.undoAndListSkipped(journal.Undo{}), "1 .git/ORIG_HEAD repository")
	expectEqual(t, f.readTree()[".git/hooks/pre-commit"], "")
	expectEqual(t, f.expectConflict(journal.Undo{ID: id, Force: true}).Reason, types.ConflictInRepository)
}

func TestRemovedRepositoryIsRestoredWithItsWorkTree(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n"})
	f.captureShell("git clone -q --template= . scratch")
	f.captureShell("rm -rf scratch")
	f.captureShell("rm -rf .git")
	expectEqual(t, f.undoAndListSkipped(wholeSession), "")
	f.expectWorkTree(tree{"a": "1\n"})
	expectEqual(t, gittest.Sh(t, f.root, "git log --format=%s"), "first\n")
}

func TestOutsideChangesAreUndoneOnlyIfSelected(t *testing.T) {
	f := newFixture(t, tree{"a": "1\n", "mine": "1\n"})
	f.captureShell("echo 2 > a")
	f.writeFiles(tree{"mine": "2\n"})
	f.captureShell("true")
	f.undo(journal.Undo{})
	_, err := f.tryUndo(journal.Undo{All: true})
	expectEqual(t, err, types.ErrNothingToUndo)
	f.expectTree(tree{"a": "1\n", "mine": "2\n"})
	f.undo(journal.Undo{All: true, Session: types.OutsideSession})
	f.expectTree(tree{"a": "1\n", "mine": "1\n"})
}

func TestCancelledStepsAreNotUndoneSeparatelyLater(t *testing.T) {
	f := newFixture(t, tree{"mine": "draft\n"})
	f.commit(write("a", "1\n"))
	f.commit(write("mine", "stashed\n"))
	f.commit(write("mine", "draft\n"))
	f.undo(wholeSession)
	_, err := f.tryUndo(journal.Undo{})
	expectEqual(t, err, types.ErrNothingToUndo)
	f.expectTree(tree{"mine": "draft\n"})
}

func TestRepeatedUndosOfASessionStaySmall(t *testing.T) {
	f := newFixture(t, nil)
	for range 5 {
		f.commit(write("a", "1\n"), write("temporary", "1\n"))
		f.commit(remove("temporary"))
		expectEqual(t, f.describeFiles(f.undo(wholeSession)), "deleted a")
		if files := f.getHistory()[0].Files; len(files) > 2 {
			t.Fatalf("the undo has the files %v, expected at most 2", files)
		}
	}
}

func TestUndoOfAResolutionWarnsAboutConflictMarkers(t *testing.T) {
	f := newRepository(t, tree{"a": "1\n"})
	gittest.Sh(t, f.root, "git branch work; echo 2 > a; git commit -qam two; git switch -q work; echo 3 > a; git commit -qam three")
	f.captureShell("git merge -q main || true")
	f.captureShell("echo 4 > a; git commit -qam merged")
	undone, err := f.tryUndo(wholeSession)
	treetest.Must(t, err)
	expectContains(t, undone.Notices[0], "conflict markers")
}

func TestMoveOfAParentOfThePathIsListedAsSkipped(t *testing.T) {
	for _, path := range []string{"lib/sub", "pkg/sub"} {
		f := newFixture(t, tree{"lib/sub/a": "1\n"})
		f.commit(write("lib/sub/a", "2\n"))
		moveID := f.commit(move("lib", "pkg"))
		undo := wholeSession
		undo.Paths = []string{f.path(path)}
		expectEqual(t, f.undoAndListSkipped(undo), "2 pkg parentMove")
		f.expectTree(tree{"pkg": directory, "pkg/sub": directory, "pkg/sub/a": "1\n"})
		expectEqual(t, f.undoAndListSkipped(undo), "all, 2 pkg parentMove")
		f.undo(journal.Undo{ID: moveID})
		undo.Paths = []string{f.path("lib/sub")}
		_, err := f.tryUndo(undo)
		expectEqual(t, err, types.ErrNothingToUndo)
	}
}
