package detect

import (
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Result is what a scan found.
type Result struct {
	// Snapshots are the states of the roots, outer before inner. They are not stored yet.
	Snapshots []*snapshot.Snapshot
	// Steps lead from the expected state to the scanned one. Their Ignored fields are set.
	Steps []store.Step
	// RecordedAt has the time of each change that one of Steps precedes, by ID.
	RecordedAt map[uint64]int64
	// Heads describe the work trees whose HEAD moved.
	Heads []types.Head
	// HeadStates are the current states of the work trees in and around the scanned trees.
	HeadStates []git.HeadState
	// Unsaved lists, in path order, what became unsaved, and what was unsaved and has been changed or removed.
	Unsaved []types.UnsavedPath
	// Unsavable lists what undofs cannot save of [Request.Destroyed]: what is too large, credentials, and the journal.
	Unsavable []types.UnsavedPath
	// Unscanned lists the roots that no snapshot covered, so that their changes could not be found.
	Unscanned []string
	// ChangedSettings are the changed settings in usable repository metadata that have no step.
	// ChangedMetadata are the other paths there that existed and have changed.
	ChangedSettings, ChangedMetadata []string
	// Clock is [fsops.FileClock] at the start of the scan.
	Clock int64

	roots []*scannedRoot
	// workTrees has the roots of the work trees that existed both before and after, as a set.
	workTrees map[string]bool
}

func (d *detector) newResult() *Result {
	result := &Result{roots: d.roots, RecordedAt: map[uint64]int64{}, Clock: d.clock, workTrees: map[string]bool{}}
	for _, r := range d.roots {
		result.Snapshots = append(result.Snapshots, &snapshot.Snapshot{
			Root: r.Path, Kind: r.Kind, After: d.lastID, Time: d.startTime, Item: r.Item, Clock: d.clock, HeadStates: r.headStates,
		})
		result.HeadStates = appendHeadStates(result.HeadStates, r.headStates)
		if r.Base == nil {
			result.Unscanned = append(result.Unscanned, r.Path)
		}
		for _, state := range r.headStates {
			if hasHeadState(r.baseHeadStates, state.Root) || fsops.Within(r.Path, state.Root) {
				result.workTrees[state.Root] = true
			}
		}
	}
	result.Unsavable = d.listUnsavable()
	return result
}

func (d *detector) listUnsavable() (unsavable []types.UnsavedPath) {
	isDestroyed := map[string]bool{}
	for _, path := range d.Destroyed {
		isDestroyed[path] = true
		if info, _, _ := fsops.Lstat(path); fsops.Overlap(path, d.journal.Dir) && info.Kind != fsops.Absent {
			unsavable = append(unsavable, types.UnsavedPath{Path: d.journal.Dir, Reason: types.JournalDirectory})
		}
	}
	for _, r := range d.roots {
		// A root is wider than its target if that is inside repository metadata.
		isInRoot := func(path string) bool { return fsops.Within(path, r.Path) }
		if r.Kind == snapshot.DestroyedPath && (isDestroyed[r.Path] || r.Item.IsDirectory() && slices.ContainsFunc(d.Destroyed, isInRoot)) {
			unsavable = append(unsavable, d.reader.NewNode(r.Item).ListUnsaved(r.Path)...)
		}
	}
	reasons := []types.UnsavedReason{types.JournalDirectory, types.OverSavedBytes, types.TooManyEntries, types.Credentials}
	unsavable = slices.DeleteFunc(unsavable, func(path types.UnsavedPath) bool { return !slices.Contains(reasons, path.Reason) })
	return snapshot.SortByPath(unsavable)
}

// SaveSnapshots stores the snapshot of each root that has changed. afterID is the last change that the scan records.
func (r *Result) SaveSnapshots(tx *store.Tx, afterID uint64) error {
	for i, root := range r.roots {
		root.isSaved = true
		own := root.own
		isUnchanged := own != nil && len(root.steps) == 0 && own.Item.Equal(&root.Item) && own.Kind == root.Kind &&
			slices.Equal(own.HeadStates, root.headStates)
		// The snapshot of a named directory is valid only until the next scan of its tree, so it is renewed.
		if isUnchanged && (root.Kind != snapshot.DestroyedPath || !root.Item.IsDirectory()) {
			continue
		}
		root.own, r.Snapshots[i].After = r.Snapshots[i], afterID
		if err := snapshot.Add(tx, root.own); err != nil {
			return err
		}
	}
	return nil
}

// FindWorkTree returns the root of the innermost git work tree that contains path and existed both before and after
// the changes, or "". A nested work tree that was created or removed counts as part of the one around it.
func (r *Result) FindWorkTree(path string) string {
	for dir := range fsops.Ancestors(path) {
		if r.workTrees[dir] {
			return dir
		}
	}
	return ""
}
