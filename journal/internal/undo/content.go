package undo

import (
	"bytes"
	"cmp"

	"undofs/fsops"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// revertContent reverts delta in target, whose kind is that of delta.Before or delta.After.
func (r *reverter) revertContent(delta changes.Delta, target location) error {
	node := target.node
	if err := r.builder.Load(node); err != nil {
		return err
	}
	state, body := delta.Before, r.getBodyBefore(delta)
	switch {
	case node.SameContent(delta.Before) || delta.Before.SameContent(delta.After):
		state, body = node.State, node.Body
	case !node.SameContent(delta.After):
		merge, err := r.mergeInverse(delta, target)
		if err = cmp.Or(err, r.checkMerge(merge, delta, target)); err != nil {
			return err
		} else if merge != nil { // otherwise the undo is forced, and restores delta.Before whole
			merged := merge.Bytes()
			state.Content = fsops.ContentOf(merged)
			body = plan.MemoryBody(merged)
		}
	}
	state.Meta = delta.Before.Meta
	if node.Kind == delta.Before.Kind && delta.After.Exists() {
		state.Meta = changes.MergeMeta(delta.Before.Meta, delta.After.Meta, node.Meta)
	} else if node.Kind == delta.Before.Kind && r.createdParents[target.path] == nil && !r.force {
		state.Meta = node.Meta // it has been restored already, with this metadata
	}
	switch {
	case !state.Equal(node.State):
		return r.builder.Set(target.path, state, body)
	case node.Kind == fsops.Directory:
		return nil
	}
	return r.noteNoOp(alreadyReverted)
}

func (r *reverter) getBodyBefore(delta changes.Delta) *plan.Body {
	if delta.Rebuilt != nil {
		return plan.MemoryBody(delta.Rebuilt)
	}
	return plan.StoredBody(r.reader.View, delta.Before.Content)
}

// mergeInverse merges the inverse of delta into the file at target. It returns nil unless all three versions are text.
// A file that delta created counts as empty before it.
func (r *reverter) mergeInverse(delta changes.Delta, target location) (*changes.Merge, error) {
	delta.Before.Kind = cmp.Or(delta.Before.Kind, fsops.File)
	if !delta.IsMergeable() || target.node.Kind != fsops.File || target.node.Body.Size > txn.MaxDiffable {
		return nil, nil
	}
	now, err := r.builder.Bytes(target.path, target.node)
	if err != nil {
		return nil, err
	}
	return delta.RevertIn(r.reader.ReadContent, now)
}

// checkMerge returns the conflict in a result of mergeInverse, unless the undo is forced.
func (r *reverter) checkMerge(merge *changes.Merge, delta changes.Delta, target location) error {
	switch {
	case r.force || merge != nil && len(merge.Conflicts()) == 0:
		return nil
	case !delta.After.Exists():
		return &types.Conflict{Path: target.path, Reason: types.ConflictOccupied}
	case merge == nil:
		return &types.Conflict{Path: target.path, Reason: types.ConflictUnmergeable}
	}
	conflict := &types.Conflict{Path: target.path, Reason: types.ConflictSameLines}
	for _, part := range merge.Conflicts() {
		overlap := types.Overlap{Line: part.Start + 1, Before: string(part.Theirs), After: string(part.Base), Now: string(part.Ours)}
		conflict.Overlaps = append(conflict.Overlaps, overlap)
	}
	return conflict
}

// revertResize reverts an append, or the truncation that undid one.
func (r *reverter) revertResize(delta changes.Delta, target location) error {
	node, start := target.node, delta.Offset()
	before, after, err := delta.ReadSides(r.reader.ReadContent)
	found, readErr := node.Body.Read(start, start+int64(max(len(before), len(after)))+1)
	switch {
	case err != nil || readErr != nil:
		return cmp.Or(err, readErr)
	case bytes.Equal(found, before):
		return r.noteNoOp(alreadyReverted)
	case bytes.HasPrefix(found, after) && node.Body.Size >= start:
		shared := min(len(before), len(after))
		return r.builder.Splice(target.path, node, start+int64(shared), start+int64(len(after)), before[shared:])
	case start == 0:
		return r.revertContent(delta, target)
	}
	return r.mergeEnd(delta, target, before, after)
}

// mergeEnd reverts a resize of a large file, of which only the ends before and after are saved, by a three-way merge of its end.
// It reads at most [plan.MaxEditable] bytes of the file, around the saved end.
func (r *reverter) mergeEnd(delta changes.Delta, target location, before, after []byte) error {
	end := target.node.Body.Size
	offset := max(0, min(delta.Offset()-plan.MaxEditable/2, end-plan.MaxEditable))
	now, err := target.node.Body.Read(offset, min(offset+plan.MaxEditable, end))
	if err != nil {
		return err
	}
	start := min(delta.Offset()-offset, int64(len(now)))
	if index := bytes.Index(now, after); index >= 0 && index == bytes.LastIndex(now, after) {
		start = int64(index) // an earlier edit has shifted the saved lines
	}
	merge, err := delta.RevertIn(r.reader.ReadContent, now[start:])
	switch {
	case err != nil:
		return err
	case !r.force && (merge == nil || len(merge.Parts) == 0 || len(merge.Conflicts()) > 0): // no parts: the saved lines are gone
		return &types.Conflict{Path: target.path, Reason: types.ConflictAppendChanged}
	case merge != nil:
		before, end = merge.Bytes(), offset+int64(len(now))
	}
	return r.builder.Splice(target.path, target.node, offset+start, end, before)
}
