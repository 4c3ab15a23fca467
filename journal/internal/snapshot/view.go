package snapshot

import (
	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// View is the known state of every path at one revision.
type View struct {
	reader *Reader
	root   *Node // its entries are the volumes
}

// NewView returns a view of snapshot. If that is nil, no path has been scanned.
func (r *Reader) NewView(snapshot *Snapshot) *View {
	v := &View{reader: r, root: newUnscannedNode()}
	if snapshot != nil {
		v.Put(snapshot.Root, r.NewNode(snapshot.Item))
	}
	return v
}

func splitPath(path string) []string {
	volume, names := fsops.Split(path)
	return append([]string{volume}, names...)
}

// Lookup returns the node of a canonical path.
func (v *View) Lookup(path string) *Node { return v.root.Descend(splitPath(path)) }

// Put sets the node of path. If n exists, the ancestors of path become directories.
func (v *View) Put(path string, n *Node) {
	parent, names := v.root, splitPath(path)
	for index, name := range names {
		if n.State.Exists() && !parent.IsDirectory() {
			parent.Item = Item{State: fsops.State{Kind: fsops.Directory}, Unsaved: types.NotScanned}
		}
		if parent.children == nil {
			parent.children = map[string]*Node{}
		}
		child := n
		if index+1 < len(names) {
			child = parent.Child(name)
		}
		parent.children[name] = child
		parent = child
	}
}

// Merge copies the nodes at and below path that v lacks from source, a view of another root.
func (v *View) Merge(source *View, path string) {
	Pair{path, v.Lookup(path), source.Lookup(path)}.Walk(func(p Pair) bool {
		own, other := p.Before, p.After
		if own.IsIdentical(other) || other.IsUnknown() {
			return false
		}
		fillsGap := !own.isRestorable() && other.isRestorable() && (own.State.Kind == other.State.Kind || own.Unsaved == types.NotScanned)
		if fillsGap || own.IsUnknown() {
			v.Put(p.Path, other)
			return false
		}
		return own.IsDirectory() && other.IsDirectory() || own.Unsaved == types.NotScanned
	})
}

// Apply updates the view with the effect of step. isDropped means that the journal no longer has its contents.
func (v *View) Apply(step store.Step, isDropped bool) {
	switch {
	case step.Repository:
		// The step has no states. This keeps the scan of another root from recording the same loss again.
		v.Put(step.RepositoryPath(), newUnscannedNode())
	case step.Unsaved:
		// Likewise, unless this view has saved something there that the other root had not.
		if n := v.Lookup(step.Path); !n.IsSaved() && !n.HasEntries() {
			v.Put(step.Path, newUnscannedNode())
		}
	case step.IsMove():
		v.applyMove(step)
	case step.Kind() != store.NoOp:
		v.Put(step.Path, v.makeResultNode(step, isDropped))
	}
}

func (v *View) makeResultNode(step store.Step, isDropped bool) *Node {
	old, next := v.Lookup(step.Path), v.reader.NewNode(Item{State: step.After})
	switch {
	case step.Kind() == store.SetMeta && next.IsDirectory() && old.IsDirectory():
		*next = *old
		next.State = step.After
		return next
	case step.Kind() == store.SetMeta && next.IsDirectory():
		next.Unsaved = types.NotScanned
	case step.Offset > 0:
		next.Unsaved, next.Size = types.AppendOnly, step.Offset+step.After.Content.Size
	case isDropped && step.After.Content.Size > 0:
		next.Unsaved, next.Size = types.ContentDropped, step.After.Content.Size
	default:
		return next
	}
	next.LastSaved = old.LastSaved
	if old.IsSaved() {
		next.LastSaved = old.State
	}
	return next
}

func (v *View) applyMove(step store.Step) {
	moved := v.Lookup(step.From)
	if moved.IsAbsent() && v.Lookup(step.Path).State.Exists() {
		return // a scan of another root recorded a move that this view already includes
	}
	if !moved.State.Exists() {
		moved = &Node{State: fsops.State{Kind: step.After.Kind}, Unsaved: types.NotScanned}
	}
	v.Put(step.From, &Node{})
	v.Put(step.Path, moved)
}
