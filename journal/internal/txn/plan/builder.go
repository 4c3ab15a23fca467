package plan

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Builder adds one request's steps to an overlay. Its paths are canonical.
type Builder struct {
	overlay    *Overlay
	ctx        context.Context
	boundary   *fsops.Boundary
	steps      []store.Step
	notices    []string
	incomplete bool
	savedBytes int64 // counted against the limit
	// deferredModes has the new directories whose final mode would prevent creating their entries.
	deferredModes []deferredMode
}

type deferredMode struct {
	path  string
	final fsops.State
}

// Node returns the entry at path.
func (b *Builder) Node(path string) (*Node, error) { return b.overlay.tree.node(path) }

// Resolve returns the canonical form of a client's path, and its node, if the boundary allows access.
func (b *Builder) Resolve(requested string, access fsops.Access) (string, *Node, error) {
	path, err := b.boundary.Resolve(&b.overlay.tree, requested, access)
	if err != nil {
		return "", nil, err
	}
	n, err := b.Node(path)
	return path, n, err
}

// CheckParent fails unless the parent of path is a directory.
func (b *Builder) CheckParent(path string) error {
	_, err := b.overlay.tree.parent(path)
	return err
}

// IsVisible reports whether the request's boundary lets path be seen.
func (b *Builder) IsVisible(path string) bool { return b.boundary.IsVisible(path) }

// Steps returns the steps so far. The caller may annotate them.
func (b *Builder) Steps() []store.Step { return b.steps }

// AddNotice adds a sentence to the change's result and its entry.
func (b *Builder) AddNotice(format string, args ...any) {
	const maxNotices = 20
	text := fmt.Sprintf(format, args...)
	if len(b.notices) < maxNotices && !slices.Contains(b.notices, text) {
		b.notices = append(b.notices, text)
	}
}

// MarkIncomplete sets [Change.Incomplete], and adds a notice that says what is missing.
func (b *Builder) MarkIncomplete(format string, args ...any) {
	b.incomplete = true
	b.AddNotice(format, args...)
}

// Record adds steps that have happened already, and whose contents the journal has.
func (b *Builder) Record(steps ...store.Step) { b.steps = append(b.steps, steps...) }

// RecordNoOp records that the change found nothing to do at path.
func (b *Builder) RecordNoOp(path string) { b.Record(store.Step{Path: path}) }

// WithoutSteps runs build, whose actions are applied but not recorded as steps.
func (b *Builder) WithoutSteps(build func() error) error {
	recorded := len(b.steps)
	err := build()
	b.steps = b.steps[:recorded]
	return err
}

// add plans a step that is applied as one action.
func (b *Builder) add(action Action) {
	b.steps = append(b.steps, action.Step)
	b.overlay.actions = append(b.overlay.actions, action)
}

// Set plans a step that gives path the state after, with body for a file's bytes.
// A directory can be created, get other Meta, or be removed if it is empty.
func (b *Builder) Set(path string, after fsops.State, body *Body) error {
	old, err := b.Node(path)
	if err != nil {
		return err
	}
	access := fsops.Write
	if !after.Exists() {
		access = fsops.Remove
	}
	if err := b.boundary.Check(path, access); err != nil {
		return err
	}
	if body != nil && after.Kind == fsops.File && !body.stored {
		if err := b.checkNotExcluded(path); err != nil {
			return err
		}
	}
	if err := b.Load(old); err != nil {
		return err
	}
	if !old.Exists() && after.Kind == fsops.Directory && after.Meta.Mode&0o700 != 0o700 {
		b.deferredModes = append(b.deferredModes, deferredMode{path, after})
		after.Meta.Mode |= 0o700
	}
	action := Action{Path: path, Before: old.State, After: after}
	if old.Origin == path && !old.resized {
		action.Found = old.info
	}
	next := newNode(after, body)
	switch kind := action.Kind(); {
	case kind == store.SetMeta:
		*next = *old
		next.Meta = after.Meta
	case kind == store.Replace && old.Kind == fsops.File:
		if err := b.checkReplaceable(path, old, after.Meta); err != nil {
			return err
		}
	}
	if after.Kind == fsops.File {
		b.noteRewrite(path)
	}
	if err := b.overlay.tree.setNode(path, next); err != nil {
		return err
	}
	for _, side := range []*Node{old, next} {
		if side.Kind == fsops.File {
			b.overlay.Bodies.add(side.Content, side.Body)
		}
	}
	b.add(action)
	return nil
}

func (b *Builder) checkReplaceable(path string, old *Node, meta fsops.Meta) error {
	if old.info.Links > 1 && !b.overlay.fallbacks.rewrites(path) {
		b.AddNotice("%s has other hard links, which keep the old content.", path)
	}
	if old.Meta.Mode != meta.Mode {
		return nil // the owner can change the mode of a read-only file
	}
	return checkWritable(path, old)
}

// checkWritable rejects a file that the user cannot write to, since a rename would not check that.
func checkWritable(path string, n *Node) error {
	if n.Origin == "" {
		return nil
	}
	dir, err := fsops.OpenDir(fsops.Parent(n.Origin))
	if err != nil {
		return err
	}
	defer dir.Close()
	return fsops.WrapError("open", path, dir.CheckWritable(filepath.Base(n.Origin)))
}

// applyDeferredModes gives new directories their final modes, innermost first.
func (b *Builder) applyDeferredModes() error {
	for _, directory := range slices.Backward(b.deferredModes) {
		n, err := b.Node(directory.path)
		if err == nil && n.Kind == fsops.Directory {
			err = b.Set(directory.path, directory.final, nil)
		}
		if err != nil {
			return err
		}
	}
	b.deferredModes = nil
	return nil
}
