package renames

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/memo"
)

// Map associates canonical paths with values. It is a tree of path components,
// so that moving a directory takes time proportional to its depth. The zero value is empty.
type Map[V any] struct{ root node[V] }

type node[V any] struct {
	value    V
	hasValue bool
	children memo.Map[string, *node[V]]
}

// findNode returns the node of path, or nil.
func (m *Map[V]) findNode(path string) *node[V] {
	n := &m.root
	for name := range strings.FieldsFuncSeq(path, isSeparator) {
		if n = n.children[name]; n == nil {
			break
		}
	}
	return n
}

// createNode returns the node of the relative path below n, creating it and its ancestors if necessary.
func (n *node[V]) createNode(path string) *node[V] {
	for name := range strings.FieldsFuncSeq(path, isSeparator) {
		n = n.children.Get(name, func() *node[V] { return new(node[V]) })
	}
	return n
}

func isSeparator(r rune) bool { return r == filepath.Separator }

// Covers reports whether path or one of its ancestors has a value.
func (m *Map[V]) Covers(path string) bool {
	for dir := range fsops.Ancestors(path) {
		if n := m.findNode(dir); n != nil && n.hasValue {
			return true
		}
	}
	return false
}

// Get returns the value at path, or the zero value.
func (m *Map[V]) Get(path string) (value V) {
	if n := m.findNode(path); n != nil {
		return n.value
	}
	return value
}

// Set stores value at path.
func (m *Map[V]) Set(path string, value V) {
	n := m.root.createNode(path)
	n.value, n.hasValue = value, true
}

// Delete removes the value at path, but not the values below it.
func (m *Map[V]) Delete(path string) {
	if n := m.findNode(path); n != nil {
		*n = node[V]{children: n.children}
	}
}

// Move transfers the values at and below from to the corresponding paths at and below to. Other values below to remain.
func (m *Map[V]) Move(from, to string) {
	if source := m.findNode(from); source != nil {
		moved := *source
		*source = node[V]{}
		m.root.createNode(to).merge(&moved)
	}
}

func (n *node[V]) merge(source *node[V]) {
	if source.hasValue {
		n.value, n.hasValue = source.value, true
	}
	if len(n.children) == 0 {
		n.children = source.children
		return
	}
	for name, child := range source.children {
		n.createNode(name).merge(child)
	}
}

// Under yields the paths at and below root that have values: parents first, and siblings by name.
func (m *Map[V]) Under(root string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		if n := m.findNode(root); n != nil {
			n.walk(root, yield)
		}
	}
}

func (n *node[V]) walk(path string, yield func(string, V) bool) bool {
	if n.hasValue && !yield(path, n.value) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		if !n.children[name].walk(fsops.Join(path, name), yield) {
			return false
		}
	}
	return true
}
