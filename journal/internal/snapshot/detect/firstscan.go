package detect

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/scan"
)

// ErrFirstScanRunning means that another process did not finish the first scan of a root within [Request.FirstScanTimeout].
var ErrFirstScanRunning = errors.New("the first scan is still running")

// lockFirstScans takes a file lock for each tree that has no snapshot yet.
// A first scan reads every file, so other processes wait for its index and do not repeat that.
func (d *detector) lockFirstScans() error {
	d.unlockFirstScans()
	for _, r := range d.roots {
		if r.Kind != snapshot.Tree || r.own != nil {
			continue
		}
		lock := flock.New(scan.GetStatePath(d.journal.Dir, r.Path, ".lock"))
		// The lock only saves work, so the scan goes on if the file cannot be created.
		if isLocked, err := lock.TryLock(); !isLocked && err == nil {
			d.unlockFirstScans()
			return fmt.Errorf("%s: %w", r.Path, ErrFirstScanRunning)
		}
		d.firstScanLocks = append(d.firstScanLocks, lock)
	}
	return nil
}

func (d *detector) unlockFirstScans() {
	for _, lock := range d.firstScanLocks {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
	d.firstScanLocks = nil
}
