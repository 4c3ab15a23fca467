package detect

import (
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
)

// replayer applies the recorded steps around one root to its expected state.
// It also collects the unrecorded changes that must have preceded them:
//
//	the last scan saw     a = 1
//	a command wrote       a = 2    inferred here, and recorded as preceding change 7
//	change 7 replaced     a = 2 with a = 3
type replayer struct {
	*comparison
	root     string
	expected *snapshot.View // of this root alone
}

func (r replayer) replay(steps []*history.RecordedStep) {
	steps = slices.Clone(steps)
	// What was inferred for another root counts as recorded.
	for i, step := range r.preceding {
		if fsops.Overlap(step.Path, r.root) {
			steps = append(steps, &history.RecordedStep{Step: step, Ref: store.Ref{ID: history.PlannedID, Step: i}})
		}
	}
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	for _, step := range steps {
		r.inferPreceding(step)
		r.expected.Apply(step.Step, step.Dropped)
	}
}

// inferPreceding records whatever must have changed for step to find the state that it did.
func (r replayer) inferPreceding(step *history.RecordedStep) {
	switch {
	case step.Ref.ID == history.PlannedID || step.Dropped || step.Kind() == store.NoOp:
	case step.Entry.Scanned:
		// The scan of another root is authoritative for its own files, but did not cover the directories above them.
		if step.After.Exists() {
			r.inferDirectories(step, fsops.Parent(step.Path))
		}
	case step.IsMove():
		r.inferMove(step)
	case step.Offset == 0:
		r.inferDirectories(step, fsops.Parent(step.Path))
		r.inferChange(step, step.Path, step.Before)
		if step.Before.Kind == fsops.Directory && step.After.Kind != fsops.Directory {
			r.inferEmptied(step, step.Path)
		}
	}
}

// inferChange records the change that gave path the state in which the step next found it.
func (r replayer) inferChange(next *history.RecordedStep, path string, state fsops.State) {
	n := r.expected.Lookup(path)
	if !fsops.Within(path, r.root) || !n.IsSaved() || r.fillPlaceholder(n, state) || n.State.Equal(state) {
		return
	}
	before := n.State
	if before.Exists() && n.IsDirectory() != (state.Kind == fsops.Directory) && state.Exists() {
		r.inferChange(next, path, fsops.State{})
		before = fsops.State{}
	} else if n.IsDirectory() && !state.Exists() {
		r.inferEmptied(next, path)
	}
	step := store.Step{Path: path, Before: before, After: state, PrecedesID: next.Ref.ID}
	r.preceding = append(r.preceding, step)
	r.RecordedAt[next.Ref.ID] = next.Entry.Time
	r.expected.Apply(step, false)
}

func (r replayer) inferEmptied(next *history.RecordedStep, dir string) {
	for entry := range (snapshot.Pair{Path: dir, Before: r.expected.Lookup(dir), After: &snapshot.Node{}}).Diff {
		r.inferChange(next, entry.Path, fsops.State{})
	}
}

// inferDirectories records the creation of dir and its ancestors, where they were not expected to exist.
func (r replayer) inferDirectories(next *history.RecordedStep, dir string) {
	for _, path := range slices.Backward(slices.Collect(fsops.Ancestors(dir))) {
		if !fsops.Within(path, r.root) || r.expected.Lookup(path).IsDirectory() {
			continue
		}
		// The step implies only that the directory existed, so its metadata is the current one or a default.
		state := fsops.State{Kind: fsops.Directory, Meta: fsops.NewMeta(fsops.Directory)}
		if current := r.found.Lookup(path); current.IsDirectory() && current.IsSaved() {
			state = current.State
		}
		r.inferChange(next, path, state)
	}
}

func (r replayer) inferMove(step *history.RecordedStep) {
	r.inferDirectories(step, fsops.Parent(step.From))
	source := r.expected.Lookup(step.From)
	switch {
	case step.After.Kind == fsops.Directory:
		r.inferDirectories(step, step.From)
	case source.IsAbsent() || source.IsDirectory():
		// A move saves no contents, so those of a file created at its source are known only from its destination.
		count := len(r.preceding)
		r.inferChange(step, step.From, fsops.State{Kind: fsops.File, Content: fsops.ContentOf(nil), Meta: fsops.NewMeta(fsops.File)})
		if len(r.preceding) > count {
			r.placeholders[r.expected.Lookup(step.From)] = len(r.preceding) - 1
		}
	}
	r.inferDirectories(step, fsops.Parent(step.Path))
	if !fsops.IsSpellingVariant(step.From, step.Path) {
		r.inferChange(step, step.Path, fsops.State{}) // a move replaces nothing
	}
}

// fillPlaceholder gives a file that was created and then moved the first state in which it is seen.
func (c *comparison) fillPlaceholder(n *snapshot.Node, state fsops.State) bool {
	index, isPlaceholder := c.placeholders[n]
	if !isPlaceholder || !state.Exists() || state.Kind == fsops.Directory {
		return false
	}
	delete(c.placeholders, n)
	c.preceding[index].After = state
	n.State = state
	return true
}
