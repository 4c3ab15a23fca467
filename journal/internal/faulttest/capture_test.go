package faulttest

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// captureRun is a first capture, a person's edit, and a second call that ends together with another session's file tool.
// The commands run even if the scans fail, as they do under a hook.
type captureRun struct {
	// acknowledgedTrees are the states whose scan was acknowledged.
	acknowledgedTrees []observedTree
}

type observedTree struct {
	at   time.Time
	tree treetest.Tree
}

func shellCall(f *fixture, name string) types.Capture {
	return types.Capture{Origin: origin, Call: name, Project: f.work}
}

func (r *captureRun) act(f *fixture, j *journal.Journal) (failure error) {
	note := func(captured types.ScanResult, err error) {
		failure = cmp.Or(failure, err)
		if err == nil && !captured.Unknown {
			r.acknowledgedTrees = append(r.acknowledgedTrees, observedTree{time.Now(), treetest.ReadWithModes(f, f.work)})
		}
	}
	note(j.BeginCapture(ctx, shellCall(f, "first")))
	treetest.Write(f, f.work, treetest.Tree{"a": "by the first command\n", "new/large": strings.Repeat("more than is read at once\n", 50_000)})
	treetest.Must(f, os.Rename(f.path("tree"), f.path("renamed")))
	note(j.EndCapture(ctx, types.Capture{Call: "first"}, types.CallResult{}))

	treetest.Write(f, f.work, treetest.Tree{"b": "by the person\n"})
	note(j.BeginCapture(ctx, shellCall(f, "second")))
	_, err := j.BeginCapture(ctx, types.Capture{Session: "other", Call: "tool", Files: []string{f.path("a")}})
	treetest.Write(f, f.work, treetest.Tree{"a": "by the file tool\n"})
	treetest.Must(f, os.RemoveAll(f.path("renamed")))
	note(j.EndCapture(ctx, types.Capture{Call: "second"}, types.CallResult{}))
	return cmp.Or(failure, err)
}

// expectAllKept checks that the next scan records what a failed one missed, and that no acknowledged state is lost.
func (r *captureRun) expectAllKept(f *fixture) {
	_, err := f.journal.BeginCapture(ctx, shellCall(f, "next"))
	treetest.Must(f, err)
	recorded := map[string]bool{}
	for _, change := range f.readHistory() {
		for _, step := range change.Files {
			key := fmt.Sprint(step.Path, step.Before, step.After)
			if recorded[key] {
				f.Fatalf("a step on %s is recorded twice: %q", step.Path, f.readState().history)
			}
			recorded[key] = true
		}
	}
	r.acknowledgedTrees = append(r.acknowledgedTrees, observedTree{time.Now(), treetest.ReadWithModes(f, f.work)})
	for _, seen := range r.acknowledgedTrees {
		at, err := f.journal.FindRevisionAt(ctx, seen.at)
		treetest.Must(f, err)
		_, err = f.journal.Restore(ctx, origin, types.Restore{Boundary: f.boundary, Path: f.work, At: at})
		treetest.Must(f, err)
		treetest.Equal(f, seen.tree, treetest.ReadWithModes(f, f.work))
	}
	f.expectValid()
}

func TestCaptureThatIsStopped(t *testing.T) {
	t.Parallel()
	s := &sweep{t: t}
	s.withFixture("with no fault", func(f *fixture) {
		counter := &fault{at: never}
		treetest.Must(f, f.run(counter, new(captureRun).act))
		s.ops = counter.ops
	})
	t.Logf("%d disk calls", len(s.ops))
	s.forEachCrashPoint(func(at int, e effect) {
		faults := map[string]*fault{"dead": newKillFault(at, e)}
		for recurrence, recurs := range recurrences {
			faults["no space "+recurrence] = &fault{at: at, effect: e, err: syscall.ENOSPC, recurs: recurs}
		}
		for name, injected := range faults {
			if e == torn || !isSampled(6, name, at, e) {
				continue
			}
			s.runCase(fmt.Sprintf("%s at call %d %s", name, at, e), func(f *fixture) {
				run := new(captureRun)
				_ = f.run(injected, run.act)
				run.expectAllKept(f)
			})
		}
	})
}
