package spool

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

func TestEachSessionTakesLaterRevertsOnce(t *testing.T) {
	spool, now := New(t.TempDir()), time.Now()
	for index, step := range []struct {
		added    []uint64
		session  string
		expected []uint64
	}{
		{nil, "a", nil},
		{[]uint64{9}, "b", nil},
		{[]uint64{10}, "a", []uint64{9, 10}},
		{nil, "a", nil},
		{nil, "b", []uint64{10}},
	} {
		for _, id := range step.added {
			treetest.Must(t, spool.AddRevert(id, now))
		}
		spool.Subscribe(step.session)
		if actual := spool.TakeReverts(step.session, now); !slices.Equal(actual, step.expected) {
			t.Errorf("step %d: session %s took %v, expected %v", index, step.session, actual, step.expected)
		}
	}
}

func TestPutTextReplacesAndRemovesByKey(t *testing.T) {
	spool := New(t.TempDir())
	for _, put := range [][3]string{{"../a", "1", "old"}, {"../a", "1", "new"}, {"../a", "2", "x"}, {"../a", "2", ""}, {"b", "1", "y"}} {
		treetest.Must(t, spool.PutText(put[0], put[1], put[2]))
	}
	for _, expected := range [][]string{{"new"}, nil} {
		if actual := spool.TakeTexts("../a"); !slices.Equal(actual, expected) {
			t.Errorf("took %q, expected %q", actual, expected)
		}
	}
}

func TestConcurrentHooksTakeEachItemOnce(t *testing.T) {
	spool, now := New(t.TempDir()), time.Now()
	spool.Subscribe("s")
	treetest.Must(t, spool.AddRevert(1, now))
	treetest.Must(t, spool.PutText("s", "key", "text"))
	var count atomic.Int64
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() { count.Add(int64(len(spool.TakeReverts("s", now)) + len(spool.TakeTexts("s")))) })
	}
	group.Wait()
	if count.Load() != 2 {
		t.Errorf("took %d items, expected 2", count.Load())
	}
}

func TestRunOnceSharesAResultUntilAnotherCommandRuns(t *testing.T) {
	spool := New(t.TempDir())
	var count atomic.Int64
	for _, step := range []struct{ key, expected string }{{"undo", "1"}, {"redo", "2"}, {"undo", "3"}} {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				if actual := spool.RunOnce("s", step.key, func() string { return fmt.Sprint(count.Add(1)) }); actual != step.expected {
					t.Errorf("%s: got %q, expected %q", step.key, actual, step.expected)
				}
			})
		}
		group.Wait()
	}
}

func TestOldItemsExpire(t *testing.T) {
	spool, now := New(t.TempDir()), time.Now()
	treetest.Must(t, spool.AddRevert(1, now))
	treetest.Must(t, spool.PutText("s", "key", "text"))
	treetest.Must(t, spool.AddRevert(2, now.Add(maxAge+time.Hour)))
	if ids, texts := listIDs(spool.getPath("reverts"), ""), spool.TakeTexts("s"); !slices.Equal(ids, []uint64{2}) || texts != nil {
		t.Errorf("got reverts %v and texts %q, expected [2] and none", ids, texts)
	}
}

func TestTheStateDirectoryIsNotCreated(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	New(dir).Subscribe("s")
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%s was created", dir)
	}
}
