package capture_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func expectError[T error](t *testing.T, err error) T {
	t.Helper()
	typed, found := errors.AsType[T](err)
	if !found {
		t.Fatalf("error = %v, expected a %T", err, typed)
	}
	return typed
}

func TestRestoreSavesTheCurrentStateFirst(t *testing.T) {
	f := newFixture(t, tree{"src/a": "morning", "other": "1"})
	f.runScript("true")
	initialRevision, initialTree := f.getRevision(), f.readTree()
	f.runScript("echo noon > src/a; touch src/new")
	f.writeFiles(tree{"src/a": "typed", "other": "2"})
	before := f.readTree()

	dry, err := f.tryRestore(types.Restore{Path: "src", At: initialRevision, DryRun: true})
	f.must(err)
	if len(dry.Diff().Files) != 2 || len(f.getChanges()) != 1 {
		t.Fatalf("the dry run shows %d files, and the log is %q", len(dry.Diff().Files), f.formatLog())
	}
	f.expectTree(before)

	restored := f.restore("src", initialRevision)
	initialTree["other"] = before["other"]
	f.expectTree(initialTree)
	if f.restore("src", initialRevision).Result != nil {
		t.Fatal("a second restore found something to change")
	}
	f.undo(restored.ID)
	f.expectTree(before)
}

func TestRestoreSkipsUnsavedPaths(t *testing.T) {
	f := newFixtureWithOptions(t, tree{".gitignore": "node_modules", "huge": strings.Repeat("x", 30)}, journal.Options{CapturedFile: 20})
	f.runScript("true")
	initialTree := f.getRevision()
	f.runScript("mkdir -p app/node_modules; touch app/a app/node_modules/x; mv huge app")
	f.expectUnsaved(f.restore(".", initialTree).Skipped, "app/huge not saved", "app/node_modules not saved", "huge not saved")
	if left := f.runShell("find app -type f | sort"); left != "app/huge\napp/node_modules/x\n" {
		t.Fatalf("unexpected remaining files %q", left)
	}
	_, err := f.readContent("huge", initialTree)
	_ = expectError[*types.NotSavedError](t, err)
}

func TestACopyReplacesNothing(t *testing.T) {
	f := newFixture(t, tree{"d/a": "1"})
	f.runScript("true")
	initialTree := f.getRevision()
	for _, name := range []string{"d", "d/a"} {
		if _, err := f.tryRestore(types.Restore{Path: name, At: initialTree, Into: f.path("d")}); err == nil {
			t.Fatalf("the copy of %s was written over the original", name)
		}
	}
	_, err := f.tryRestore(types.Restore{Path: "d/a", At: initialTree, Into: f.path("x/y")})
	f.must(err)
	treetest.Equal(t, tree{"y": directory, "y/a": "1"}, treetest.Read(t, f.path("x")))
}

func TestATimeBeforeTheFirstScanIsRefused(t *testing.T) {
	f := newFixture(t, tree{"a": "1"})
	early := types.Revision{Time: time.Now()}
	_, err := f.readContent("a", early)
	_ = expectError[*types.NotScannedError](t, err)
	f.runScript("echo 2 > a; touch b")
	_, err = f.tryRestore(types.Restore{Path: ".", At: early})
	first := expectError[*types.NotScannedError](t, err).FirstScan
	f.expectContent("a", types.Revision{Time: first}, "1")
	_, err = f.readContent("b", types.Revision{})
	_ = expectError[*types.NotFileError](t, err)
}

func TestPastStateIsInferredFromServerChanges(t *testing.T) {
	f := newFixture(t, tree{"a": "0", "d/moved": "kept", "untouched": "1"})
	start := f.readTree()
	f.writeAsServer("a", "1")
	first := f.readTree()
	f.writeAsServer("new", "1")
	f.must(f.commitAsServer(func(p *journal.Plan) error { return p.Move(f.path("d"), f.path("e")) }))
	f.writeFiles(tree{"a": "by the person"})
	f.expectContent("a", types.Revision{}, "0")
	f.expectContent("a", f.getRevision(), "1")
	f.restore(".", types.Revision{ID: 1})
	f.expectTree(first)
	f.restore(".", types.Revision{})
	f.expectTree(start)
}

func TestOrderIsPreservedIfTheClockIsSetBack(t *testing.T) {
	now := time.Now()
	f := newFixtureWithOptions(t, tree{"a": "0"}, journal.Options{Now: func() time.Time {
		now = now.Add(-time.Second)
		return now
	}})
	f.runScript("printf 1 > a")
	f.runScript("printf 2 > a")
	f.expectLog("one: modified a", "one: modified a")
	f.expectContent("a", types.Revision{ID: 1}, "1")
}

func TestWatchRecordsUntilItIsStopped(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1"})
	watching, stop := context.WithCancel(ctx)
	defer stop()
	scans := 0
	f.must(f.journal.Watch(watching, f.root, func(_ types.ScanResult, err error) {
		f.must(err)
		scans++
		switch scans {
		case 1:
			f.runShell("rm a")
		case 2:
			f.runShell("rm b")
			stop()
		}
	}))
	f.expectLog("outside: deleted a", "outside: deleted b")
}
