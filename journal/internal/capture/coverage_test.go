package capture_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"undofs/fsops"
	"undofs/journal"
	"undofs/journal/types"
)

const commitAll = "git init -q --template= -b main; git add -A; git commit -qm first"

func (f *fixture) expectListedUnsaved(expected ...string) {
	f.Helper()
	all, err := f.journal.ListUnsaved(ctx, f.root)
	f.must(err)
	for i := range expected {
		expected[i] += " not saved"
	}
	f.expectUnsaved(all, expected...)
}

func TestIgnoredDataIsSavedAndDependenciesAreNot(t *testing.T) {
	f := newFixture(t, tree{
		".gitignore": "data\nnode_modules\ntarget\n", "data/labels": "1", "data/node_modules/x": "1", "node_modules/x/y": "1",
		"target/CACHEDIR.TAG": "", "target/out": "1", "env/pyvenv.cfg": "", "env/.gitignore": "*", "env/lib/x": "1", "vendor/own": "1",
	})
	f.runScript("true")
	f.expectListedUnsaved("data/node_modules", "env", "node_modules", "target")
	f.expectUnsaved(f.runScript("rm -r data env node_modules target vendor").Unsaved, "data/node_modules removed", "env removed", "node_modules removed", "target removed")
	f.expectLog("one: deleted data/labels, deleted data, deleted vendor/own, deleted vendor, " +
		"unchanged data/node_modules, unchanged env, unchanged node_modules, unchanged target")
}

func TestTrackedFilesAreSavedInIgnoredDirectories(t *testing.T) {
	f := newFixture(t, tree{"node_modules/patched/index.js": "1"})
	f.runShell(commitAll + "; echo node_modules > .git/info-exclude; mkdir .git/info; mv .git/info-exclude .git/info/exclude; echo 1 > node_modules/patched/other.js")
	f.runScript("echo 2 | tee node_modules/patched/*")
	f.runScript("rm node_modules/patched/index.js")
	f.runScript("true")
	f.runScript("git checkout -q .")
	f.runScript("git rm -q node_modules/patched/index.js")
	const name = " node_modules/patched/index.js"
	f.expectLog("one: modified"+name, "one: deleted"+name, "one: created"+name, "one: deleted"+name)
}

func TestIgnoredDirectoryIsScannedOnceAfterExceedingItsQuota(t *testing.T) {
	f := newFixture(t, tree{".gitignore": "data\n", "data/kept": "1", "data/sub/lost": "1"})
	call := f.beginCallIn("one")
	f.runShell("rm data/sub/lost; touch data/sub/huge")
	f.must(os.Truncate(f.path("data/sub/huge"), 101<<20))
	f.expectUnsaved(f.endCall(call).Unsaved, "data not saved")
	f.expectUnsaved(f.runScript("echo 2 > data/kept").Unsaved)
	f.expectLog("one: deleted data/sub/lost")
	f.expectListedUnsaved("data")
	f.runShell("rm -r data/sub")
	f.runScript("echo 3 > data/kept")
	f.expectLog("one: deleted data/sub/lost", "one: modified data/kept")
}

func TestAWorkTreeInALargeIgnoredDirectoryIsSaved(t *testing.T) {
	f := newFixture(t, tree{".gitignore": "space\n", "space/huge": "", "space/clone/a": "1"})
	f.must(os.Truncate(f.path("space/huge"), 101<<20))
	f.runShell("cd space/clone; " + commitAll + "; touch untracked")
	waitForStableTimestamps()
	f.runScript("true")
	f.runScript("rm space/clone/untracked")
	f.runScript("rm -rf space/clone")
	f.expectLog("one: deleted space/clone/untracked", "one: unchanged space/clone, deleted space/clone/a, deleted space/clone")
	f.undo(2)
	f.runShell("git -C space/clone fsck; git -C space/clone show HEAD:a")
}

func TestTheWorkTreeOfTheCommandIsScannedToo(t *testing.T) {
	for name, cwd := range map[string]string{"ignored": ".cache/fix", "small and ignored": "trees/fix", "beside the project": "../fix", "no repository": "../plain"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{".gitignore": ".cache\ntrees\n", "sub/a": "1"})
			f.runShell(commitAll)
			if name == "no repository" {
				f.runShell("mkdir ../plain; cp -r sub ../plain")
			} else {
				f.runShell("git worktree add -q " + cwd)
			}
			call := f.beginCall(types.Capture{Cwd: f.path(cwd + "/sub")})
			f.runShell("rm " + cwd + "/sub/a")
			f.endCall(call)
			f.expectLog("one: deleted " + cwd + "/sub/a")
		})
	}
}

func TestDotDirectoriesOfHomeAreNotSaved(t *testing.T) {
	f := newFixture(t, tree{".ssh/key": "1", ".profile": "1", "project/.config/x": "1"})
	t.Setenv("HOME", f.root)
	t.Setenv("USERPROFILE", f.root)
	f.runScript("rm .ssh/key .profile project/.config/x")
	f.expectLog("one: deleted .profile, deleted project/.config/x")
	f.expectListedUnsaved(".ssh")
}

func TestEntryLimitSkipsTheLargestDirectory(t *testing.T) {
	files := tree{"src/a": "1"}
	for i := range 30 {
		files[fmt.Sprint("many/", i)] = "1"
	}
	f := newFixtureWithOptions(t, files, journal.Options{WalkEntries: 20})
	f.runScript("rm src/a many/1")
	f.expectLog("one: deleted src/a")
	f.expectListedUnsaved("many")
}

func TestFileThatExceedsTheLimitKeepsItsEarlierVersion(t *testing.T) {
	f := newFixtureWithOptions(t, tree{"a": "small"}, journal.Options{CapturedFile: 10})
	unsaved := f.runScript("echo far too large now > a").Unsaved
	f.expectUnsaved(unsaved, "a outgrown")
	f.expectLog("one: unchanged a")
	initialTree, err := f.journal.FindRevisionAt(ctx, unsaved[0].LastSaved)
	f.must(err)
	f.restore("a", initialTree)
	f.expectContent("a", f.getRevision(), "small")
}

func TestFileIsSavedUnderAHigherLimit(t *testing.T) {
	f := newFixtureWithOptions(t, tree{"a": "far too large"}, journal.Options{CapturedFile: 10})
	waitForStableTimestamps()
	f.runScript("true")
	f.journal.Close()
	f.journal = f.openJournal(journal.Options{})
	f.expectUnsaved(f.runScript("rm a").Unsaved)
	f.expectLog("one: deleted a")
}

func TestUnreadablePathIsNotRecordedAsDeleted(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("root reads everything, and Windows has no such modes")
	}
	f := newFixture(t, tree{"a": "1", "d/b": "1"})
	f.expectUnsaved(f.runScript("chmod 0 a d").Unsaved, "a outgrown", "d outgrown")
	f.runScript("chmod 700 a d")
	f.runScript("rm a d/b")
	// The first call made both paths unreadable, so its entry lists them as unsaved, with no step that changes a file.
	f.expectLog("one: unchanged a, unchanged d", "one: deleted a, deleted d/b")
}

func TestARemovedRepositoryIsRestoredAndAnExistingOneIsUnchanged(t *testing.T) {
	f := newFixture(t, tree{"tool/a": "1"})
	f.runShell("cd tool; " + commitAll)
	f.runScript("true")
	early := f.getRevision()
	f.runScript("cd tool; echo 2 > a; git commit -qam second")
	late := f.getRevision()
	f.restore(".", early)
	if count := f.runShell("git -C tool rev-list --count HEAD; cat tool/a"); count != "2\n1" {
		t.Fatalf("unexpected commit count %q", count)
	}
	f.runScript("rm -rf tool")
	f.restore("tool", late)
	if subject := f.runShell("cd tool; git fsck; git status --short; git log -1 --format=%s"); subject != "second\n" {
		t.Fatalf("unexpected commit subject %q", subject)
	}
	if log := strings.Join(f.formatLog(), "\n"); strings.Contains(log, ".git") {
		t.Fatalf("a repository is among the steps:\n%s", log)
	}
}

func (f *fixture) stateContains(text string) (found bool) {
	f.must(filepath.WalkDir(f.journal.Dir(), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

func TestForgottenBytesAreNeverSavedAgain(t *testing.T) {
	const secret = "k9Q2xv7LmZp4Tn8R"
	f := newFixture(t, tree{".env": secret, "a": "1"})
	call := f.beginCallIn("one")
	f.must(f.journal.Forget(ctx, f.path(".env"), func(types.Removal) bool { return true }))
	f.runShell("rm a; touch .env")
	f.endCall(call)
	f.runScript("true")
	f.expectListedUnsaved(".env")
	if f.stateContains(secret) {
		t.Fatal("the secret is in the state directory")
	}
	f.undo(f.getChanges()[0].ID)
	f.expectContent("a", f.getRevision(), "1")
}

func TestAScanThatFindsNothingWritesNothing(t *testing.T) {
	var writes atomic.Int64
	f := newFixture(t, tree{"a": "1", "d/b": "1", ".gitignore": "node_modules", "node_modules/x": "1"})
	f.runShell(commitAll)
	waitForStableTimestamps()
	f.beginCallIn("one")
	f.journal.Close()
	f.journal = f.openJournal(journal.Options{Disk: fsops.Disk{Intercept: func(_, _ string, call func() error) error {
		writes.Add(1)
		return call()
	}}})
	f.catchUp()
	if writes.Load() > 0 {
		t.Fatalf("it made %d calls that change the disk", writes.Load())
	}
}

func TestMissingOrCorruptIndexLosesNothing(t *testing.T) {
	for name, corrupt := range map[string]func(path string) error{
		"removed":   os.Remove,
		"truncated": func(path string) error { return os.Truncate(path, 60) },
		"zeroed":    func(path string) error { return os.WriteFile(path, make([]byte, 500), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"a": "1", "d/b": "1", "d/c": "1"})
			waitForStableTimestamps()
			call := f.beginCallIn("one")
			indexes, _ := filepath.Glob(filepath.Join(f.journal.Dir(), "scan-*"))
			f.must(corrupt(indexes[0]))
			f.runShell("mv a moved; echo 2 > d/b")
			f.endCall(call)
			f.expectLog("one: moved moved, modified d/b")
		})
	}
}

func TestScansServersAndPruningRunConcurrently(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	f.runScript("true")
	var all sync.WaitGroup
	repeat := func(work func(round int) error) {
		all.Go(func() {
			for round := range 12 {
				if err := work(round); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for _, name := range []string{"x", "y"} {
		repeat(func(round int) error {
			if _, err := f.journal.BeginCapture(ctx, types.Capture{Session: name, Call: name, Project: f.root}); err != nil {
				return err
			}
			if err := os.Mkdir(f.path(fmt.Sprint(name, round)), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(f.path(name), []byte(fmt.Sprint(name, round)), 0o644); err != nil {
				return err
			}
			_, err := f.journal.EndCapture(ctx, types.Capture{Call: name}, types.CallResult{})
			return err
		})
	}
	repeat(func(round int) error {
		return f.commitAsServer(func(p *journal.Plan) error { return p.Write(f.path("a"), []byte(fmt.Sprint(round+1))) })
	})
	repeat(func(int) error { return f.journal.Prune(ctx, -1, func(types.Removal) bool { return true }) })
	all.Wait()
	log := strings.Join(f.formatLog(), "\n") + "\n"
	if strings.Count(log, "modified a") != 12 || strings.Count(log, "created ") != 2*13 || strings.Contains(log, "deleted") {
		t.Fatalf("something is recorded twice, or not at all:\n%s", log)
	}
}
