package snapshot

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// Repository is a metadata directory, or a directory in one, as it was in the last snapshot in which it was complete.
type Repository struct{ root *Node }

// GetRepository returns the repository of n, or nil unless [Item.IsRepository] holds.
func (n *Node) GetRepository() *Repository {
	if !n.IsRepository() {
		return nil
	}
	return &Repository{n.WithTree(cmp.Or(n.Removal.CompleteTree, n.Tree))}
}

// Find returns the entry at a slash-separated path in the repository, or nil.
func (r *Repository) Find(relative string) (*Repository, error) {
	if n := r.root.Descend(strings.Split(relative, "/")); n.State.Exists() {
		return &Repository{n}, nil
	}
	return nil, r.root.reader.err
}

// ListRequiredPaths returns those of [vcs.RequiredPaths] that the metadata directory n has.
func (n *Node) ListRequiredPaths() []string {
	return slices.DeleteFunc(slices.Clone(vcs.RequiredPaths), func(relative string) bool {
		return !n.Descend(strings.Split(relative, "/")).State.Exists()
	})
}

// CanRestoreAt reports whether dir is free, or contains only the unusable remains of this repository.
func (r *Repository) CanRestoreAt(b *plan.Builder, dir string) (bool, error) {
	occupant, err := b.Node(dir)
	if err != nil || occupant.Kind != fsops.Directory {
		return err == nil && !occupant.Exists(), err
	}
	isMissing := func(required string) bool { return !existsInPlan(b, filepath.Join(dir, required)) }
	if slices.ContainsFunc(r.root.ListRequiredPaths(), isMissing) {
		return true, nil
	}
	// A different directory without objects is a new repository.
	info, created, _ := fsops.Stat(dir)
	return r.root.Identity == Identity{Inode: info.Inode, Created: created} && !vcs.HasObjects(dir), r.root.reader.err
}

func existsInPlan(b *plan.Builder, path string) bool {
	n, err := b.Node(path)
	return err == nil && n.Exists()
}

// writeAll calls write in preorder for the repository's nodes, with their paths below dir, until that fails.
// It omits special files and lock files, and the entries of unsaved directories.
func (r *Repository) writeAll(dir string, write func(path string, n *Node) error) (err error) {
	r.root.Walk(dir, func(path string, n *Node) bool {
		if err == nil && n.Unsaved != types.SpecialFile && (n.IsDirectory() || !vcs.IsLockFile(path)) {
			err = write(path, n)
		}
		return err == nil && n.IsSaved()
	})
	return cmp.Or(err, r.root.reader.err)
}

// PlanRestore plans to write the repository at dir, over whatever remains of it there. The writes are not steps of the change.
func (r *Repository) PlanRestore(b *plan.Builder, dir string) error {
	if err := b.MakeDirs(fsops.Parent(dir)); err != nil {
		return err
	}
	return b.WithoutSteps(func() error {
		return r.writeAll(dir, func(path string, n *Node) error { return planWrite(b, path, n) })
	})
}

func planWrite(b *plan.Builder, path string, n *Node) error {
	if !n.IsSaved() {
		if n.IsDirectory() || !existsInPlan(b, path) {
			b.MarkIncomplete("The repository lacks %s: %s.", path, n.Unsaved)
		}
		return nil
	}
	existing, err := b.Node(path)
	if err == nil && existing.Kind != fsops.Directory {
		err = b.Load(existing)
	}
	switch {
	case err != nil || existing.SameContent(n.State):
		return err
	case n.IsDirectory():
		state := n.State
		state.Meta.Mode |= 0o700
		return b.Set(path, state, nil)
	default:
		return b.Set(path, n.State, plan.StoredBody(n.reader.Viewer, n.State.Content))
	}
}

// Export copies the saved regular files into the scratch directory dir, bypassing the journal.
func (r *Repository) Export(dir string) error {
	return r.writeAll(dir, func(path string, n *Node) error {
		switch {
		case n.IsDirectory():
			return os.MkdirAll(path, 0o700)
		case !n.IsSaved() || n.State.Kind != fsops.File:
			return nil
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, store.NewReader(n.reader.Viewer, n.State.Content))
		return errors.Join(err, file.Close())
	})
}
