package snapshot

import (
	"sync"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Reference is a content that a snapshot refers to.
type Reference struct {
	fsops.Content
	Path     string
	IsTree   bool     // a page has the path of its directory
	Identity Identity // of a file
	// Parent is the tree object that lists the content, or zero for the root's.
	Parent fsops.Content
}

// Walker finds the contents that snapshots refer to, apart from erased ones. A tree object
// that it has already walked at the same path is visited again, but its items are not.
type Walker struct {
	viewer         store.Viewer
	loadTombstones func() (*Tombstones, error)
	visited        map[Reference]bool
}

// NewWalker returns a walker that calls viewer once for each tree object.
func NewWalker(viewer store.Viewer) *Walker {
	load := sync.OnceValues(func() (*Tombstones, error) { return store.Get(viewer, readTombstones) })
	return &Walker{viewer: viewer, loadTombstones: load, visited: map[Reference]bool{}}
}

// Walk calls visit with each reference of snapshot, in preorder.
func (w *Walker) Walk(snapshot Snapshot, visit func(Reference) error) error {
	return w.walk(snapshot.Root, fsops.Content{}, &snapshot.Item, visit)
}

func (w *Walker) walk(path string, parent fsops.Content, item *Item, visit func(Reference) error) error {
	if content := item.State.Content; content.Size > 0 {
		if tombstones, err := w.loadTombstones(); err != nil || tombstones.Covers(item) {
			return err
		}
		return visit(Reference{Content: content, Path: path, Identity: item.Identity, Parent: parent})
	}
	if err := w.walkTree(Reference{Content: item.Tree, Path: path, IsTree: true, Parent: parent}, visit); err != nil {
		return err
	}
	return w.walkTree(Reference{Content: item.Removal.CompleteTree, Path: path, IsTree: true, Parent: parent}, visit)
}

func (w *Walker) walkTree(tree Reference, visit func(Reference) error) error {
	if tree.Size == 0 {
		return nil
	}
	key := Reference{Content: tree.Content, Path: tree.Path}
	if err := visit(tree); err != nil || w.visited[key] {
		return err
	}
	w.visited[key] = true
	items, err := ReadList[Item](w.viewer, tree.Content)
	for i := 0; i < len(items) && err == nil; i++ {
		path := tree.Path
		if !items[i].IsPage {
			path = fsops.Join(path, items[i].Name)
		}
		err = w.walk(path, tree.Content, &items[i], visit)
	}
	return err
}
