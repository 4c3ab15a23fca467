package faulttest

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// TestEverySyncIsNeeded shows that the power cuts would notice if any one sync were missing.
func TestEverySyncIsNeeded(t *testing.T) {
	selected := []string{"create", "replace", "append", "delete", "move", "capture"}
	if isLongRun {
		selected = append(selected, "first change", "create directory", "replace with no exchange", "append to large", "delete empty directory",
			"move directory", "copy tree", "group", "undo", "undo with no exchange", "undo append", "undo delete tree", "undo batch", "forget")
	}
	forEachScenario(t, func(s *sweep) {
		if !slices.Contains(selected, s.name) {
			return
		}
		s.withFixture("no fault", func(f *fixture) {
			disk := f.newVolatileDisk()
			acknowledged, err := disk.runTimed(&fault{at: never}, s.act)
			treetest.Must(f, err)
			for i, sync := range disk.syncs {
				failure := f.catchFailure(func() {
					disk.forEachPowerCut(powerCutSeries{from: sync.time, skippedSync: sync.time, acknowledged: acknowledged, sampleRate: 1}, f.expectStateAfterPowerCut)
				})
				if isRedundant := slices.Contains(redundantSyncs[s.name], i); isRedundant != (failure == "") {
					s.t.Errorf("without sync %d, which is %s, the failure is %q", i, disk.describeCall(sync.time), failure)
				}
			}
		})
	})
}

// redundantSyncs numbers, for each scenario, the syncs that are there for another fault than a power cut alone.
var redundantSyncs = map[string][]int{
	"first change": {0, 4}, // above the state directory, and of the database: for what a killed process left unsynced
	"forget":       {0},    // the tombstones, which must be durable if the compaction then fails
}

// A process that is killed between a write and its sync leaves that sync to the next one.
func TestSyncAfterAKillIsNeeded(t *testing.T) {
	lastWrites := map[string]string{"replace": "journal.db", "append": "b"}
	forEachScenario(t, func(s *sweep) {
		name, selected := lastWrites[s.name]
		if !selected {
			return
		}
		s.withFixture("dead after writing "+name, func(f *fixture) {
			disk := f.newVolatileDisk()
			f.crash(slices.Index(s.files, name), whole)
			next := len(disk.syncs)
			o, expect := disk.continueAfterFault()
			o.skippedSync, o.sampleRate = disk.syncs[next].time, 1
			if f.catchFailure(func() { disk.forEachPowerCut(o, expect) }) == "" {
				s.t.Errorf("no check fails without %s", disk.describeCall(o.skippedSync))
			}
		})
	})
}

// summarizeCalls lists a process's calls up to its exit. It omits writes, and which directory
// or temporary file is synced, since those of a batch are synced in any order.
func summarizeCalls(injected *fault) string {
	var calls []string
	for i, op := range injected.ops {
		switch file, isJournal := strings.CutPrefix(injected.files[i], "journal."); {
		case op == "write":
		case !isJournal:
			calls = append(calls, op)
		case op == "sync":
			calls = append(calls, "["+file+"]")
		}
	}
	return strings.Join(calls, " ")
}

// In a rollback, some syncs matter only if an edit or a second fault follows the power cut, and others only
// remove an ambiguity. This test pins them all, and the three syncs of a successful change.
func TestOrderOfSyncs(t *testing.T) {
	const staged = "[log] create sync "
	replace := scenario{act: commit(write("a", "new a\n"))}
	removeTree := scenario{act: commit(remove("tree"))}
	removeTwo := scenario{act: commit(remove("a"), remove("tree/c"))}
	hideTree := func(f *fixture) { treetest.Must(f, os.Rename(f.path("tree"), f.path("away"))) }
	makeTree := func(f *fixture) { treetest.Write(f, f.path("tree"), treetest.Tree{"theirs": "theirs\n"}) }
	for name, c := range map[string]orderCase{
		"a replacement": {scenario: replace, expected: staged + "exchange remove sync"},
		"a first change": {scenario: scenario{act: replace.act, noJournal: true},
			expected: "sync mkdir sync mkdir sync " + "sync [log] [db] sync " + staged + "exchange remove sync"},
		"a refused replacement": {scenario: replace, fails: "exchange", expected: staged + "exchange [log] exchange sync [log] remove sync [log]"},
		"a refused rename of a directory": {scenario: scenario{act: commit(remove("other")), crossDevice: true},
			expected: "[log] [log] sync [log] sync [log] " + "[log] create sync sync sync remove remove sync"},
		"recovery of a replacement": {scenario: replace, killAt: "exchange", expected: "remove sync"},
		"recovery of an append":     {scenario: scenario{act: commit(appendTo("b", "more\n"))}, killAt: "append", expected: "sync"},
		"recovery of what stands":   {scenario: removeTree, killAt: "remove", expected: "[log] sync"},
		"recovery of what does not": {scenario: removeTree, killAt: "rename",
			expected: "[log] rename sync [log] sync " + "rename sync [log] sync " + "rename rename rename sync sync [log] sync sync [log]"},
		"recovery that keeps a part": {scenario: removeTree, killAt: "rename", beforeRecovery: makeTree,
			expected: "[log] [log] sync [log] sync [log] sync [log] sync [log] sync [log] sync remove remove remove remove remove sync sync [log]"},
		"recovery of what stands, without a directory": {scenario: removeTwo, killAt: "remove", beforeRecovery: hideTree, expected: "[log] sync [log]"},
		"recovery of what does not, without a directory": {scenario: removeTwo, killAt: "rename", beforeRecovery: hideTree,
			expected: "[log] [log] rename sync [log] sync [log]"},
		"recovery that is refused": {scenario: replace, killAt: "exchange", next: &fault{err: syscall.EROFS}, expected: "remove [log] remove sync"},
		"recovery of a compaction": {scenario: scenario{act: prune, compacts: true}, killAt: "write", expected: "[log] remove sync [log] [log] sync [db] sync [log]"},
	} {
		if actual := summarizeCalls(c.recordCalls(t)); actual != c.expected {
			t.Errorf("%s: the calls are\n%s, not\n%s", name, actual, c.expected)
		}
	}
}

// orderCase is a change, and the fault that follows its last call of some kind.
type orderCase struct {
	scenario
	fails, killAt string
	// These follow a kill.
	beforeRecovery func(*fixture)
	next           *fault
	expected       string
}

// recordCalls returns the disk calls of the last process.
func (c orderCase) recordCalls(t *testing.T) *fault {
	s, injected := &sweep{t: t, scenario: c.scenario}, &fault{at: never}
	s.withFixture("no fault", func(f *fixture) { treetest.Must(f, f.run(injected, s.act)) })
	at := -1
	for i, op := range injected.ops {
		if op == cmp.Or(c.fails, c.killAt) {
			at = i
		}
	}
	switch {
	case c.fails != "":
		injected = &fault{at: at, effect: whole, err: syscall.EIO}
		s.withFixture("failing", func(f *fixture) { _ = f.run(injected, s.act) })
	case c.killAt != "":
		injected = cmp.Or(c.next, &fault{at: never})
		s.withFixture("dying", func(f *fixture) {
			_ = f.run(newKillFault(at, whole), s.act)
			if c.beforeRecovery != nil {
				c.beforeRecovery(f)
			}
			treetest.Must(f, f.run(injected, func(_ *fixture, j *journal.Journal) error {
				if c.compacts {
					return j.Retain(ctx)
				}
				return j.Recover(ctx)
			}))
		})
	}
	return injected
}

// The temporary files of a large commit are removed a batch at a time, since its directories cannot all stay open.
func TestEachBatchOfRemovalsIsSynced(t *testing.T) {
	many := treetest.Tree{}
	var steps []step
	for i := range 513 {
		many[strconv.Itoa(i)] = ""
		steps = append(steps, remove(strconv.Itoa(i)))
	}
	(&sweep{t: t}).withFixture("no fault", func(f *fixture) {
		treetest.Write(f, f.work, many)
		counter := &fault{at: never}
		treetest.Must(f, f.run(counter, commit(steps...)))
		if calls := summarizeCalls(counter); !strings.Contains(calls, "remove sync remove") {
			f.Fatalf("the calls are %s", calls)
		}
	})
}
