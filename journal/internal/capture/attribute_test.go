package capture_test

import (
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestEditsBetweenCallsAreOutsideChanges(t *testing.T) {
	f := newFixture(t, tree{"mine": "1"})
	f.runScript("echo > theirs")
	f.writeAsServer("served", "1")
	f.writeFiles(tree{"mine": "2"})
	f.runScript("true")
	f.writeFiles(tree{"served": "by the person"})
	f.writeAsServer("served", "2")
	f.runScript("true")
	f.expectLog("one: created theirs", "server: created served", "outside: modified mine", "server: modified served", "outside: modified served")
	if changes := f.getChanges(); !changes[2].Outside || changes[0].Outside {
		t.Fatalf("Outside of changes 1 and 3 = %v, %v, expected false, true", changes[0].Outside, changes[2].Outside)
	}
	f.expectContent("served", types.Revision{ID: 4}, "2")
}

func TestFileToolScansOnlyItsFiles(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1", "other": "1"})
	patch := func(script string) {
		call := f.beginCall(types.Capture{Files: []string{f.path("a"), f.path("b"), f.path("new/c")}})
		f.runShell(script)
		f.endCall(call)
	}
	patch("echo 2 > a; mkdir new; mv b new/c; echo 2 > other")
	f.writeFiles(tree{"a": "by the person"})
	patch("true")
	f.expectLog("one: created new, moved new/c, modified a", "outside: modified a")
	for _, step := range f.getChanges()[0].Files {
		if step.MovedIn {
			t.Fatalf("%s: MovedIn = true, expected false for a file that the call named", step.Path)
		}
	}
}

func TestFirstScanFindsChangesSinceLastEntry(t *testing.T) {
	f := newFixture(t, tree{"never known": "1"})
	f.writeAsServer("a", "1")
	f.writeFiles(tree{"a": "2"})
	f.runScript("true")
	f.expectLog("server: created a", "outside: modified a")
}

func TestOpenCallIsUncertain(t *testing.T) {
	for name, trigger := range map[string]func(*fixture){
		"a command reads history": (*fixture).catchUp,
		"the next call begins":    func(f *fixture) { f.beginCallIn("one") },
		"the turn ends":           func(f *fixture) { _, err := f.journal.EndTurn(ctx, types.Agent{Session: "one"}, "", ""); f.must(err) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"src/a": "work"})
			before := f.readTree()
			f.beginCallIn("one")
			f.runShell("rm -r src")
			trigger(f)
			f.expectLog("one?: deleted src/a, deleted src")
			f.undo(1)
			f.expectTree(before)
		})
	}
}

func TestTurnEndsOnlyForegroundCalls(t *testing.T) {
	f := newFixture(t, nil)
	background := f.beginCallIn("one")
	f.runShell("touch early")
	f.endCallWithResult(background, types.CallResult{Background: true})
	f.beginCallIn("one")
	_, err := f.journal.EndTurn(ctx, types.Agent{Session: "one"}, "", "")
	f.must(err)
	f.runShell("touch late")
	f.runScript("touch next")
	f.runShell("touch last")
	_, err = f.journal.ContinueTurn(ctx, types.Agent{Session: "one"}, "", background)
	f.must(err)
	f.runShell("touch mine")
	f.runScript("true")
	f.expectLog("one: created early", "one?: created late", "one: created next", "one?: created last", "outside: created mine")
}

func TestCallEndsAtProcessExitOrTimeout(t *testing.T) {
	now := time.Now()
	f := newFixtureWithOptions(t, nil, journal.Options{Now: func() time.Time { return now }})
	exitedProcess := exec.Command(os.Args[0], "-test.run=none")
	f.must(exitedProcess.Run())
	for _, pid := range []int{exitedProcess.Process.Pid, 0} {
		f.beginCall(types.Capture{Session: "lost", PID: pid})
		if pid == 0 {
			now = now.Add(2 * time.Hour)
		}
		f.writeFiles(tree{"left": strconv.Itoa(pid)})
		next := f.beginCall(types.Capture{})
		f.writeFiles(tree{"next": strconv.Itoa(pid)})
		f.endCall(next)
	}
	f.expectLog("lost?: created left", "one: created next", "outside: modified left", "one: modified next")
}

func TestExpiredCallAcceptsClosingEvent(t *testing.T) {
	now := time.Now()
	f := newFixtureWithOptions(t, nil, journal.Options{Now: func() time.Time { return now }})
	call := f.beginCallIn("slow")
	now = now.Add(2 * time.Hour)
	f.catchUp()
	f.runShell("touch mine")
	f.runScript("true")
	f.runShell("touch theirs")
	f.endCall(call)
	f.expectLog("outside: created mine", "slow: created theirs")
}

func TestOverlappingCallRecordsRivalSession(t *testing.T) {
	f := newFixture(t, nil)
	first, second := f.beginCallIn("first"), f.beginCallIn("second")
	f.runShell("touch a")
	f.endCall(second)
	f.runShell("touch b")
	f.endCall(first)
	first, second = f.beginCallIn("same"), f.beginCallIn("same")
	f.runShell("touch c")
	f.endCall(second)
	f.endCall(first)
	f.expectLog("second?first: created a", "first: created b", "same: created c")
}

func TestParallelCallsOfOneSessionAreCertain(t *testing.T) {
	f := newFixture(t, nil)
	first := f.beginCallIn("one")
	f.runShell("touch a")
	f.runScript("touch b")
	f.expectLog("one?: created a", "one: created b")
	f.endCall(first)
	f.expectLog("one: created a", "one: created b")
}

func TestNamedFileWinsOverOpaqueCall(t *testing.T) {
	f := newFixture(t, tree{"a": "1"})
	shell := f.beginCallIn("shell")
	f.beginCall(types.Capture{Session: "tool", Files: []string{f.path("a")}})
	f.runShell("echo 2 > a; touch b")
	f.endCall(shell)
	f.expectLog("tool?: modified a", "shell: created b")
}

func TestChangesBeforeCommandStartAreOutside(t *testing.T) {
	f := newFixture(t, tree{"mine": "1", "notes/old": "1", "src/a": "1", "b": "1"})
	f.runShell("mkdir ../elsewhere; echo 1 > ../elsewhere/x")
	time.Sleep(50 * time.Millisecond) // file timestamps are coarse, and a directory created in the tick of the opening scan counts as new
	call := f.beginCallIn("one")
	f.runShell("echo 2 > mine; rm notes/old; mkdir new; echo 1 > new/mine; echo 2 > src/a")
	time.Sleep(1200 * time.Millisecond)
	started := time.Now()
	f.runShell("rm b; echo 1 > new/theirs; mv src lib; mv ../elsewhere .")
	f.endCallWithResult(call, types.CallResult{Duration: time.Since(started)})
	f.expectLog("outside: modified mine, created new, created new/mine, deleted notes/old",
		"one: moved lib, deleted b, created elsewhere, created elsewhere/x, modified lib/a, created new/theirs")
}

func TestBeginAndEndAreIdempotent(t *testing.T) {
	f := newFixture(t, nil)
	for range 2 {
		_, err := f.journal.BeginCapture(ctx, types.Capture{Session: "one", Call: "call", Project: f.root})
		f.must(err)
	}
	f.runShell("touch a")
	if f.endCall("call").Unknown {
		t.Fatal("first end: Unknown = true, expected false")
	}
	f.runShell("touch mine")
	if !f.endCall("call").Unknown {
		t.Fatal("second end: Unknown = false, expected true")
	}
	f.expectLog("one: created a")
}

func TestMovedInMarksOnlyExternalFiles(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1", "c": "2", "d": "3"})
	f.runShell("mkdir ../far; echo 1 | tee ../only ../over ../linked ../copied ../far/x")
	if _, created, _ := fsops.Stat(f.root); created == 0 {
		t.Skip("this disk keeps no creation times")
	}
	waitForStableTimestamps()
	f.runScript("mv ../only ../far .; mv ../over a; ln ../linked .; cp -p ../copied .; mv b c; echo > ../made; mv ../made .; sed s/3/4/ d > t; mv t d")
	movedIn := tree{}
	for _, step := range f.getChanges()[0].Files {
		if step.MovedIn {
			movedIn[step.Path[len(f.root)+1:]] = ""
		}
	}
	treetest.Equal(t, tree{"only": "", "far/x": "", "a": ""}, movedIn)
}

func TestRenamedProjectIgnoresEarlierHistoryOfItsPath(t *testing.T) {
	f := newFixture(t, tree{"draft/a": "1"})
	if _, created, _ := fsops.Stat(f.root); created == 0 {
		t.Skip("this disk keeps no creation times")
	}
	f.endCall(f.beginCall(types.Capture{Project: f.path("draft")}))
	f.writeAsServer("final", "a file")
	f.runShell("rm final; mv draft final")
	call := f.beginCall(types.Capture{Project: f.path("final")})
	f.runShell("rm final/a")
	f.endCall(call)
	f.expectLog("server: created final", "one: deleted final/a")
}

func TestStepsThatFollowHEADAreMarked(t *testing.T) {
	f := newFixture(t, tree{"a": "1\n"})
	f.runShell("git init -q -b main; git add -A; git commit -qm first; git branch old; echo 2 > a; git commit -qam second")
	f.runScript("git switch -q old; touch own")
	if files := f.getChanges()[0].Files; len(files) != 2 || !files[0].Followed || files[1].Followed {
		t.Fatalf("files = %+v, expected two, of which only the first is Followed", files)
	}
}
