package journal_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

func TestStepsSeeSymlinksWhereEarlierStepsLeftThem(t *testing.T) {
	f := newFixture(t, tree{"d/link": treetest.Link("../a"), "a": "1"})
	f.commit(mkdir("x"), write("x/a", "other"), move("d", "x/d"), write("x/d/link", "2"))
	f.expectTree(tree{"a": "1", "x": directory, "x/a": "2", "x/d": directory, "x/d/link": treetest.Link("../a")})
	expectError(t, f.tryCommit(move("x/d/link", "link"), write("link", "out")), "Access denied")
}

func TestFailedJobDoesNotAffectItsGroup(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	var jobs []*journal.Job
	for _, ops := range [][]op{{write("a", "1")}, {write("a", "lost"), remove("missing")}, {replace("a", "1", "2")}} {
		jobs = append(jobs, &journal.Job{Context: ctx, Request: f.request(ops...)})
	}
	f.journal.CommitAll(jobs)
	expectError(t, jobs[1].Err, "ENOENT")
	f.expectTree(tree{"a": "2"})
	f.undo(journal.Undo{ID: jobs[2].Result.ID})
	f.expectTree(tree{"a": "1"})
}

func TestWriteOfIdenticalContentIsRecorded(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "d": directory})
	expectEqual(t, f.describeFiles(f.commit(write("a", "1"), mkdir("d"))), "unchanged a, unchanged d")
}

func TestLimitsAreCheckedBeforeAnyWrite(t *testing.T) {
	f := newFixtureWith(t, tree{"big/a": strings.Repeat("x", 600), "big/b": strings.Repeat("y", 600), "many/1": "", "many/2": "", "many/3": ""},
		journal.Options{SavedBytes: 1000, WalkEntries: 3})
	start := f.readTree()
	expectError(t, f.tryCommit(remove("big")), "more than the limit")
	expectError(t, f.tryCommit(copyTo("many", "more")), "stopped after visiting")
	f.expectTree(start)
	f.commit(move("big", "moved")) // a move saves nothing
}

func TestHistoryByPathAndSessionAcrossTheIndex(t *testing.T) {
	f := newFixture(t, tree{"d": directory})
	var jobs []*journal.Job
	for i := range 450 {
		f.session = fmt.Sprint("s", i%3)
		jobs = append(jobs, &journal.Job{Context: ctx, Request: f.request(write(fmt.Sprint("d/", i%9), fmt.Sprint(i)))})
		if len(jobs) == 50 {
			f.journal.CommitAll(jobs)
			jobs = nil
		}
	}
	for _, c := range []struct {
		query       types.Query
		count, head int
	}{
		{types.Query{Paths: []string{f.path("d/0")}}, 50, 442},
		{types.Query{Paths: []string{f.path("d")}, Before: 100, Limit: 7}, 7, 99},
		{types.Query{Session: "s1", After: 300}, 50, 449},
	} {
		c.query.Boundary = f.boundary
		changes, err := f.journal.History(ctx, c.query)
		treetest.Must(t, err)
		expectEqual(t, [2]int{len(changes), int(changes[0].ID)}, [2]int{c.count, c.head})
	}
}

func TestSmallEditsOfALargeFileAddLittleStorage(t *testing.T) {
	const edits, budgetEach = 60, 20 << 10
	random, lines := rand.New(rand.NewPCG(1, 1)), make([]string, 1<<14)
	for i := range lines {
		lines[i] = fmt.Sprintf("%015x%016x%016x%016x\n", i, random.Uint64(), random.Uint64(), random.Uint64())
	}
	f := newFixture(t, tree{"a": strings.Join(lines, "")})
	size := func() int64 {
		status, err := f.journal.Status(ctx)
		treetest.Must(t, err)
		return status.Bytes
	}
	f.commit(replace("a", lines[0], "first\n"))
	start := size()
	for i := range edits {
		f.commit(replace("a", lines[1+i*271], "edited\n"))
	}
	if grown := size() - start; grown > edits*budgetEach {
		t.Fatalf("%d edits took %d bytes", edits, grown)
	}
	f.undo(journal.Undo{All: true})
	f.expectTree(tree{"a": strings.Join(lines, "")})
}

func TestADryRunInAGroupWritesNothing(t *testing.T) {
	f := newFixture(t, tree{"a": "0"})
	var jobs []*journal.Job
	for _, step := range []op{replace("a", "0", "1"), replace("a", "1", "dry"), replace("a", "1", "2")} {
		jobs = append(jobs, &journal.Job{Context: ctx, Request: f.request(step)})
	}
	jobs[1].DryRun = true
	f.journal.CommitAll(jobs)
	for i, id := range []uint64{1, 0, 2} {
		treetest.Must(t, jobs[i].Err)
		expectEqual(t, jobs[i].Result.ID, id)
	}
	f.expectTree(tree{"a": "2"})
	expectEqual(t, len(f.getHistory()), 2)
}

func TestAPlanOffersOnlyMethodsThatCheckTheBoundary(t *testing.T) {
	var names []string
	for method := range reflect.TypeFor[*journal.Plan]().Methods() {
		names = append(names, method.Name)
	}
	expectEqual(t, strings.Join(names, " "), "Append Copy Delete DeleteEmptyDir Edit MakeDir Move Peek Write")
	f := newFixture(t, nil)
	expectError(t, f.tryCommit(func(p *journal.Plan) error {
		_, err := p.Peek("../state/journal.db", 1)
		return err
	}), "Access denied")
}

func TestAWriteMakesItsDirectoriesInTheSameChange(t *testing.T) {
	f := newFixture(t, tree{"file": ""})
	id := f.commit(write("src/new/a", "1"), appendTo("logs/b", "2"))
	f.expectTree(tree{"file": "", "src": directory, "src/new": directory, "src/new/a": "1", "logs": directory, "logs/b": "2"})
	f.undo(journal.Undo{ID: id})
	expectError(t, f.tryCommit(write("file/below/a", "1")), "ENOTDIR")
	f.expectTree(tree{"file": ""})
}

func TestChangeThatWouldSaveAnExcludedFileIsRefused(t *testing.T) {
	files := tree{"keys": treetest.Directory, "keys/a.pem": "private", "other": "1"}
	f := newFixtureWith(t, files, journal.Options{Exclude: []string{"*.pem"}})
	for _, refused := range []op{
		write("keys/a.pem", "new"), write("b.pem", "new"), appendTo("keys/a.pem", "more"), remove("keys"), copyTo("keys/a.pem", "copy"),
	} {
		expectError(t, f.tryCommit(refused), "matches `exclude`")
	}
	f.expectTree(files)
	f.commit(move("keys", "moved"), write("other", "2"))
}
