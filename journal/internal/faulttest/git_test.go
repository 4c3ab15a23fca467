package faulttest

import (
	"fmt"
	"syscall"
	"testing"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// describeRepository returns the refs, the index and the tracked files of the fixture's work tree.
func (f *fixture) describeRepository() string {
	return gittest.Sh(f.t, f.work, "git for-each-ref; git stash list --format=%H; git ls-files --stage; git status --short; cat a b")
}

// TestUndoOfRefsIsAtomic stops an undo at each of its disk calls, which include its git commands.
// After recovery, the files, refs and index must all be as before the undo, or all as after it.
func TestUndoOfRefsIsAtomic(t *testing.T) {
	gittest.Home(t)
	t.Setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z") // so that every fixture has the same commit IDs
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	const history = `git init -q --template= -b main .; git add -A; git commit -qm first; git branch idea
		echo second >> a; echo second >> b; git commit -qam second; echo stashed >> a; git stash -q`
	for name, command := range map[string]string{
		"refs and files": "git reset -q --hard HEAD~1; git branch -qD idea; git stash drop -q",
		"one ref only":   "git branch -qD idea",
		"one file":       "echo staged >> a; git add a",
	} {
		t.Run(name, func(t *testing.T) {
			var before, after string
			s := &sweep{t: t}
			s.setup = func(f *fixture, j *journal.Journal) error {
				gittest.Sh(t, f.work, history)
				after = f.describeRepository()
				_, err := j.BeginCapture(ctx, types.Capture{Origin: origin, Call: "call", Project: f.work})
				treetest.Must(f, err)
				gittest.Sh(t, f.work, command)
				before = f.describeRepository()
				return endCapture(f, j)
			}
			s.withFixture("with no fault", func(f *fixture) {
				counter := &fault{at: never}
				treetest.Must(f, f.run(counter, undo))
				s.ops = counter.ops
			})
			s.forEachCrashPoint(func(at int, e effect) {
				faults := map[string]*fault{"killed": newKillFault(at, e), "one I/O error": {at: at, effect: e, err: syscall.EIO}}
				for kind, injected := range faults {
					if e == torn || !isSampled(uint32(len(s.ops)), name, kind, at, e) && (s.ops[at] != "update repository" || e == none) {
						continue
					}
					s.runCase(fmt.Sprintf("%s at call %d (%s) %s", kind, at, s.ops[at], e), func(f *fixture) {
						acknowledged := f.run(injected, undo) == nil
						treetest.Must(f, f.journal.Recover(ctx))
						if !acknowledged && f.describeRepository() == before {
							treetest.Must(f, undo(f, f.journal))
						}
						if actual := f.describeRepository(); actual != after {
							f.Fatalf("the repository is\n%s\nexpected\n%s", actual, after)
						}
						f.expectValid()
					})
				}
			})
		})
	}
}
