package journal_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func randomText(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func confirmAll(types.Removal) bool { return true }

const day, bulkSize = 24 * time.Hour, 400 << 10

// retentionFixture is a fixture with a clock of its own.
type retentionFixture struct {
	*fixture
	now time.Time
}

func newRetentionFixture(t *testing.T, files tree, keepBytes int64) *retentionFixture {
	a := &retentionFixture{now: time.Now()}
	a.fixture = newFixtureWith(t, files, journal.Options{Now: func() time.Time { return a.now }, KeepBytes: keepBytes})
	return a
}

// commitAtIntervals advances the clock by each pause, and commits a small change after each.
func (a *retentionFixture) commitAtIntervals(pauses ...time.Duration) {
	for _, pause := range pauses {
		a.now = a.now.Add(pause)
		a.commit(write("diary", a.now.String()))
	}
}

// runRetention runs retention as a server would, and returns which of some changes have lost contents.
func (a *retentionFixture) runRetention(ids ...uint64) string {
	a.t.Helper()
	due, err := a.journal.ClaimRetention(ctx)
	treetest.Must(a.t, err)
	if due {
		treetest.Must(a.t, a.journal.Retain(ctx))
	}
	var dropped []bool
	for _, id := range ids {
		dropped = append(dropped, a.getChange(id).Dropped)
	}
	return fmt.Sprint(dropped)
}

func (a *retentionFixture) getSize() int64 {
	status, err := a.journal.Status(ctx)
	treetest.Must(a.t, err)
	return status.Bytes
}

func TestRetentionDropsByAgeAndSizeButKeepsTheLastDay(t *testing.T) {
	a := newRetentionFixture(t, nil, 9*bulkSize/2)
	ids := []uint64{a.commit(write("a", "ancient"))}
	expectEqual(t, a.runRetention(ids...), "[false]")
	a.commitAtIntervals(50*day, 50*day)
	for i := range byte(5) {
		ids = append(ids, a.commit(write("large", randomText(i, bulkSize))))
	}
	expectEqual(t, a.runRetention(ids...), "[true false false false false false]")
	due, err := a.journal.ClaimRetention(ctx)
	treetest.Must(t, err)
	if due {
		t.Fatal("ClaimRetention within an hour of the last run = true, expected false")
	}
	a.commitAtIntervals(day, day)
	expectEqual(t, a.runRetention(ids...), "[true true true true false false]")
	_, err = a.tryUndo(journal.Undo{ID: ids[1]})
	expectError(t, err, "no longer be undone")
	a.undo(journal.Undo{ID: ids[5]})
}

func TestClockJumpDropsNoRecentHistory(t *testing.T) {
	const year = 365 * day
	for name, jumps := range map[string][]time.Duration{
		"ahead":                  {year},
		"ahead, and corrected":   {year, -year},
		"back":                   {-year},
		"back, and corrected":    {-year, year},
		"back at every boot":     {-50 * year, 50 * year, -50 * year, 50 * year, -50 * year, 50 * year},
		"ahead at several boots": {year, -year, year, -year, year, -year},
	} {
		for _, keepBytes := range []int64{1, 1 << 30} {
			t.Run(fmt.Sprint(name, keepBytes), func(t *testing.T) {
				a := newRetentionFixture(t, tree{"only": "copy", "seen": "by a scan"}, keepBytes)
				a.capture(func() {})
				id := a.commit(remove("only"))
				for _, jump := range jumps {
					a.commitAtIntervals(jump, time.Minute)
					treetest.Must(t, a.journal.Retain(ctx))
				}
				expectEqual(t, a.getChange(id).Dropped, false)
			})
		}
	}
}

func TestRetentionDropsWhatCanBeRebuiltFirst(t *testing.T) {
	scanned := func(a *retentionFixture, i byte) string {
		dir := fmt.Sprint("clone", i)
		a.writeFiles(tree{dir + "/large": randomText(10+i, bulkSize)})
		a.endCall(a.beginCallAs(types.Capture{Project: a.path(dir)}))
		return dir
	}
	for name, fill := range map[string]func(*retentionFixture, byte){
		"baselines of idle directories":    func(a *retentionFixture, i byte) { scanned(a, i) },
		"baselines of deleted directories": func(a *retentionFixture, i byte) { treetest.Must(a.t, os.RemoveAll(a.path(scanned(a, i)))) },
		"files that are still there":       func(a *retentionFixture, i byte) { a.commit(write(fmt.Sprint("new", i), randomText(20+i, bulkSize))) },
	} {
		t.Run(name, func(t *testing.T) {
			a := newRetentionFixture(t, tree{"only": randomText(1, bulkSize)}, 3*bulkSize)
			id := a.commit(remove("only"))
			a.commitAtIntervals(day, day)
			for i := range byte(4) {
				fill(a, i)
			}
			expectEqual(t, a.runRetention(id), "[false]")
			a.commitAtIntervals(day, day)
			expectEqual(t, a.runRetention(id), "[false]")
			expectLess(t, a.getSize(), 3*bulkSize+1)
			a.undo(journal.Undo{ID: id})
		})
	}
}

func TestRetentionDropsWhatIsInGitBeforeTheOnlyCopy(t *testing.T) {
	gittest.Home(t)
	a := newRetentionFixture(t, tree{"only": randomText(1, bulkSize), "p/large": randomText(2, 2*bulkSize)}, 3*bulkSize)
	gittest.Sh(t, a.path("p"), "git init -q -b main; git commit -q --allow-empty -m 0; git switch -qc big; git add -A; git commit -qm 1; mv .git ..; echo 'gitdir: ../.git' > .git")
	deleted := a.commit(remove("only"))
	call := a.beginCallAs(types.Capture{Project: a.path("p")})
	gittest.Sh(t, a.path("p"), "git switch -q main")
	switched := a.endCall(call).ID
	a.commitAtIntervals(day, day)
	expectEqual(t, a.runRetention(deleted, switched), "[false true]")
}

func TestRecentlyDeletedDirectoryIsDroppedOnlyOnConfirmation(t *testing.T) {
	a := newRetentionFixture(t, tree{"p/work": randomText(1, bulkSize)}, 1)
	a.endCall(a.beginCallAs(types.Capture{Project: a.path("p")}))
	treetest.Must(t, os.RemoveAll(a.path("p")))
	a.runRetention()
	expectLess(t, bulkSize, a.getSize())
	var removal types.Removal
	treetest.Must(t, a.journal.Prune(ctx, -1, func(r types.Removal) bool { removal = r; return true }))
	expectEqual(t, fmt.Sprint(removal.Directories), fmt.Sprint([]string{a.path("p")}))
	expectLess(t, a.getSize(), bulkSize)
}

func TestPruneKeepsTheSnapshotOfAnOpenCall(t *testing.T) {
	f := newFixture(t, tree{"a": randomText(3, 10_000)})
	start := f.readTree()
	f.capture(func() {
		f.writeFiles(tree{"a": "overwritten"})
		treetest.Must(t, f.journal.Prune(ctx, 0, confirmAll))
	})
	f.undo(journal.Undo{})
	f.expectTree(start)
}

func TestRetentionOverrideAppliesToOtherProcesses(t *testing.T) {
	a := newRetentionFixture(t, tree{"only": "copy"}, 0)
	openWith := func(limits types.Limits) *journal.Journal {
		other, err := journal.Open(a.journal.Dir(), journal.Options{Now: func() time.Time { return a.now }, Limits: limits})
		treetest.Must(t, err)
		t.Cleanup(other.Close)
		return other
	}
	result, err := openWith(types.Limits{KeepFor: 365 * day}).Commit(ctx, a.request(remove("only")))
	treetest.Must(t, err)
	a.commitAtIntervals(40*day, 40*day, 40*day)
	expectEqual(t, a.runRetention(result.ID), "[false]")
	treetest.Must(t, a.journal.Prune(ctx, -1, confirmAll))
	expectEqual(t, a.getChange(result.ID).Dropped, false)

	treetest.Must(t, openWith(types.Limits{KeepFor: 200 * day}).Prune(ctx, -1, confirmAll))
	status, err := a.journal.Status(ctx)
	treetest.Must(t, err)
	expectEqual(t, status.KeepFor, 200*day)
}

func TestRebuildsOfAnIgnoredFileStayWithinTheSizeLimit(t *testing.T) {
	gittest.Home(t)
	const limit = 4 * bulkSize
	a := newRetentionFixture(t, tree{"other/only": randomText(1, bulkSize), "p/.gitignore": "bin\n.env\n", "p/.env": "first"}, limit)
	gittest.Sh(t, a.path("p"), "git init -q --template=")
	deleted := a.commit(remove("other/only"))
	a.commitAtIntervals(day, day)
	build := func(files tree) uint64 {
		call := a.beginCallAs(types.Capture{Project: a.path("p")})
		a.writeFiles(files)
		return a.endCall(call).ID
	}
	edited := build(tree{"p/.env": "second"})
	for i := range byte(15) {
		build(tree{"p/bin": randomText(10+i, bulkSize)})
		expectEqual(t, a.runRetention(deleted, edited), "[false false]")
	}
	if size := a.getSize(); size > limit+limit/5 {
		t.Errorf("the journal takes %d bytes, expected about %d", size, limit)
	}
	warning, err := a.journal.ClaimSizeWarning(ctx)
	if warning != nil || err != nil {
		t.Errorf("got warning %+v and error %v, expected neither", warning, err)
	}
}

func TestExceededSizeLimitIsReportedOnceADay(t *testing.T) {
	a := newRetentionFixture(t, tree{"only": randomText(1, 2*bulkSize)}, bulkSize)
	id := a.commit(remove("only"))
	expectEqual(t, a.runRetention(id), "[false]")
	for _, expected := range []bool{true, false} {
		warning, err := a.journal.ClaimSizeWarning(ctx)
		treetest.Must(t, err)
		expectEqual(t, warning != nil, expected)
	}
}

func TestPruneKeepsTheObjectsOfADeletedBranch(t *testing.T) {
	gittest.Home(t)
	a := newRetentionFixture(t, tree{"file": "main"}, 0)
	gittest.Sh(t, a.root, "git init -q -b main; git add -A; git commit -qm 1; git switch -qc idea; echo idea > file; git commit -qam 2; git switch -q main")
	a.capture(func() {})
	a.now = a.now.Add(10 * day)
	deleted := a.captureShell("git branch -qD idea; git reflog expire --expire=now --all; git gc -q --prune=now").ID
	a.now = a.now.Add(day)
	treetest.Must(t, a.journal.Prune(ctx, 5*day, confirmAll))
	a.undo(journal.Undo{ID: deleted})
	expectEqual(t, strings.TrimSpace(gittest.Sh(t, a.root, "git show idea:file")), "idea")
}
