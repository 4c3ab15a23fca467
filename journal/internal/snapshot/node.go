package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/journal/types"
)

// Node is the known state of one path. It reads tree objects on demand. The zero value is an absent path.
type Node struct {
	// Item is unsaved as [types.ContentDropped] if forget has erased its content.
	Item
	// LastSaved is the last version that the journal has in full, if it lacks this one.
	LastSaved fsops.State

	reader *Reader // may be nil if Tree is empty
	// children override the items of Tree. If there are none, the subtree is exactly as it was scanned.
	children map[string]*Node
}

// NewNode returns the node of item.
func (r *Reader) NewNode(item Item) *Node {
	if item.State.Content.Size > 0 && r.LoadTombstones().Covers(&item) {
		item.Unsaved = cmp.Or(item.Unsaved, types.ContentDropped)
	}
	return &Node{Item: item, reader: r}
}

func newUnscannedNode() *Node { return &Node{Unsaved: types.NotScanned} }

// IsUnknown reports whether nothing is known about the node or any path below it.
func (n *Node) IsUnknown() bool {
	return n.Unsaved == types.NotScanned && !n.State.Exists() && n.children == nil
}

// HasEntries reports whether anything is known about a path below n.
func (n *Node) HasEntries() bool { return n.Tree.Size > 0 || n.children != nil }

// IsIdentical reports whether two subtrees are equal. It can return false for equal subtrees.
func (n *Node) IsIdentical(other *Node) bool {
	return n.children == nil && other.children == nil && n.Equal(&other.Item)
}

// getVisibleTree hides the contents of repository metadata, which is never recorded file by file.
func (n *Node) getVisibleTree() fsops.Content {
	if n.IsRepository() {
		return fsops.Content{}
	}
	return n.Tree
}

// WithTree returns n as a saved directory with the entries of tree. That reveals the contents of repository metadata.
func (n *Node) WithTree(tree fsops.Content) *Node {
	return &Node{State: n.State, Identity: n.Identity, Tree: tree, reader: n.reader}
}

// Child returns the node of the entry name in n.
func (n *Node) Child(name string) *Node {
	if child := n.children[name]; child != nil {
		return child
	}
	switch item := n.reader.findItem(n.getVisibleTree(), name); {
	case item != nil:
		return n.reader.NewNode(*item)
	case n.Unsaved == types.NotScanned || !n.IsSaved() && n.IsDirectory():
		return newUnscannedNode()
	default:
		return &Node{}
	}
}

// Descend returns the node that a series of entry names leads to.
func (n *Node) Descend(names []string) *Node {
	for _, name := range names {
		n = n.Child(name)
	}
	return n
}

// Walk calls visit with n, which is at path, and in preorder with the entries of each node for which it returns true.
// Unlike [Pair.Walk] it looks up no entry by name, which makes it faster on a whole tree.
func (n *Node) Walk(path string, visit func(path string, n *Node) (descend bool)) {
	if !visit(path, n) {
		return
	}
	for item := range n.reader.listItemsNotIn(n.getVisibleTree(), fsops.Content{}) {
		if n.children[item.Name] == nil {
			n.reader.NewNode(*item).Walk(fsops.Join(path, item.Name), visit)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		n.children[name].Walk(fsops.Join(path, name), visit)
	}
}

// Pair is two states of one path, from the same [Reader].
type Pair struct {
	Path          string
	Before, After *Node
}

// Diff yields, in name order, the entries in which the two nodes may differ.
func (p Pair) Diff(yield func(Pair) bool) {
	reader, before, after := cmp.Or(p.Before.reader, p.After.reader), p.Before.getVisibleTree(), p.After.getVisibleTree()
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.Before.children)), maps.Keys(p.After.children))
	for item := range reader.listItemsNotIn(before, after) {
		names = append(names, item.Name)
	}
	for item := range reader.listItemsNotIn(after, before) {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !yield(Pair{fsops.Join(p.Path, name), p.Before.Child(name), p.After.Child(name)}) {
			return
		}
	}
}

// Walk calls visit with p, and in preorder with the differing entries of each pair for which it returns true.
func (p Pair) Walk(visit func(Pair) (descend bool)) {
	if visit(p) {
		for child := range p.Diff {
			child.Walk(visit)
		}
	}
}
