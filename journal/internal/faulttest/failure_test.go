package faulttest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

var recurrences = map[string]func(first, later call) bool{
	"once":                   nil,
	"for every call":         func(_, _ call) bool { return true },
	"for calls of that kind": func(first, later call) bool { return first.op == later.op },
}

func TestFailingCall(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.forEachCrashPoint(func(at int, e effect) {
			for _, errno := range []syscall.Errno{syscall.ENOSPC, syscall.EIO, syscall.EACCES} {
				for recurrence, recurs := range recurrences {
					// A call that is refused has no effect.
					if e != none && errno == syscall.EACCES || !isSampled(uint32(4+len(s.ops)/2), s.name, at, e, errno, recurrence) {
						continue
					}
					s.runCase(fmt.Sprintf("%v %s from call %d %s", errno, recurrence, at, e), func(f *fixture) {
						f.expectAsReported(f.run(&fault{at: at, effect: e, err: errno, recurs: recurs}, s.act), errno)
					})
				}
			}
		})
	})
}

func isAmbiguous(err error) bool {
	return err != nil && strings.Contains(err.Error(), "the history then shows the outcome")
}

func (f *fixture) expectAsReported(err error, cause syscall.Errno) {
	isOutcomeUnknown := isAmbiguous(err)
	f.label += fmt.Sprintf(" (reported: %v)", err)
	switch {
	case err == nil:
		f.expectRecovered(true)
	case !strings.Contains(err.Error(), cause.Error()):
		f.Fatalf("the error does not name its cause")
	case strings.Contains(err.Error(), ".undofs-"):
		f.Fatalf("the error names a hidden file")
	case f.group:
		f.expectGroupAsReported(isOutcomeUnknown)
	case isOutcomeUnknown || f.compacts: // contents are dropped in one step, and their space is returned in another
		f.expectAtomic()
	default:
		treetest.Equal(f, f.before.tree, treetest.ReadWithModes(f, f.work)) // with no recovery
		if f.expectAtomic() {
			f.Fatalf("a change that returned an error was applied")
		}
	}
}

func (f *fixture) expectGroupAsReported(isOutcomeUnknown bool) {
	changes := f.readHistory()
	for _, id := range f.acknowledged {
		if !slices.ContainsFunc(changes, func(c *types.Change) bool { return c.ID == id }) {
			f.Fatalf("the acknowledged change %d is lost", id)
		}
	}
	if changeCount := len(changes) - len(f.before.history); changeCount != len(f.acknowledged) && !isOutcomeUnknown {
		f.Fatalf("%d changes were recorded, expected the %d that were acknowledged", changeCount, len(f.acknowledged))
	}
	f.expectUndoable()
	f.expectValid()
}

func TestUnreadableDirectoryBlocksNoLaterCommit(t *testing.T) {
	if os.Geteuid() == 0 || runtime.GOOS == "windows" {
		t.Skip("root reads everything, and Windows has no such modes")
	}
	(&sweep{t: t}).withFixture("create", func(f *fixture) {
		treetest.Must(f, os.Chmod(f.path("other"), 0o300))
		if err := commit(write("other/new", "new\n"))(f, f.journal); !errors.Is(err, syscall.EACCES) {
			f.Fatalf("got %v, expected EACCES", err)
		}
		f.expectValid()
		treetest.Must(f, os.Chmod(f.path("other"), 0o700))
	})
}
