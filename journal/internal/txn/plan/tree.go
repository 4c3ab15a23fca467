package plan

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"syscall"

	"undofs/fsops"
)

// tree is the state of the disk after the steps planned so far. It reads the disk lazily.
type tree struct {
	roots map[string]*Node
	// undoLog can roll back the changes of a request that fails half way.
	undoLog []undoRecord
}

// Node is the entry at one path of a tree.
type Node struct {
	// Until Known is set, the state has only its kind and a symlink's target.
	fsops.State
	Known bool
	Body  *Body
	// Origin is where it is on the disk. It is empty if the plan makes or replaces it.
	Origin string

	info     fsops.Info // of Origin
	resized  bool       // the plan changes Origin in place, so Body differs from it
	children map[string]*Node
}

type undoRecord struct {
	parent   *Node
	name     string
	previous *Node
}

func newNode(state fsops.State, body *Body) *Node {
	n := &Node{State: state, Known: true, Body: body}
	if state.Kind == fsops.Directory {
		n.children = map[string]*Node{}
	}
	return n
}

// node returns the entry at a canonical path. A path below a non-directory is absent.
func (t *tree) node(path string) (*Node, error) {
	parentPath := fsops.Parent(path)
	if parentPath == path {
		return t.root(path), nil
	}
	parent, err := t.node(parentPath)
	if err != nil {
		return nil, err
	}
	return parent.child(filepath.Base(path))
}

func (t *tree) root(path string) *Node {
	root, _ := fsops.Split(path)
	if t.roots[root] == nil {
		t.roots[root] = &Node{Kind: fsops.Directory, Origin: root, children: map[string]*Node{}}
	}
	return t.roots[root]
}

func (n *Node) child(name string) (*Node, error) {
	if child := n.children[name]; child != nil {
		return child, nil
	}
	if n.Kind != fsops.Directory || n.Origin == "" {
		return newNode(fsops.State{}, nil), nil
	}
	origin := fsops.Join(n.Origin, name)
	info, target, err := fsops.Lstat(origin)
	if err != nil {
		return nil, err
	}
	child := newNode(fsops.State{Kind: info.Kind, Target: target}, nil)
	if child.Exists() {
		child.Body = diskBody(origin, info.Size)
		child.Known = false
		child.Origin = origin
		child.info = info
	}
	n.children[name] = child
	return child, nil
}

// Names lists a directory, in order.
func (n *Node) Names() ([]string, error) {
	var names []string
	if n.Origin != "" {
		var err error
		names, err = (fsops.Live{}).Names(n.Origin)
		if err != nil {
			return nil, err
		}
	}
	names = slices.AppendSeq(names, maps.Keys(n.children))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return n.children[name] != nil && !n.children[name].Exists()
	}), nil
}

// Lookup implements [fsops.View].
func (t *tree) Lookup(path string) (fsops.Kind, string, error) {
	n, err := t.node(path)
	if err != nil {
		return fsops.Absent, "", err
	}
	return n.Kind, n.Target, nil
}

// Names implements [fsops.View].
func (t *tree) Names(dir string) ([]string, error) {
	n, err := t.node(dir)
	if err != nil {
		return nil, err
	}
	return n.Names()
}

func (t *tree) parent(path string) (*Node, error) {
	parent, err := t.node(fsops.Parent(path))
	switch {
	case err != nil:
		return nil, err
	case !parent.Exists():
		return nil, errors.New("Parent directory does not exist: " + fsops.Parent(path))
	case parent.Kind != fsops.Directory:
		return nil, fsops.WrapError("open", path, syscall.ENOTDIR)
	}
	return parent, nil
}

func (t *tree) setNode(path string, n *Node) error {
	parent, err := t.parent(path)
	if err != nil {
		return err
	}
	name := filepath.Base(path)
	t.undoLog = append(t.undoLog, undoRecord{parent, name, parent.children[name]})
	parent.children[name] = n
	return nil
}

// rewind rolls back all but the first n records of undoLog.
func (t *tree) rewind(n int) {
	for _, p := range slices.Backward(t.undoLog[n:]) {
		if p.previous == nil {
			delete(p.parent.children, p.name)
		} else {
			p.parent.children[p.name] = p.previous
		}
	}
	t.undoLog = t.undoLog[:n]
}
