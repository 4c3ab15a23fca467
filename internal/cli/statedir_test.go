package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestAFormerJournalIsMovedOnce(t *testing.T) {
	home := t.TempDir()
	treetest.Write(t, home, treetest.Tree{"empty": treetest.Directory, "first/journal.db": "1", "first/journal.log": "log", "second/journal.db": "2"})
	dir := filepath.Join(home, "state", "undofs")
	former := []string{filepath.Join(home, "empty"), filepath.Join(home, "first"), filepath.Join(home, "second")}
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() {
			if actual := migrateJournalDir(dir, former...); actual != dir {
				t.Errorf("a process uses %s", actual)
			}
		})
	}
	starts.Wait()
	treetest.Equal(t, treetest.Tree{"journal.db": "1", "journal.log": "log"}, treetest.Read(t, dir))
	treetest.Equal(t, treetest.Tree{"journal.db": "2"}, treetest.Read(t, former[2]))
	if os.MkdirAll(former[1], 0o700) == nil {
		t.Error("a server that is still running could start another journal in the former directory")
	}
}

func TestAJournalThatCannotMoveStaysInUse(t *testing.T) {
	home := t.TempDir()
	treetest.Write(t, home, treetest.Tree{"old/journal.db": "1", "file": ""})
	old := filepath.Join(home, "old")
	dir := filepath.Join(home, "file", "undofs")
	if runtime.GOOS == "windows" && !treetest.OnWine() { // which renames a directory with open files
		dir = filepath.Join(home, "new")
		inUse, err := os.Open(filepath.Join(old, "journal.db"))
		treetest.Must(t, err)
		defer inUse.Close()
	}
	if actual := migrateJournalDir(dir, old); actual != old {
		t.Errorf("the journal is taken to be in %s", actual)
	}
	treetest.Equal(t, treetest.Tree{"journal.db": "1"}, treetest.Read(t, old))
}
