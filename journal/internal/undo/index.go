package undo

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/git"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// gitComparer compares the planned files of one work tree with their versions in git.
type gitComparer struct {
	*planner
	tree    *workTree
	planned map[string]bool
}

// planIndexUpdate adds the step that removes the reverted content from the index, and that makes
// the index follow a reverted HEAD. If git cannot read the index, it plans nothing.
func (c gitComparer) planIndexUpdate() error {
	ctx, tree := c.reader.Context, c.tree
	if slices.ContainsFunc(tree.reverted, func(run *refRun) bool { return run.Net.Action == types.GitIndexed }) {
		return nil
	}
	staged, _ := tree.DiffIndex(ctx, tree.head.Commit)
	var followed map[string]git.Delta
	if run := tree.revertedHead; run != nil && run.Net.Action != types.GitRestored {
		followed, _ = tree.Diff(ctx, run.Net.Old, run.Net.New)
	}
	update := types.GitUpdate{Action: types.GitIndexed}
	for _, relative := range slices.Sorted(maps.Keys(staged)) {
		delta := staged[relative]
		version, merged := delta.From, []byte(nil)
		if delta != followed[relative] {
			version, merged = c.revertInDelta(relative, delta)
		}
		if merged != nil && !c.request.DryRun {
			ids, err := tree.WriteBlobs(ctx, merged)
			if err != nil {
				return err
			}
			version.Blob = ids[0]
		}
		if version != delta.To {
			update.Index = append(update.Index, types.IndexUpdate{Path: relative, Old: delta.To.String(), New: version.String()})
		}
	}
	if len(update.Index) > 0 && tree.IsIndexLocked() {
		c.builder.AddNotice("The reverted content is still staged, because %s.lock exists; check `git status`.", tree.IndexFile())
	} else if len(update.Index) > 0 {
		c.builder.Record(store.Step{Path: tree.Root, Git: &update})
	}
	return nil
}

// revertInDelta returns delta.To without those of its changes that the undo reverts in the work tree.
// If the content is then neither side's, it is returned as merged, and version has no Blob.
func (c gitComparer) revertInDelta(relative string, delta git.Delta) (version git.Version, merged []byte) {
	path := filepath.Join(c.tree.Root, relative)
	node, err := c.builder.Node(path)
	if err != nil || node.Origin == path && !c.planned[path] || delta.To.Mode == git.Unmerged || delta.To.Mode == git.Submodule {
		return delta.To, nil
	}
	info, _, _ := fsops.Lstat(path)
	existsNow := info.Kind == fsops.File || info.Kind == fsops.Symlink
	existsAfter := node.Kind == fsops.File || node.Kind == fsops.Symlink
	switch {
	case existsNow != existsAfter && existsNow == (delta.To.Blob != ""):
		return delta.From, nil // the undo reverts this creation or deletion
	case !existsNow && !existsAfter && c.planned[path] && delta.From.Blob == "":
		return delta.From, nil // the created file was deleted by hand
	case !existsNow || !existsAfter || delta.To.Blob == "":
		return delta.To, nil
	}
	version = delta.To
	if delta.From.Blob != "" && delta.From.Mode.ApplyTo(node.Meta.Mode)&0o100 == node.Meta.Mode&0o100 {
		version.Mode = delta.From.Mode
	}
	from, fromOK := readRegularBlob(c.tree.blobs, delta.From)
	to, toOK := readRegularBlob(c.tree.blobs, delta.To)
	current, err := fsops.ReadFile(path, txn.MaxDiffable)
	if fromOK && toOK && err == nil && node.Kind == fsops.File {
		reverted, err := c.builder.Bytes(path, node)
		switch merged, ok := mergeStaged(from, to, current, reverted); {
		case err != nil || !ok:
		case bytes.Equal(merged, to):
			return version, nil
		case bytes.Equal(merged, from) && delta.From.Blob != "":
			return git.Version{Mode: version.Mode, Blob: delta.From.Blob}, nil
		default:
			return git.Version{Mode: version.Mode}, append([]byte{}, merged...)
		}
	}
	// Without a merge, only a version that the reverted changes wrote can be removed, and only whole.
	hash := fsops.ContentOf(to).Hash
	wroteVersion := func(step *history.RecordedStep) bool { return step.After.Content.Hash == hash }
	isCurrent := c.tree.index().LookupUnmodifiedBlob(relative, info) == delta.To.Blob
	if !c.request.isPartial() && (isCurrent || slices.ContainsFunc(c.revertedAt[path], wroteVersion)) {
		return delta.From, nil
	}
	return delta.To, nil
}

// mergeStaged applies the edits from current to reverted to staged, but only on the lines where that differs from committed.
// Any other edit restores work that was never staged. It reports false on a conflict, and if any version is binary.
func mergeStaged(committed, staged, current, reverted []byte) (merged []byte, ok bool) {
	if slices.ContainsFunc([][]byte{committed, staged, current, reverted}, diff.IsBinary) {
		return nil, false
	}
	edits := diff.Lines(committed, staged).Edits()
	result := diff.Merge(current, staged, reverted)
	result.Parts = slices.DeleteFunc(result.Parts, func(part diff.Part) bool {
		return !slices.ContainsFunc(edits, func(edit diff.Edit) bool {
			restoresRemovedLines := part.Start == part.End && edit.OldStart < edit.OldEnd
			return overlapsLines(part, edit.NewStart, edit.NewEnd) && (restoresRemovedLines || part.Start < edit.NewEnd && edit.NewStart < part.End)
		})
	})
	return result.Bytes(), len(result.Conflicts()) == 0
}
