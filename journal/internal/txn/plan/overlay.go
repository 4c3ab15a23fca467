package plan

import (
	"context"
	"errors"
	"fmt"

	"undofs/fsops"
	"undofs/internal/config"
	"undofs/internal/progress"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Overlay is the state that the requests of one commit share. Each sees the result of the preceding ones.
type Overlay struct {
	Bodies Bodies

	fallbacks     Fallbacks
	tree          tree
	limits        types.Limits
	exclude       config.Globs // the paths whose contents must not be saved
	view          store.Viewer
	actions       []Action
	bufferedBytes int64 // of files held in memory
}

// Action is one operation on the disk. Most steps are one action; a move between filesystems is many.
type Action struct {
	store.Step
	Found    fsops.Info // the target as it was read, if it was
	Modified int64      // the time to give a copy
}

// NewOverlay returns an overlay with no steps. It reads saved contents through view.
func NewOverlay(limits types.Limits, exclude config.Globs, view store.Viewer, fallbacks Fallbacks) *Overlay {
	return &Overlay{Bodies: Bodies{}, fallbacks: fallbacks, tree: tree{roots: map[string]*Node{}}, limits: limits, exclude: exclude, view: view}
}

// Change is what one request has planned.
type Change struct {
	Steps   []store.Step
	Notices []string
	// Incomplete means that the change restores a repository without some of its files.
	Incomplete bool
}

// Add plans one request on top of the overlay. If that fails, the overlay is as it was.
func (d *Overlay) Add(ctx context.Context, boundary *fsops.Boundary, build func(*Builder) error) (Change, error) {
	undoLogLength, actions := len(d.tree.undoLog), len(d.actions)
	b := &Builder{overlay: d, ctx: ctx, boundary: boundary.WithMetadataCache()}
	if err := b.run(build); err != nil {
		d.tree.rewind(undoLogLength)
		d.actions = d.actions[:actions]
		return Change{}, err
	}
	return Change{Steps: coalesceSteps(b.steps), Notices: b.notices, Incomplete: b.incomplete}, nil
}

func (b *Builder) run(build func(*Builder) error) error {
	if err := build(b); err != nil {
		return err
	}
	if len(b.steps) == 0 {
		return errors.New("there is nothing to change")
	}
	if err := b.applyDeferredModes(); err != nil {
		return err
	}
	return progress.Step(b.ctx)
}

// Actions returns the actions in order, with the consecutive ones on one file merged.
func (d *Overlay) Actions() []Action {
	actions := coalesceActions(d.actions)
	for i := range actions {
		actions[i].NoRename = d.fallbacks.avoidRename(actions[i].Step)
	}
	return actions
}

// Info describes a directory that the overlay has read and not changed.
func (d *Overlay) Info(dir string) fsops.Info {
	n, err := d.tree.node(dir)
	if err != nil {
		return fsops.Info{}
	}
	if n.info.Kind == fsops.Absent && dir == fsops.Parent(dir) {
		n.info, _, _ = fsops.Lstat(dir) // the tree does not stat a filesystem root
	}
	return n.info
}

// ErrConcurrentModification means that a file changed after it was read for the plan, which is then rebuilt.
var ErrConcurrentModification = errors.New("another program keeps changing it")

// NewConcurrentModificationError returns [ErrConcurrentModification] for a path.
func NewConcurrentModificationError(path string) error {
	return fmt.Errorf("%s: %w", path, ErrConcurrentModification)
}
