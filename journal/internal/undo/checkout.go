package undo

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// checkOutRevertedHead updates the files that are unmodified copies from the commit run.Net.New to
// run.Net.Old. It covers files without a reverted step, as after a switch and a reset in one call.
func (p *planner) checkOutRevertedHead(run *refRun) error {
	if run.Net.Action == types.GitRestored || run.saved != nil { // an undo has steps for all its files; a dry run imports no commit
		return nil
	}
	deltas, err := run.tree.Diff(p.reader.Context, run.Net.New, run.Net.Old)
	planned := p.listPlannedPaths()
	for _, relative := range slices.Sorted(maps.Keys(deltas)) {
		if path := filepath.Join(run.tree.Root, relative); !planned[path] && p.builder.IsVisible(path) {
			// A file that cannot be updated stays as it is, and git shows it as modified.
			if err := p.checkOutFile(path, deltas[relative], run.tree.blobs); err != nil && !errors.As(err, new(*types.Conflict)) {
				return err
			}
		}
	}
	updated := p.listPlannedPaths()
	p.skipped.files = slices.DeleteFunc(p.skipped.files, func(s types.Skipped) bool { return updated[s.Path] && !planned[s.Path] })
	return err
}

func (p *planner) checkOutFile(path string, delta git.Delta, blobs *git.BlobReader) error {
	from, fromOK := readRegularBlob(blobs, delta.From)
	to, toOK := readRegularBlob(blobs, delta.To)
	node, err := p.builder.Node(path)
	if err != nil || !fromOK || !toOK || node.Exists() != (delta.From.Blob != "") {
		return err
	}
	state := fsops.State{Kind: fsops.File, Content: fsops.ContentOf(to), Meta: fsops.NewMeta(fsops.File)}
	if node.Exists() {
		if node.Kind != fsops.File || node.Body.Size != int64(len(from)) {
			return nil
		}
		err := cmp.Or(p.builder.Load(node), p.checkClosed(path, node))
		if err != nil || node.Content.Hash != fsops.ContentOf(from).Hash {
			return err
		} else if delta.To.Blob == "" {
			return p.remove(path)
		}
		state.Meta = node.Meta
	}
	if err := p.ensureDirectory(fsops.Parent(path)); err != nil {
		return err
	}
	state.Meta.Mode = delta.To.Mode.ApplyTo(state.Meta.Mode)
	return p.builder.Set(path, state, plan.MemoryBody(to))
}

// readRegularBlob returns the content of a regular file's version, which is empty for the zero
// Version. ok is false for a symlink or a submodule, and for a blob that is missing or too large to merge.
func readRegularBlob(blobs *git.BlobReader, version git.Version) (data []byte, ok bool) {
	if version.Mode != git.Plain && version.Mode != git.Executable {
		return nil, version == git.Version{}
	}
	data, err := blobs.ReadAll(version.Blob, txn.MaxDiffable)
	return data, err == nil
}
