package faulttest

import (
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// listWriteOutcomes yields, by name, some ways in which a power cut may treat the unsynced writes.
func listWriteOutcomes(unsynced []int) iter.Seq2[string, func(write, part int) bool] {
	return func(yield func(string, func(write, part int) bool) bool) {
		more := yield("nothing", func(_, _ int) bool { return false })
		for _, selected := range unsynced {
			more = more && yield(fmt.Sprint("only write ", selected), func(write, _ int) bool { return write == selected })
			more = more && yield(fmt.Sprint("all but write ", selected), func(write, _ int) bool { return write != selected })
		}
		for seed := range 4 {
			more = more && yield(fmt.Sprint("random sectors and names ", seed), func(write, part int) bool {
				return crc32.ChecksumIEEE(fmt.Appendln(nil, seed, write, part, unsynced))%251%2 == 0
			})
		}
	}
}

// powerCutSeries is a series of power cuts.
type powerCutSeries struct {
	from         int // the time of the first
	skippedSync  int // the time of a sync that does nothing, or 0
	acknowledged int // the time at which the change is acknowledged
	sampleRate   uint32
}

// forEachPowerCut reboots the fixture after each power cut that leaves a new state, and calls expect.
func (d *volatileDisk) forEachPowerCut(o powerCutSeries, expect func(acknowledged bool)) {
	f, label := d.fixture, d.fixture.label
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	for time := o.from; time <= d.now(); time++ {
		c := powerCut{time: time, skippedSync: o.skippedSync}
		for outcomeName, keeps := range listWriteOutcomes(d.listUnsyncedWrites(c)) {
			if !isSampled(o.sampleRate, f.name, label, time, outcomeName) {
				continue
			}
			c.keeps = keeps
			remaining, acknowledged := d.listSurvivingFiles(c), time >= o.acknowledged
			if key := hashDiskState(seed, remaining, acknowledged); !seen[key] {
				seen[key] = true
				countCase(f.t)
				f.label = fmt.Sprintf("%s, a power cut after %s that keeps %s", label, d.describeCall(time), outcomeName)
				f.reboot(remaining)
				expect(acknowledged)
			}
		}
	}
	f.label = label
}

func hashDiskState(seed maphash.Seed, remaining []survivingFile, acknowledged bool) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	fmt.Fprint(&hash, acknowledged)
	for _, s := range remaining {
		fmt.Fprint(&hash, s.path, len(s.data))
		_, _ = hash.Write(s.data)
	}
	return hash.Sum64()
}

func (d *volatileDisk) describeCall(time int) string {
	c := d.calls[time-1]
	return fmt.Sprintf("call %d (%s %s)", time, c.op, strings.TrimPrefix(c.path, d.fixture.root))
}

// runTimed runs work in a process with a fault, and returns the time of its response.
func (d *volatileDisk) runTimed(injected *fault, work func(*fixture, *journal.Journal) error) (acknowledged int, err error) {
	err = d.fixture.run(injected, func(f *fixture, j *journal.Journal) error {
		defer func() { acknowledged = d.now() }()
		return work(f, j)
	})
	return acknowledged, err
}

func (f *fixture) expectStateAfterPowerCut(acknowledged bool) {
	if acknowledged && f.erases != "" {
		for name, data := range treetest.Read(f, f.journal.Dir()) {
			if strings.Contains(data, f.erases) {
				f.Fatalf("forgotten bytes are still in %s", name)
			}
		}
	}
	f.expectRecovered(acknowledged)
}

func TestPowerCut(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.withFixture("no fault", func(f *fixture) {
			disk := f.newVolatileDisk()
			acknowledged, err := disk.runTimed(&fault{at: never}, s.act)
			treetest.Must(f, err)
			disk.forEachPowerCut(powerCutSeries{from: 1, acknowledged: acknowledged, sampleRate: uint32(1 + len(s.ops)/8)}, f.expectStateAfterPowerCut)
		})
	})
}

// A change that was refused must not take effect later.
func TestPowerCutAfterAFailedCall(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		s.forEachCrashPoint(func(at int, e effect) {
			if s.group || s.compacts || !isSampled(uint32(2*len(s.ops)), s.name, at, e) {
				return
			}
			s.withFixture(fmt.Sprintf("call %d fails %s", at+1, e), func(f *fixture) {
				disk := f.newVolatileDisk()
				acknowledged, err := disk.runTimed(&fault{at: at, effect: e, err: syscall.EIO}, s.act)
				disk.forEachPowerCut(powerCutSeries{from: at + 1, acknowledged: acknowledged, sampleRate: 8}, func(acknowledged bool) {
					if isApplied := f.expectAtomic(); acknowledged && !isAmbiguous(err) && isApplied != (err == nil) {
						f.Fatalf("applied = %v, but the commit returned %v", isApplied, err)
					}
				})
			})
		})
	})
}

// continueAfterFault lets a new process read the history and set a checkpoint.
// It returns the power cuts during that, and the check for each.
func (d *volatileDisk) continueAfterFault() (powerCutSeries, func(acknowledged bool)) {
	f, from, seen := d.fixture, d.now(), 0
	acknowledged, err := d.runTimed(&fault{at: never}, func(f *fixture, j *journal.Journal) error {
		changes, err := j.History(ctx, types.Query{Scope: f.getScope()})
		treetest.Must(f, err)
		seen = len(changes)
		return j.SetCheckpoint(ctx, f.getScope(), "next")
	})
	treetest.Must(f, err)
	return powerCutSeries{from: from, acknowledged: acknowledged, sampleRate: 8}, func(acknowledged bool) {
		checkpoints, err := f.journal.Checkpoints(ctx, f.getScope())
		treetest.Must(f, err)
		if acknowledged && (len(checkpoints) == 0 || len(f.readHistory()) != seen) {
			f.Fatalf("the checkpoint of the next process, or a change that it read, is lost")
		}
		f.expectAtomic()
	}
}

// The next process must not build on what a dead one left unsynced.
func TestPowerCutAfterAKill(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		for at := range s.ops {
			if !isSampled(uint32(len(s.ops)), s.name, at) {
				continue
			}
			s.withFixture(fmt.Sprintf("killed after call %d", at+1), func(f *fixture) {
				disk := f.newVolatileDisk()
				f.crash(at, whole)
				disk.forEachPowerCut(disk.continueAfterFault())
			})
		}
	})
}

// The completion record is not synced. If it is lost, and the user edits the file
// before undofs next runs, the disk no longer shows that the change was applied.
func TestAcknowledgedChangeSurvivesALaterEdit(t *testing.T) {
	forEachScenario(t, func(s *sweep) {
		if strings.HasPrefix(s.name, "delete empty directory") {
			return // a directory that was made again looks like one that was never deleted
		}
		for _, name := range s.concurrentPaths {
			s.runCase("an edit to "+name, func(f *fixture) {
				disk := f.newVolatileDisk()
				acknowledged, err := disk.runTimed(&fault{at: never}, s.act)
				treetest.Must(f, err)
				f.reboot(disk.listSurvivingFiles(powerCut{time: acknowledged, keeps: func(_, _ int) bool { return false }}))
				f.addLine(name)
				edited, now := treetest.ReadWithModes(f, f.work), f.readState()
				treetest.Equal(f, edited, now.tree)
				if !slices.Equal(now.history, s.after.history) {
					f.Fatalf("an acknowledged change has left the history: %q", now.history)
				}
				f.expectValid()
			})
		}
	})
}
