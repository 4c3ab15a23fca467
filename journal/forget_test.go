package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/spool"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestForgetErasesEveryNameAndBaseline(t *testing.T) {
	early, late := randomText(1, 50_000), randomText(2, 50_000)
	f := newFixture(t, tree{"draft": early, "other": "kept"})
	f.commit(write("draft", "short"), move("draft", "key"))
	f.commit(write("key", late))
	unrelated := f.commit(write("other", "changed"))
	f.capture(func() {})

	treetest.Must(t, f.journal.Forget(ctx, f.path("key"), func(types.Removal) bool { return false }))
	content, err := f.readContent(1, "draft", true)
	treetest.Must(t, err)
	expectEqual(t, content, early)

	treetest.Must(t, f.journal.Forget(ctx, f.path("key"), confirmAll))
	f.expectErased(early[20_000:20_032])
	f.expectErased(late[20_000:20_032])
	_, err = f.readContent(2, "key", false)
	expectError(t, err, "dropped")
	f.undo(journal.Undo{ID: unrelated})
	if actual := f.readTree()["key"]; !strings.HasPrefix(actual, late) {
		t.Errorf("key has %.100q, expected the prefix %.100q", actual, late)
	}
}

func TestForgetFindsABaselinesCopyUnderAnotherName(t *testing.T) {
	for name, c := range map[string]struct {
		since  func(*fixture)
		forget string
	}{
		"same name":    {func(*fixture) {}, "key"},
		"later name":   {func(f *fixture) { f.captureShell("mv key moved") }, "key"},
		"earlier name": {func(f *fixture) { f.commit(move("key", "moved")) }, "moved"},
		"pruned move": {func(f *fixture) {
			f.commit(move("key", "moved"))
			f.beginCall()
			treetest.Must(f.t, f.journal.Prune(ctx, 0, confirmAll))
		}, "key"},
	} {
		t.Run(name, func(t *testing.T) {
			secret := randomText(4, 50_000)
			f := newFixture(t, tree{"key": secret})
			f.capture(func() {})
			c.since(f)
			var removal types.Removal
			treetest.Must(t, f.journal.Forget(ctx, f.path(c.forget), func(r types.Removal) bool { removal = r; return true }))
			f.expectErased(secret[20_000:20_032])
			expectLess(t, 49_999, removal.Bytes)
		})
	}
}

func TestForgetReportsAFailedCompaction(t *testing.T) {
	f := newFixture(t, nil)
	id := f.commit(write("key", "secret"))
	obstacle := filepath.Join(f.journal.Dir(), "compact.lock")
	treetest.Must(t, os.Mkdir(obstacle, 0o700))
	expectError(t, f.journal.Forget(ctx, f.path("key"), confirmAll), "still on the disk")
	expectEqual(t, f.getChange(id).Dropped, true)
	treetest.Must(t, os.Remove(obstacle))
	due, err := f.journal.ClaimRetention(ctx)
	treetest.Must(t, err)
	if !due {
		t.Fatal("ClaimRetention after a failed compaction = false, expected true")
	}
}

// expectErased checks every file of the state directory.
func (f *fixture) expectErased(secret string) {
	f.t.Helper()
	for name, data := range treetest.Read(f.t, f.journal.Dir()) {
		if strings.Contains(data, secret) {
			f.t.Fatalf("%s still holds the secret", name)
		}
	}
}

func TestForgetErasesCommandsAndSavesNothingAgain(t *testing.T) {
	secret := randomText(5, 40)
	f := newFixture(t, tree{"other": "1"})
	run := func(command string, files tree) uint64 {
		call := f.beginCallAs(types.Capture{Command: command, Project: f.root})
		f.writeFiles(files)
		return f.endCall(call).ID
	}
	secretChange := run("echo "+secret+" > key", tree{"key": secret})
	unrelatedChange := run("make", tree{"other": "2"})
	pruned := run("chmod, with "+secret, tree{"key": secret + "more"})
	treetest.Must(t, f.journal.Prune(ctx, 0, confirmAll))
	f.writeFiles(tree{"key": secret + "never scanned"})

	var removal types.Removal
	treetest.Must(t, f.journal.Forget(ctx, f.path("key"), func(r types.Removal) bool { removal = r; return true }))
	expectEqual(t, removal.Commands, 2)
	run("make", tree{"other": "3"})
	f.expectErased(secret)
	expectEqual(t, f.getChange(secretChange).Command+f.getChange(unrelatedChange).Command+f.getChange(pruned).Command, "make")
	expectEqual(t, len(f.getHistory()), 4)
}

func TestForgetKeepsOtherContentsOfAnotherProject(t *testing.T) {
	secret := randomText(6, 1000)
	f := newFixture(t, tree{"a/key": secret, "b/same": secret, "b/work": "work", "b/more": "more"})
	f.endCall(f.beginCallAs(types.Capture{Project: f.path("a")}))
	call := f.beginCallAs(types.Capture{Command: "rm work", Project: f.path("b")})
	treetest.Must(t, f.journal.Forget(ctx, f.path("a/key"), confirmAll))
	treetest.Must(t, os.Remove(f.path("b/work")))
	id := f.endCall(call).ID
	expectEqual(t, f.getChange(id).Command, "rm work")
	f.undo(journal.Undo{ID: id})
	expectEqual(t, f.readTree()["b/work"], "work")
	f.undo(journal.Undo{ID: f.captureShell("rm b/same").ID})
	expectEqual(t, f.readTree()["b/same"], secret)
}

func TestForgetListsCopiesAndKeepsThemUntilTheyAreNamed(t *testing.T) {
	secret := randomText(7, 1000)
	f := newFixture(t, tree{"key": secret, "copy": secret})
	deleted := f.captureShell("rm copy").ID
	var removal types.Removal
	treetest.Must(t, f.journal.Forget(ctx, f.path("key"), func(r types.Removal) bool { removal = r; return true }))
	expectEqual(t, strings.Join(removal.Copies, ","), f.path("copy"))
	f.undo(journal.Undo{ID: deleted})
	expectEqual(t, f.readTree()["copy"], secret)
	treetest.Must(t, f.journal.Forget(ctx, f.path("copy"), confirmAll))
	f.capture(func() {})
	f.expectErased(secret[100:132])
}

func TestForgetCoversTheCurrentContentsOfADirectory(t *testing.T) {
	secret := randomText(8, 1000)
	f := newFixture(t, tree{"secrets/deep/key": "old"})
	f.capture(func() {})
	f.writeFiles(tree{"secrets/deep/key": secret, "secrets/new": secret + "2"})
	treetest.Must(t, f.journal.Forget(ctx, f.path("secrets"), confirmAll))
	f.captureShell("cp secrets/new tmp; mv tmp secrets/new") // a new inode at the same path
	f.captureShell("mv secrets/deep renamed")                // the same inode at a new path
	f.expectErased(secret[100:132])
}

func TestForgetErasesGitObjects(t *testing.T) {
	for name, test := range map[string]struct{ init, before, after string }{
		"loose":                {"", "true", "true"},
		"packed":               {"", "git gc -q", "true"},
		"packed afterwards":    {"", "true", "git gc -q"},
		"SHA-256":              {"--object-format=sha256", "git gc -q", "true"},
		"deleted":              {"", "git rm -q secrets/key; git commit -qm 2", "true"},
		"CRLF in the worktree": {"", "sed 's/$/\r/' secrets/key > tmp; mv tmp secrets/key", "true"},
	} {
		t.Run(name, func(t *testing.T) {
			gittest.Home(t)
			secret := fmt.Sprintf("%x\n", randomText(9, 20))
			f := newFixture(t, tree{"secrets/key": secret})
			// Without compression, the secret is visible in the saved objects.
			gittest.Sh(t, f.root, "git init -q "+test.init+"; git config core.compression 0; git add -A; git commit -qm 1")
			if name == "deleted" {
				f.capture(func() {})
			}
			f.capture(func() { gittest.Sh(t, f.root, test.before) })
			var removal types.Removal
			treetest.Must(t, f.journal.Forget(ctx, f.path("secrets"), func(r types.Removal) bool { removal = r; return true }))
			expectEqual(t, strings.Join(removal.Repositories, ","), f.path(".git"))
			f.capture(func() { gittest.Sh(t, f.root, test.after) })
			f.expectErased(secret[4:36])
		})
	}
}

func TestForgetOfOneRepositoryKeepsAnotherRestorable(t *testing.T) {
	gittest.Home(t)
	f := newFixture(t, tree{"a/file": "of a", "b/file": "of b"})
	for _, name := range []string{"a", "b"} {
		gittest.Sh(t, f.path(name), "git init -q -b main; git add -A; git commit -qm first")
	}
	f.capture(func() {})
	treetest.Must(t, f.journal.Forget(ctx, f.path("a"), confirmAll))
	f.undo(journal.Undo{ID: f.captureShell("rm -rf b").ID})
	expectEqual(t, gittest.Sh(t, f.path("b"), "git show main:file"), "of b")
}

func TestForgetAndPruneCoverCommandsCommentsAndNotes(t *testing.T) {
	const secret = "hunter2-in-every-record"
	for _, isForget := range []bool{true, false} {
		f := newRetentionFixture(t, tree{"key": "old\n"}, 0)
		id := f.commit(write("key", "new\n"))
		review, err := f.journal.Review(ctx, types.Query{Scope: f.scope(), After: id - 1})
		treetest.Must(t, err)
		_, err = review.AddComment(ctx, types.Comment{Path: f.path("key"), Text: secret})
		treetest.Must(t, err)
		treetest.Must(t, spool.New(f.journal.Dir()).PutText("session", "comment", "key: "+secret))
		call := types.Capture{Call: "call", Tool: "Bash", Command: "grep " + secret + " key", Project: f.root}
		call.Agent = &types.Agent{Session: "session"}
		_, err = f.journal.BeginCapture(ctx, call)
		treetest.Must(t, err)
		f.endCall(call)
		if isForget {
			treetest.Must(t, f.journal.Forget(ctx, f.path("key"), confirmAll))
		} else {
			f.commitAtIntervals(40*day, 40*day, 40*day, 40*day, 40*day)
			treetest.Must(t, f.journal.Retain(ctx))
		}
		f.expectErased(secret)
	}
}
