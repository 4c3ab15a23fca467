package history

import (
	"slices"

	"undofs/internal/memo"
	"undofs/journal/internal/store"
)

// Reverters returns the steps that reverted ref or some of its lines, oldest first. They may be undone themselves.
func (r *Reader) Reverters(ref store.Ref) []store.Ref {
	return r.reverters.Get(ref.ID, func() map[int][]store.Ref {
		byStep := queryStore(r, func(tx *store.Tx) (map[int][]store.Ref, error) { return tx.Reverters(ref.ID) })
		for index, reverters := range byStep {
			byStep[index] = slices.DeleteFunc(reverters, func(step store.Ref) bool { return step.ID > r.LastID || step.ID <= ref.ID })
		}
		return byStep
	})[ref.Step]
}

// UndoState determines which steps are undone. A step is undone while it has a reverter that is not undone itself.
type UndoState struct {
	Reader *Reader
	// Excluded are the steps that do not count as reverters.
	Excluded map[store.Ref]bool
	cache    memo.Map[store.Ref, uint64]
}

// UndoneBy returns the ID of the newest active change that completely reverts the step ref, or 0.
func (s *UndoState) UndoneBy(ref store.Ref) uint64 {
	reverters := s.Reader.Reverters(ref)
	if len(reverters) == 0 {
		return 0
	}
	return s.cache.Get(ref, func() uint64 {
		for _, reverter := range slices.Backward(reverters) {
			if !s.Excluded[reverter] && !s.Reader.Step(reverter).Partial && s.UndoneBy(reverter) == 0 {
				return reverter.ID
			}
		}
		return 0
	})
}

// UndoneBy is [UndoState.UndoneBy] without excluded steps.
func (r *Reader) UndoneBy(ref store.Ref) uint64 { return r.undos.UndoneBy(ref) }

// GetUndoStatus returns the newest undo if all steps are reverted, and otherwise whether any part of them is.
func (r *Reader) GetUndoStatus(steps []*RecordedStep) (undoneBy uint64, isPartlyUndone bool) {
	isActive := func(ref store.Ref) bool { return r.UndoneBy(ref) == 0 }
	hasActiveStep := false
	for _, step := range steps {
		undoID := r.UndoneBy(step.Ref)
		undoneBy = max(undoneBy, undoID)
		hasActiveStep = hasActiveStep || undoID == 0 && (!step.IsRef() || step.Git.IsRevertible()) // no undo reverts a commit
		isPartlyUndone = isPartlyUndone || slices.ContainsFunc(r.Reverters(step.Ref), isActive)
	}
	if hasActiveStep {
		return 0, isPartlyUndone
	}
	return undoneBy, false
}
