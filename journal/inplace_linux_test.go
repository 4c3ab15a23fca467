package journal_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

func TestOpenDescriptorStaysValidAfterAWrite(t *testing.T) {
	f := newFixture(t, tree{"log": "secret\nline 1\n", "other": "old"})
	writer, err := os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0)
	treetest.Must(t, err)
	defer writer.Close()

	result, err := f.journal.Commit(ctx, f.request(replace("log", "secret\n", ""), write("other", "new")))
	treetest.Must(t, err)
	_, err = writer.WriteString("line 2\n")
	treetest.Must(t, err)

	f.expectTree(tree{"log": "line 1\nline 2\n", "other": "new"})
	expectEqual(t, strings.Join(result.Notices, "\n"), f.path("log")+" was rewritten in place, because another program has it open for writing.")
	saved, err := f.readContent(result.ID, "log", true)
	treetest.Must(t, err)
	expectEqual(t, saved, "secret\nline 1\n")
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	return err
}

// The other program has the file open before the truncation, and writes just after the check for writers.
func TestUndoOfAnAppendDoesNotTruncateAnOpenFile(t *testing.T) {
	var f *fixture
	f = newFixtureWith(t, tree{"log": "start\n"}, journal.Options{Disk: fsops.Disk{Intercept: func(op, _ string, call func() error) error {
		if op != "truncate" {
			return call()
		}
		file, err := os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0)
		treetest.Must(t, err)
		defer file.Close()
		refusal := call()
		expectEqual(t, refusal, fsops.ErrShared)
		_, err = file.WriteString("theirs\n")
		treetest.Must(t, err)
		return refusal
	}}})
	f.undo(journal.Undo{ID: f.commit(appendTo("log", "ours\n"))})
	f.expectTree(tree{"log": "start\ntheirs\n"})
}

func TestUndoingAppendsLosesNoLineOfAnotherProgram(t *testing.T) {
	f := newFixture(t, tree{"log": ""})
	var stop atomic.Bool
	var appending sync.WaitGroup
	lines := 0
	appending.Go(func() {
		for ; !stop.Load(); lines++ {
			if err := appendLine(f.path("log"), fmt.Sprintf("theirs %d\n", lines)); err != nil {
				t.Error(err)
			}
			time.Sleep(time.Duration(lines%7) * time.Millisecond)
		}
	})
	for i := range 100 {
		if result, err := f.journal.Commit(ctx, f.request(appendTo("log", fmt.Sprintf("ours %d\n", i)))); err == nil {
			_, _ = f.tryUndo(journal.Undo{ID: result.ID}) // it may be refused, but must lose nothing
		}
	}
	stop.Store(true)
	appending.Wait()

	kept := f.readTree()["log"]
	for _, change := range f.getHistory() {
		saved, _ := f.readContent(change.ID, "log", true)
		kept += saved
	}
	for n := range lines {
		if line := fmt.Sprintf("theirs %d\n", n); !strings.Contains(kept, line) {
			t.Fatalf("%q is in neither the file nor the journal", line)
		}
	}
}
