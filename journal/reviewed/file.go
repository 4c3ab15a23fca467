package reviewed

import (
	"slices"

	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// step is a recorded step with its decision.
type step struct {
	*history.RecordedStep
	decision decision
	isDirty  bool // the decision differs from the stored one
	// isUndo means that the step reverts or overwrites other steps on the file, and has no lines of its own to decide on.
	isUndo bool
	// isCancelled means that the step is not part of the net effect, because another one cancels it.
	isCancelled bool
}

// getKey returns the key of the step's decision. The files of a moved directory share it, since they move back only together.
func (s *step) getKey() string {
	return store.NumberKey(s.Ref.ID) + store.NumberKey(uint64(s.Ref.Step))
}

// file is all the steps of a review on one file.
type file struct {
	// diff is nil if the steps cancel out.
	diff *types.FileDiff
	// steps are oldest first. They include the unselected undos and restores that may have overwritten the others.
	steps []*step
}

func (f *file) insertStep(s *step) {
	index, _ := slices.BinarySearchFunc(f.steps, s, func(a, b *step) int { return a.Compare(b.RecordedStep) })
	f.steps = slices.Insert(f.steps, index, s)
}

// markUndos flags the steps that revert other steps of the file. A whole undo is removed with what it cancels.
func (f *file) markUndos() {
	isListed, isRemoved := map[store.Ref]bool{}, map[store.Ref]bool{}
	for _, s := range f.steps {
		isListed[s.Ref] = true
	}
	for _, s := range slices.Backward(f.steps) {
		s.isUndo = len(s.Reverts) > 0 && !slices.ContainsFunc(s.Reverts, func(ref store.Ref) bool { return !isListed[ref] })
		if s.isUndo && s.isCancelled && !s.Partial && !isRemoved[s.Ref] {
			for _, ref := range append([]store.Ref{s.Ref}, s.Reverts...) {
				isRemoved[ref] = true
			}
		}
	}
	f.steps = slices.DeleteFunc(f.steps, func(s *step) bool { return isRemoved[s.Ref] })
}

// listOverwritable returns the steps whose work undo may have removed, because it returns the file to a state from before them.
func (f *file) listOverwritable(undo *history.RecordedStep) (steps []*step) {
	if undo.IsMove() || undo.Before.SameContent(undo.After) {
		return nil
	}
	for _, s := range slices.Backward(f.steps) {
		if s.isUndo || s.IsMove() || !undo.Ref.After(s.Ref) {
			continue
		}
		revertsOnlyLaterSteps := len(undo.Reverts) > 0 && undo.Reverts[len(undo.Reverts)-1].After(s.Ref)
		if revertsOnlyLaterSteps || s.After.SameContent(undo.After) {
			break
		}
		steps = append(steps, s)
	}
	return steps
}

// getUniformState returns the file's state if its steps are all kept or all new, which needs no contents to determine. Otherwise it is "".
func (f *file) getUniformState() types.ReviewState {
	switch {
	case slices.ContainsFunc(f.steps, func(s *step) bool { return s.isUndo }):
	case !slices.ContainsFunc(f.steps, func(s *step) bool { return !s.decision.All }):
		return types.StateKept
	case !slices.ContainsFunc(f.steps, func(s *step) bool { return !s.decision.isEmpty() }):
		return types.StateNew
	}
	return ""
}
