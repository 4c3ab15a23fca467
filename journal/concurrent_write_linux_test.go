package journal_test

import (
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
)

// A first write makes the commit roll back, and a second writer has the new file open by then.
func TestConcurrentWriteDuringRollbackIsPreserved(t *testing.T) {
	var f *fixture
	var saving sync.WaitGroup
	exchanges := 0
	f = newFixtureWith(t, tree{"a": "start"}, journal.Options{Disk: fsops.Disk{Intercept: func(op, _ string, call func() error) error {
		if op != "exchange" {
			return call()
		}
		exchanges++
		switch exchanges {
		case 1:
			f.writeFiles(tree{"a": "first save"})
		case 2:
			file, err := os.OpenFile(f.path("a"), os.O_WRONLY, 0)
			treetest.Must(t, err)
			saving.Go(func() {
				time.Sleep(20 * time.Millisecond)
				_, err := file.WriteString("second save")
				if err := errors.Join(err, file.Close()); err != nil {
					t.Error(err)
				}
			})
		}
		return call()
	}}})
	err := f.tryCommit(write("a", "server"))
	saving.Wait()
	expectError(t, err, "another program")
	f.expectTree(tree{"a": "second save"})
	displaced, err := f.readContent(f.getHistory()[0].ID, "a", true)
	treetest.Must(t, err)
	expectEqual(t, displaced, "first save")
}
