package changes

import (
	"slices"

	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
)

// Effect is the net result of some steps. Diffs, summaries, `last` and undo are all derived from it.
type Effect struct {
	// Runs holds the remaining steps on files and directories, in an order in which they could have happened.
	Runs []Run
	// Followed are the remaining steps that git made while it moved HEAD.
	Followed []*history.RecordedStep
	// Refs are the remaining updates of git's refs and indexes, oldest first.
	Refs []*RefRun
	// Repositories mark removed repository metadata, and Unsaved the paths that were destroyed without a saved copy.
	Repositories, Unsaved []*history.RecordedStep
	// Cancelled holds the steps that cancel out among themselves or that a rewind cancelled.
	Cancelled []*history.RecordedStep
	// HasUndone means that an unselected undo or a rewind reverted all or part of some step.
	HasUndone bool
}

// Steps returns the steps of Runs, oldest first.
func (e Effect) Steps() []*history.RecordedStep {
	steps := slices.Concat(e.Runs...)
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	return steps
}

// SideEffectSteps returns the remaining steps that change no file.
func (e Effect) SideEffectSteps() []*history.RecordedStep {
	steps := slices.Concat(e.Repositories, e.Unsaved)
	for _, run := range e.Refs {
		steps = append(steps, run.Steps...)
	}
	return steps
}

// NetEffect returns the effect of steps, which may be in any order, without those that are undone or rewound.
func NetEffect(reader *history.Reader, steps []*history.RecordedStep) Effect {
	var remaining, rewound []*history.RecordedStep
	hasPartial := false // the partial undos that ActiveSteps adds could offset its removals in the count
	for _, step := range ActiveSteps(reader, steps) {
		hasPartial = hasPartial || step.Partial
		if isRewound(reader, step) {
			rewound = append(rewound, step)
		} else {
			remaining = append(remaining, step)
		}
	}
	effect := recordedEffect(reader, remaining)
	effect.Cancelled = append(effect.Cancelled, rewound...)
	effect.HasUndone = hasPartial || len(remaining) != len(steps)
	return effect
}

// recordedEffect returns the effect of steps regardless of later undos and rewinds.
func recordedEffect(reader *history.Reader, steps []*history.RecordedStep) Effect {
	isFollowed := func(step *history.RecordedStep) bool { return step.FollowedHead }
	isOwn := func(step *history.RecordedStep) bool { return !step.FollowedHead }
	effect := CancelSteps(reader, slices.DeleteFunc(slices.Clone(steps), isFollowed))
	effect.Followed = CancelSteps(reader, slices.DeleteFunc(slices.Clone(steps), isOwn)).Steps()
	return effect
}

// CancelSteps returns the effect of exactly steps, which it sorts. It treats those that followed HEAD like the others.
func CancelSteps(reader *history.Reader, steps []*history.RecordedStep) (effect Effect) {
	c := canceller{reader: reader, runsAt: runLists{}, runsWithin: runLists{}, runOf: map[store.Ref]int{}, returns: newReturnIndex()}
	var refSteps []*history.RecordedStep
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	for _, step := range steps {
		switch {
		case step.Repository:
			effect.Repositories = append(effect.Repositories, step)
		case step.IsRef():
			refSteps = append(refSteps, step)
		case step.Unsaved:
			effect.Unsaved = append(effect.Unsaved, step)
		default:
			c.add(step)
		}
	}
	effect.Refs, effect.Cancelled = groupByRef(refSteps)
	effect.Runs = slices.DeleteFunc(c.runs, func(run Run) bool { return len(run) == 0 })
	effect.Cancelled = append(effect.Cancelled, c.cancelled...)
	return effect
}

// ActiveSteps returns the steps that no step outside of steps has undone, plus the partial undos that revert lines of only those.
//
// An undo that is among steps does not count as a reverter: both it and its target remain, and [CancelSteps] removes them.
func ActiveSteps(reader *history.Reader, steps []*history.RecordedStep) []*history.RecordedStep {
	isSelected := make(map[store.Ref]bool, len(steps))
	for _, step := range steps {
		isSelected[step.Ref] = true
	}
	state := history.UndoState{Reader: reader, Excluded: isSelected}
	isInactive := func(ref store.Ref) bool { return !isSelected[ref] || state.UndoneBy(ref) != 0 }
	active := slices.DeleteFunc(slices.Clone(steps), func(step *history.RecordedStep) bool { return isInactive(step.Ref) })
	for i := 0; i < len(active); i++ { // active grows, since a partial undo can itself be partially undone
		for _, ref := range reader.Reverters(active[i].Ref) {
			reverter := reader.Step(ref)
			if reverter.Partial && !isSelected[ref] && state.UndoneBy(ref) == 0 && !slices.ContainsFunc(reverter.Reverts, isInactive) {
				isSelected[ref] = true
				active = append(active, reader.StepAt(reader.Entry(ref.ID), ref.Step))
			}
		}
	}
	return active
}
