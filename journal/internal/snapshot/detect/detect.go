package detect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/journal/internal/history"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/scan"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/worktree"
)

// Request describes one scan. If there is no journal, nothing is done. Both functions run under the lock.
type Request struct {
	// FirstScanTimeout limits the wait for another process's first scan of a root. Zero means no limit.
	FirstScanTimeout time.Duration
	// Destroyed are the paths that a command is about to destroy, for [Result.Unsavable].
	Destroyed []string
	// Select returns what to scan. It is called for each attempt, and must commit what it writes.
	Select func(*store.Tx) (Selection, error)
	// Record commits the result's steps, and calls [Result.SaveSnapshots] in its last transaction.
	// If no root is selected, it is called with an empty result in the transaction of Select.
	Record func(*store.Tx, *Result) error
}

// Selection is what one attempt scans.
type Selection struct {
	// Roots may have several with the same path.
	Roots []snapshot.Root
	// Since has, by root, the [fsops.FileClock] of the last scan that the caller knows of.
	// A scan that finds nothing leaves no snapshot, so this can be later than the last one.
	Since map[string]int64
	// Commands are the command lines of the calls that have been running in the roots.
	Commands []string
}

// detector holds the state of one [Run].
type detector struct {
	Request
	ctx     context.Context
	journal *txn.Journal
	// viewer is that of the current attempt.
	viewer store.Viewer
	reader *snapshot.Reader
	saver  *store.Saver
	// dropCount is [store.Retention.DropCount] when the reader was created.
	dropCount uint64
	// indexes are from the attempts so far, by root, so that a repeated scan reads only what is new.
	indexes        map[string]*scan.Index
	firstScanLocks []*flock.Flock

	// Each attempt resets these.
	commands  []string
	roots     []*scannedRoot
	lastID    uint64
	startTime int64 // by the journal's clock
	clock     int64 // [fsops.FileClock] at startTime
}

// scannedRoot is the state of one root during an attempt.
type scannedRoot struct {
	scan.Target
	// own is the root's last snapshot. Without one, Base is the last snapshot of a directory above it.
	own *snapshot.Snapshot
	// afterID is the last change that Base includes, and steps are those recorded since.
	afterID uint64
	steps   []*history.RecordedStep
	// since is the file clock at the last known scan.
	since int64
	// baseHeadStates are those of Base, and headStates the current ones. Both are nil unless followsHead holds.
	baseHeadStates, headStates []git.HeadState
	// isSaved means that own is the result of this scan.
	isSaved bool
}

// Run scans, compares and records.
func Run(ctx context.Context, j *txn.Journal, request Request) error {
	const firstScanPollInterval = 100 * time.Millisecond
	d := &detector{Request: request, ctx: ctx, journal: j}
	defer d.unlockFirstScans()
	for start := time.Now(); ; time.Sleep(firstScanPollInterval) {
		err := j.Retry(ctx, d.attempt)
		if !errors.Is(err, ErrFirstScanRunning) || d.FirstScanTimeout > 0 && time.Since(start) > d.FirstScanTimeout {
			return txn.IgnoreNoJournal(err)
		}
	}
}

func (d *detector) attempt(viewer store.Viewer) error {
	d.viewer = viewer
	if err := viewer(d.prepare); err != nil || len(d.roots) == 0 {
		return err
	}
	result, scanErr := d.scanAndCompare()
	err := viewer(func(tx *store.Tx) error {
		// A tree object that a compaction has just dropped reads as corrupt, so staleness takes precedence.
		if err := cmp.Or(d.checkNotStale(tx), scanErr); err != nil {
			return err
		}
		if err := d.saver.Finish(tx); err != nil {
			return err
		}
		if err := d.Record(tx, result); err != nil {
			return err
		}
		d.saveIndexes()
		return nil
	})
	if scanErr != nil {
		d.saver = nil
	}
	return err
}

// viewJournal is a [store.Viewer] that remains valid across attempts.
func (d *detector) viewJournal(fn func(*store.Tx) error) error { return d.viewer(fn) }

// prepare selects the roots, and notes the journal's position.
func (d *detector) prepare(tx *store.Tx) error {
	if d.saver == nil || d.hasLostContents(tx) {
		d.saver, d.reader = tx.NewSaver(d.viewJournal), snapshot.NewReader(d.ctx, d.viewJournal)
		d.indexes, d.dropCount = map[string]*scan.Index{}, tx.Retention().DropCount
	}
	selection, err := d.Select(tx)
	if err != nil {
		return err
	}
	d.commands, d.roots = selection.Commands, nil
	d.lastID, d.startTime, d.clock = tx.LastID(), d.journal.Now().UnixNano(), fsops.FileClock()
	if len(selection.Roots) == 0 {
		return d.Record(tx, d.newResult())
	}
	loaded := map[string]*scan.Index{}
	for _, root := range snapshot.DeduplicateRoots(selection.Roots) {
		if root.Path == "" || fsops.Within(root.Path, d.journal.Dir) {
			return fmt.Errorf("cannot scan %q: expected a path outside the state directory %s", root.Path, d.journal.Dir)
		}
		r := &scannedRoot{Root: root, Index: d.indexes[root.Path], afterID: tx.Retention().PrunedThrough, since: selection.Since[root.Path]}
		if r.own, r.Base, err = findBase(tx, root.Path); r.Base != nil {
			r.afterID, r.since = r.Base.After, max(r.since, r.Base.Clock)
		}
		if r.Base != nil && r.Index == nil {
			r.Index, err = d.loadIndex(tx, root, loaded)
		}
		if err != nil {
			return err
		}
		d.roots = append(d.roots, r)
	}
	return d.lockFirstScans()
}

// hasLostContents reports whether a compaction or forget may have dropped contents that the scan takes to be saved.
func (d *detector) hasLostContents(tx *store.Tx) bool {
	return d.saver.IsStale(tx) || tx.Retention().DropCount != d.dropCount
}

// findBase returns the last snapshot of path, and that or else the last snapshot of a directory above it.
func findBase(tx *store.Tx, path string) (own, base *snapshot.Snapshot, err error) {
	if own, err = snapshot.FindLast(tx, path, snapshot.Latest); own != nil || err != nil {
		return own, own, err
	}
	covering, err := snapshot.FindCovering(tx, path, snapshot.Latest)
	return nil, cmp.Or(covering...), err // the first is the newest
}

// loadIndex returns the innermost valid index that covers root, or nil. loaded has those that were read already, by their root.
func (d *detector) loadIndex(tx *store.Tx, root snapshot.Root, loaded memo.Map[string, *scan.Index]) (*scan.Index, error) {
	if root.Kind != snapshot.Tree {
		if info, _, _ := fsops.Lstat(root.Path); info.Kind != fsops.Directory {
			return nil, nil
		}
	}
	for path := range fsops.Ancestors(root.Path) {
		if index := loaded.Get(path, func() *scan.Index { return scan.LoadIndex(d.journal.Dir, path) }); index != nil {
			// The journal has the index's contents only as long as it has the snapshot.
			owner, err := snapshot.FindLast(tx, path, index.Snapshot)
			if owner != nil && owner.Position() == index.Snapshot || err != nil {
				return index, err
			}
		}
	}
	return nil, nil
}

// scanAndCompare scans the roots, and compares them with what the journal has recorded around them.
func (d *detector) scanAndCompare() (*Result, error) {
	targets := make([]*scan.Target, len(d.roots))
	for i, r := range d.roots {
		targets[i] = &r.Target
	}
	if err := scan.Run(d.ctx, d.journal, d.reader, d.saver, d.clock, targets); err != nil {
		return nil, err
	}
	for _, r := range d.roots {
		d.indexes[r.Path], r.steps = r.Index, d.reader.ReadSteps(r.Path, r.afterID, d.lastID)
		if r.followsHead() {
			r.baseHeadStates = cmp.Or(r.Base, &snapshot.Snapshot{}).HeadStates
			r.headStates = worktree.ReadHeadStates(r.Ignores, r.baseHeadStates...)
		}
	}
	result, err := d.compare()
	return result, cmp.Or(d.reader.Err(), err)
}

// checkNotStale returns [store.ErrStale] if what the scan saw may be older than something that has been recorded.
func (d *detector) checkNotStale(tx *store.Tx) error {
	// The scan may have seen a change that was applied in part and then rolled back.
	if hasRollback, err := tx.HasRollbackAfter(d.lastID); hasRollback || err != nil || d.hasLostContents(tx) {
		return cmp.Or(err, store.ErrStale)
	}
	for _, r := range d.roots {
		if _, base, err := findBase(tx, r.Path); err != nil || base.Position() != r.Base.Position() {
			return cmp.Or(err, store.ErrStale)
		}
		if id, err := tx.Next(d.lastID, history.TermsAround(r.Path)...); id != 0 || err != nil {
			return cmp.Or(err, store.ErrStale)
		}
	}
	return nil
}

// saveIndexes ignores errors, since a missing index only makes the next scan slower.
func (d *detector) saveIndexes() {
	for _, r := range d.roots {
		if r.isSaved && r.Index != nil && r.Kind != snapshot.NamedFile && r.Index.Snapshot != r.own.Position() {
			r.Index.Snapshot = r.own.Position()
			_ = r.Index.Save(d.journal.Disk, d.journal.Dir)
		}
	}
}
