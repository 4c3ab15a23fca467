package detect_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"undofs/fsops"
	"undofs/internal/testing/gittest"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/snapshot/scan"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
)

// newJournal returns an empty journal, and a root that contains files.
func newJournal(t *testing.T, files treetest.Tree) (*txn.Journal, snapshot.Root) {
	gittest.Home(t)
	base := fsops.Canonical(t.TempDir())
	root := snapshot.Root{Path: filepath.Join(base, "work")}
	treetest.Write(t, root.Path, files)
	j := &txn.Journal{Dir: filepath.Join(base, "state"), Limits: journal.DefaultLimits, Now: time.Now}
	j.Upgrade = func(*store.Tx) error { return nil }
	j.Store = store.New(j.Dir, time.Minute, fsops.Disk{})
	t.Cleanup(func() { j.Store.Close() })
	treetest.Must(t, j.Create(t.Context()))
	return j, root
}

func TestFirstScanIsAwaitedAndNotRepeated(t *testing.T) {
	j, root := newJournal(t, treetest.Tree{"a": "1"})
	var unscanned []string
	request := detect.Request{
		FirstScanTimeout: 30 * time.Millisecond,
		Select:           func(*store.Tx) (detect.Selection, error) { return detect.Selection{Roots: []snapshot.Root{root}}, nil },
		Record: func(tx *store.Tx, result *detect.Result) error {
			unscanned = append(unscanned, result.Unscanned...)
			return errors.Join(result.SaveSnapshots(tx, 0), tx.Commit())
		},
	}
	lock := flock.New(scan.GetStatePath(j.Dir, root.Path, ".lock"))
	treetest.Must(t, lock.Lock())
	if err := detect.Run(t.Context(), j, request); !errors.Is(err, detect.ErrFirstScanRunning) {
		t.Errorf("with the lock held, Run = %v, expected %v", err, detect.ErrFirstScanRunning)
	}
	request.FirstScanTimeout = 0
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return detect.Run(t.Context(), j, request) })
	}
	treetest.Must(t, errors.Join(lock.Unlock(), group.Wait()))
	if len(unscanned) != 1 {
		t.Errorf("%d scans were the first, expected 1", len(unscanned))
	}
}
