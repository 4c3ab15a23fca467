package snapshot

import (
	"cmp"
	"slices"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// LoadView returns a view in which path is as it was last seen by the position at. base is the newest snapshot
// in which path is saved, or else the newest that has scanned it. It is nil if no scan had covered path by then.
func (r *Reader) LoadView(path string, at Position) (view *View, base *Snapshot) {
	view = r.NewView(nil)
	for _, snapshot := range query(r, func(tx *store.Tx) ([]*Snapshot, error) { return FindCovering(tx, path, at) }) {
		replayed := r.replay(snapshot, at)
		n := replayed.Lookup(path)
		if n.isRestorable() {
			return replayed, snapshot
		}
		if base == nil && n.Unsaved != types.NotScanned {
			view, base = replayed, snapshot
		}
	}
	return view, base
}

// replay returns a view of snapshot with the later steps up to at applied.
func (r *Reader) replay(snapshot *Snapshot, at Position) *View {
	view := r.NewView(snapshot)
	for _, step := range r.ReadSteps(snapshot.Root, snapshot.After, at.After) {
		view.Apply(step.Step, step.Dropped)
	}
	return view
}

// MergeInnerRoots adds what scans of roots below dir had saved by at, and v lacks. base is the position of v's snapshot.
func (v *View) MergeInnerRoots(dir string, base, at Position) {
	roots := query(v.reader, func(tx *store.Tx) ([]string, error) { return listRoots(tx, fsops.Join(dir, "")) })
	inner := query(v.reader, func(tx *store.Tx) ([]*Snapshot, error) { return findLastOfEach(tx, roots, at) })
	for _, snapshot := range inner {
		// No later scan updates what was saved only because a command named it, so it may be out of date.
		isOutdated := snapshot.Kind.IsNamedByCommand() && snapshot.Position().Compare(base) < 0
		if !isOutdated && (snapshot.Kind == DestroyedPath || !v.Lookup(snapshot.Root).IsSaved()) {
			v.Merge(v.reader.replay(snapshot, at), snapshot.Root)
		}
	}
}

// InferView returns a view of a path that no scan had covered by the position at. It starts from a later
// snapshot, if any, reverts all steps around path, and applies those up to at.
func (r *Reader) InferView(path string, at Position, later *Snapshot) *View {
	throughID := Latest.After
	if later != nil {
		throughID = later.After
	}
	view, steps := r.NewView(later), r.ReadSteps(path, 0, throughID)
	for _, step := range slices.Backward(steps) {
		view.Apply(step.Inverse(), step.Dropped)
	}
	for _, step := range steps {
		if step.Ref.ID <= at.After {
			view.Apply(step.Step, step.Dropped)
		}
	}
	return view
}

// CheckInferable returns a [types.NotScannedError] unless some change has touched path: one up to
// at, or a later one, which saved the state before it. A time before the first scan is refused.
func (r *Reader) CheckInferable(path string, at Position) error {
	firstChange := query(r, func(tx *store.Tx) (uint64, error) { return tx.Next(0, store.Under(path)) })
	scans := r.listSnapshots(path)
	isChange := at.Time == 0
	if firstChange != 0 && (firstChange <= at.After || isChange || len(scans) == 0 && at.After > 0) {
		return r.err
	}
	notScanned := &types.NotScannedError{Path: path}
	if len(scans) > 0 && scans[0].Time > at.Time && !isChange {
		notScanned.FirstScan = time.Unix(0, scans[0].Time)
	}
	return cmp.Or(txn.IgnoreNoJournal(r.err), error(notScanned))
}
