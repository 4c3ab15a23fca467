package faulttest

import (
	"fmt"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
)

func recoverOnly(_ *fixture, j *journal.Journal) error { return j.Recover(ctx) }

// crash runs the change in a process that is killed at disk call at, and reports whether it was acknowledged.
func (f *fixture) crash(at int, e effect) (acknowledged bool) {
	return f.run(newKillFault(at, e), f.act) == nil
}

func (f *fixture) expectRecovered(acknowledged bool) {
	if isApplied := f.expectAtomic(); acknowledged && !isApplied {
		f.Fatalf("an acknowledged change is lost")
	}
}

func TestCrash(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.t.Logf("%d disk calls", len(s.ops))
		s.forEachCrashPoint(func(at int, e effect) {
			if len(s.ops) < 20 || isSampled(3, s.name, at, e) {
				s.runCase(fmt.Sprintf("killed at call %d %s", at, e), func(f *fixture) { f.expectRecovered(f.crash(at, e)) })
			}
		})
	})
}

// forEachRecoveryCrashPoint runs a case for each call of the recovery that follows setUp, and kills
// the process after that call. A kill before a call is equivalent to one after the previous call.
func (s *sweep) forEachRecoveryCrashPoint(label string, setUp, expect func(*fixture)) {
	for at, isInjected := 0, true; isInjected; at++ {
		if !isSampled(3, s.name, label, at) {
			continue
		}
		stop := func(f *fixture) {
			setUp(f)
			second := newKillFault(at, whole)
			_ = f.run(second, recoverOnly)
			isInjected = second.first != nil
		}
		label := fmt.Sprintf("%s, then after call %d of the recovery", label, at)
		s.runCase(label, func(f *fixture) {
			stop(f)
			expect(f)
		})
	}
}

func TestCrashDuringRecovery(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.forEachCrashPoint(func(at int, e effect) {
			if e == none || !isSampled(uint32(len(s.ops)), s.name, at, e) {
				return
			}
			var acknowledged bool
			s.forEachRecoveryCrashPoint(fmt.Sprintf("killed at call %d %s", at, e),
				func(f *fixture) { acknowledged = f.crash(at, e) },
				func(f *fixture) { f.expectRecovered(acknowledged) })
		})
	})
}

func (f *fixture) expectEditKept() {
	treetest.Must(f, f.journal.Recover(ctx))
	if !strings.Contains(f.readTreeContents(), concurrentLine) {
		f.Fatalf("the edit is gone from the tree")
	}
	f.expectNothingLost()
	f.expectValid()
}

func TestEditBeforeRecovery(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.forEachCrashPoint(func(at int, e effect) {
			for _, name := range s.concurrentPaths {
				if isSampled(uint32(1+len(s.ops)/6), s.name, at, e, name) {
					s.runCase(fmt.Sprintf("killed at call %d %s, then an edit to %s", at, e, name), func(f *fixture) {
						f.crash(at, e)
						f.addLine(name)
						f.expectEditKept()
					})
				}
			}
		})
	})
}

func TestEditBeforeRecoveryThatCrashes(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		for at := range s.ops {
			if len(s.concurrentPaths) == 0 || !isSampled(uint32(len(s.ops)), s.name, at) {
				continue
			}
			name := s.concurrentPaths[at%len(s.concurrentPaths)]
			s.forEachRecoveryCrashPoint(fmt.Sprintf("killed after call %d, an edit to %s", at, name), func(f *fixture) {
				f.crash(at, whole)
				f.addLine(name)
			}, (*fixture).expectEditKept)
		}
	})
}
