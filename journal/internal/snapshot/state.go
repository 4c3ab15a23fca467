package snapshot

import (
	"context"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// GetPosition returns the position of a revision.
func GetPosition(at types.Revision) Position {
	switch {
	case at.Before:
		return Position{After: at.ID - 1}
	case at.Time.IsZero():
		return Position{After: at.ID}
	default:
		return Position{After: at.ID, Time: max(at.Time.UnixNano(), 1)}
	}
}

// LoadBefore returns the node of a canonical path as it was last seen before a change.
func LoadBefore(ctx context.Context, viewer store.Viewer, path string, changeID uint64) (*Node, error) {
	r := NewReader(ctx, viewer)
	view, _ := r.LoadView(path, Position{After: changeID - 1, Time: Latest.Time})
	n := view.Lookup(path)
	return n, r.err
}

// StateAt returns the file or symlink at a canonical path as it was last seen at a revision.
// The result reads through viewer, so viewer must remain valid until it has been read.
func StateAt(ctx context.Context, viewer store.Viewer, path string, at types.Revision) (*types.PastState, error) {
	r := NewReader(ctx, viewer)
	n := r.loadFromChange(path, at)
	if !n.IsSaved() {
		view, base := r.LoadView(path, GetPosition(at))
		if base == nil {
			if err := r.CheckInferable(path, GetPosition(at)); err != nil {
				return nil, err
			}
			view = r.InferView(path, GetPosition(at), nil)
		}
		n = view.Lookup(path)
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case n.IsDirectory() || n.IsAbsent():
		return nil, &types.NotFileError{Path: path, Kind: n.State.Kind}
	case n.Unsaved == types.NotScanned:
		return nil, &types.NotScannedError{Path: path}
	case !n.IsSaved():
		return nil, &types.NotSavedError{Path: path, Reason: n.Unsaved, Size: n.Size}
	case n.State.Kind == fsops.Symlink:
		return &types.PastState{Reader: strings.NewReader(n.State.Target), Kind: fsops.Symlink}, nil
	default:
		return &types.PastState{Reader: store.NewReader(viewer, n.State.Content), Kind: fsops.File}, nil
	}
}

// loadFromChange returns the node of path as the change that at names, if any, found or left it. That is
// more exact than a snapshot, which lacks the edits made between a scan and the change.
func (r *Reader) loadFromChange(path string, at types.Revision) *Node {
	if !at.IsChange() {
		return newUnscannedNode()
	}
	view, steps := r.NewView(nil), r.readRecordedSteps(path, at.ID-1, at.ID)
	if at.Before {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if at.Before {
			// A file that was moved to path and then edited is listed under path, so its earlier state is too.
			if n := view.Lookup(path); step.IsMove() && fsops.Within(path, step.Path) && n.IsSaved() && !n.IsAbsent() {
				break
			}
			step.Step = step.Inverse()
		}
		// The step of a directory above path says nothing about the unsaved entries in it.
		if step.Path == path || step.IsMove() || !fsops.Within(path, step.Path) {
			view.Apply(step.Step, step.Dropped)
		}
	}
	return view.Lookup(path)
}
