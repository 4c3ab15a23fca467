package plan

import (
	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Move renames n from one path to another, which must not exist.
func (b *Builder) Move(from string, n *Node, to string) error {
	step := store.Step{Path: to, From: from, Before: fsops.State{Kind: n.Kind}, After: fsops.State{Kind: n.Kind}}
	for _, path := range step.Paths() {
		if err := b.boundary.Check(path, fsops.Remove); err != nil {
			return err
		}
	}
	if b.overlay.fallbacks.noDirectoryRenames || b.device(from) != b.device(to) {
		return b.moveByCopy(step, n)
	}
	if err := b.checkDeniedInside(from, n, to); err != nil {
		return err
	}
	if err := b.overlay.tree.setNode(to, n); err != nil {
		return err
	}
	for i := range b.deferredModes {
		b.deferredModes[i].path = fsops.Rebase(b.deferredModes[i].path, from, to)
	}
	b.steps = append(b.steps, step)
	step.Inode = n.info.Inode
	b.overlay.actions = append(b.overlay.actions, renameActions(step)...)
	return b.overlay.tree.setNode(from, newNode(fsops.State{}, nil))
}

// device returns the filesystem of the directory that holds path, or of the nearest one that exists already.
func (b *Builder) device(path string) uint64 {
	for dir := range fsops.Ancestors(fsops.Parent(path)) {
		if n, err := b.Node(dir); err == nil && n.Origin != "" {
			return n.info.Device
		}
	}
	return 0
}

// moveByCopy applies a move as a copy and a removal. The history still has one step.
func (b *Builder) moveByCopy(step store.Step, n *Node) error {
	recorded, deferredModes := len(b.steps), b.deferredModes
	b.deferredModes = nil
	if err := b.CopyTree(step.From, n, step.Path, func(meta fsops.Meta) fsops.Meta { return meta }); err != nil {
		return err
	}
	if err := b.applyDeferredModes(); err != nil {
		return err
	}
	if err := b.Remove(step.From, n); err != nil {
		return err
	}
	b.steps = append(b.steps[:recorded], step)
	b.deferredModes = deferredModes
	return nil
}

// checkDeniedInside rejects a move of a directory whose entries match a deny pattern before or after it.
func (b *Builder) checkDeniedInside(from string, n *Node, to string) error {
	if n.Kind != fsops.Directory || !b.boundary.HasDenyPatterns() {
		return nil
	}
	members, err := b.members(from, n)
	if err != nil {
		return err
	}
	for _, m := range members {
		if err := b.boundary.Check(fsops.Rebase(m.path, from, to), fsops.Write); err != nil {
			return err
		}
	}
	return nil
}
