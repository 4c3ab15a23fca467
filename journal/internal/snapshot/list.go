package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// listSnapshots returns the snapshots of path, of its ancestors and of the roots that start with one of prefixes, oldest first.
func (r *Reader) listSnapshots(path string, prefixes ...string) (found []*Snapshot) {
	for root := range fsops.Ancestors(path) {
		prefixes = append(prefixes, makeRootKey(root))
	}
	for _, prefix := range prefixes {
		for _, row := range query(r, func(tx *store.Tx) ([]store.Row[Snapshot], error) { return snapshotTable.All(tx, prefix) }) {
			found = append(found, &row.Record)
		}
	}
	slices.SortStableFunc(found, func(a, b *Snapshot) int { return a.Position().Compare(b.Position()) })
	return found
}

// ListVersions returns the saved states of a canonical path, oldest first, one for each snapshot that has it.
func (r *Reader) ListVersions(path string) (versions []types.SavedVersion, err error) {
	for _, snapshot := range r.listSnapshots(path, fsops.Join(path, "")) {
		if n := r.NewView(snapshot).Lookup(path); !n.IsDirectory() && n.IsSaved() {
			revision := types.Revision{ID: snapshot.After, Time: time.Unix(0, snapshot.Time)}
			versions = append(versions, types.SavedVersion{Revision: revision, State: n.State})
		}
	}
	return versions, txn.IgnoreNoJournal(r.err)
}

// ListFiles returns the files and symlinks under a canonical directory that any snapshot has saved, sorted.
func (r *Reader) ListFiles(dir string) ([]string, error) {
	files := map[string]bool{}
	previous := map[string]*Node{} // by root, so that only what has changed is visited
	for _, snapshot := range r.listSnapshots(dir, fsops.Join(dir, "")) {
		n := r.NewView(snapshot).Lookup(dir)
		Pair{dir, cmp.Or(previous[snapshot.Root], &Node{}), n}.Walk(func(p Pair) bool {
			if p.After.State.Exists() && p.After.IsSaved() && !p.After.IsDirectory() {
				files[p.Path] = true
			}
			return p.After.IsDirectory()
		})
		previous[snapshot.Root] = n
	}
	return slices.Sorted(maps.Keys(files)), txn.IgnoreNoJournal(r.err)
}

// ListUnsaved returns what the last scan of dir did not save. It lists nothing inside an unsaved directory.
func (r *Reader) ListUnsaved(dir string) ([]types.UnsavedPath, error) {
	view, _ := r.LoadView(dir, Latest)
	unsaved := view.Lookup(dir).ListUnsaved(dir)
	return unsaved, txn.IgnoreNoJournal(r.err)
}

// ListUnsaved returns the outermost unsaved paths at and below n, which is at path, in order.
func (n *Node) ListUnsaved(path string) (unsaved []types.UnsavedPath) {
	n.Walk(path, func(path string, n *Node) bool {
		isTransparent := n.IsSaved() || n.Unsaved == types.NotScanned
		if !isTransparent && !n.IsRepository() && n.Unsaved != types.AppendOnly {
			unsaved = append(unsaved, types.UnsavedPath{Path: path, Reason: n.Unsaved, Size: n.Size, IsLowerBound: n.IsDirectory()})
		}
		return isTransparent && n.IsDirectory()
	})
	return SortByPath(unsaved)
}

// SortByPath sorts paths, and keeps the first of those that are equal.
func SortByPath(paths []types.UnsavedPath) []types.UnsavedPath {
	slices.SortStableFunc(paths, func(a, b types.UnsavedPath) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(paths, func(a, b types.UnsavedPath) bool { return a.Path == b.Path })
}
