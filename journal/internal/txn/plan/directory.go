package plan

import (
	"slices"

	"undofs/fsops"
	"undofs/internal/progress"
)

// MakeDirs creates the directory path and any missing parents, unless path exists.
func (b *Builder) MakeDirs(path string) error {
	if n, err := b.Node(path); err != nil || n.Exists() {
		return err
	}
	if err := b.MakeDirs(fsops.Parent(path)); err != nil {
		return err
	}
	return b.Set(path, fsops.State{Kind: fsops.Directory, Meta: fsops.NewMeta(fsops.Directory)}, nil)
}

// Remove recursively deletes n, which is at path.
func (b *Builder) Remove(path string, n *Node) error {
	members, err := b.membersToSave(path, n)
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(members) {
		if err := b.Set(m.path, fsops.State{}, nil); err != nil {
			return err
		}
	}
	return nil
}

// CopyTree recursively copies n. meta derives each copy's Meta from the original's.
func (b *Builder) CopyTree(from string, n *Node, to string, meta func(fsops.Meta) fsops.Meta) error {
	members, err := b.membersToSave(from, n)
	if err != nil {
		return err
	}
	for _, m := range members {
		if err := b.Load(m.Node); err != nil {
			return err
		}
		state := m.State
		state.Meta = meta(state.Meta)
		if err := b.Set(fsops.Rebase(m.path, from, to), state, m.Body); err != nil {
			return err
		}
		b.overlay.actions[len(b.overlay.actions)-1].Modified = m.info.Modified
	}
	return nil
}

type member struct {
	path string
	*Node
}

// membersToSave is members, with the limit of saved bytes checked before any file is read.
func (b *Builder) membersToSave(root string, n *Node) ([]member, error) {
	members, err := b.members(root, n)
	if err != nil {
		return nil, err
	}
	var size int64
	for _, m := range members {
		if m.Kind == fsops.File && !m.Known {
			size += m.Body.Size
		}
	}
	return members, b.checkSaveLimit(size)
}

// members lists n and all below it, each directory before its contents.
func (b *Builder) members(root string, n *Node) ([]member, error) {
	members := []member{{root, n}}
	for i := 0; i < len(members); i++ {
		m := members[i]
		if m.Kind != fsops.Directory {
			continue
		}
		names, err := m.Names()
		if err != nil {
			return nil, err
		}
		if limit := b.overlay.limits.WalkEntries; len(members)+len(names) > limit {
			return nil, &fsops.WalkLimitError{Root: root, Limit: limit}
		}
		for _, name := range names {
			path := fsops.Join(m.path, name)
			if !b.boundary.IsVisible(path) {
				return nil, fsops.DenyRule.Errorf("%s contains a path that matches a deny pattern", root)
			}
			child, err := m.child(name)
			if err != nil {
				return nil, err
			}
			if child.Exists() {
				members = append(members, member{path, child})
			}
		}
		if err := progress.Step(b.ctx); err != nil {
			return nil, err
		}
	}
	return members, nil
}
