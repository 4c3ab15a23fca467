package history

import (
	"cmp"
	"slices"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/types"
)

// RecordedStep is a step with its position in the history.
type RecordedStep struct {
	store.Step
	Entry   *store.Entry // nil in the diff of a single change
	Ref     store.Ref
	Dropped bool
}

// Head returns the recorded HEAD of the innermost work tree that contains the step's path, or the zero Head.
func (s *RecordedStep) Head() (innermost types.Head) {
	for _, head := range s.Entry.Heads {
		if fsops.Within(s.Path, head.Root) && len(head.Root) > len(innermost.Root) {
			innermost = head
		}
	}
	return innermost
}

// Compare orders steps by their [store.Revision]. Steps of different entries share one only
// if they have the same PrecedesID, and then the step of the later entry happened first:
//
//	entry 8:  |--- writes a -----------------------------|
//	entry 7:                |--- writes a -----------|
//	entry 6:                               writes a
func (s *RecordedStep) Compare(other *RecordedStep) int {
	return cmp.Or(
		cmp.Compare(s.Revision(s.Ref.ID), other.Revision(other.Ref.ID)),
		cmp.Compare(other.Ref.ID, s.Ref.ID),
		cmp.Compare(s.Ref.Step, other.Ref.Step))
}

// ActionOf classifies step for display.
func ActionOf(step store.Step) types.Action {
	switch {
	case step.IsMove():
		return types.Moved
	case step.Before.SameContent(step.After) && step.Before.Meta.Equal(step.After.Meta):
		return types.Unchanged
	case !step.Before.Exists():
		return types.Created
	case !step.After.Exists():
		return types.Deleted
	default:
		return types.Modified
	}
}

// Change returns the part of entry that scope selects, or nil if there is none.
func (r *Reader) Change(entry *store.Entry, scope types.Scope) *types.Change {
	if entry == nil || !scope.MatchesAuthor(entry.Session, entry.Turn) {
		return nil
	}
	var steps []*RecordedStep
	hasHiddenSteps := false
	for i, step := range entry.Steps {
		switch {
		case !scope.AreVisible(step.Paths()...):
			hasHiddenSteps = true
		case isSelected(scope, entry, step):
			steps = append(steps, r.StepAt(entry, i))
		}
	}
	if len(steps) == 0 {
		return nil
	}
	change := &types.Change{
		ID: entry.ID, Time: ToDisplayTime(entry.Time), Files: []types.FileChange{},
		Session: entry.Session, Client: entry.Client, Tool: entry.Tool, Turn: entry.Turn,
		Uncertain: entry.Uncertain, Overlapped: entry.Overlapped, Outside: entry.Outside,
	}
	// An undo's markers for steps that cancelled out are listed only if it has no other steps.
	hasOtherSteps := slices.ContainsFunc(steps, func(step *RecordedStep) bool { return !step.Cancelled })
	for _, step := range steps {
		if step.IsRef() {
			change.Refs = append(change.Refs, types.RefChange{Root: step.Path, GitUpdate: *step.Git})
		} else if !step.Cancelled || !hasOtherSteps {
			change.Files = append(change.Files, newFileChange(step))
		}
		change.Dropped = change.Dropped || step.Dropped
		for _, target := range step.Reverts {
			change.Undoes = append(change.Undoes, target.ID)
		}
	}
	change.Undoes = slices.Compact(slices.Sorted(slices.Values(change.Undoes)))
	change.UndoneBy, change.PartlyUndone = r.GetUndoStatus(steps)
	if !hasHiddenSteps { // free text may name a hidden path
		change.Command = entry.Command
		change.Notes = entry.Notes
		change.Prompt = r.Turn(entry.Turn).Prompt
		change.Heads = slices.Clone(entry.Heads)
	}
	return change
}

// ToDisplayTime converts Unix nanoseconds to a UTC time in whole seconds.
func ToDisplayTime(unixNano int64) time.Time {
	return time.Unix(0, unixNano).UTC().Truncate(time.Second)
}

func newFileChange(step *RecordedStep) types.FileChange {
	file := types.FileChange{
		Path: step.Path, Action: ActionOf(step.Step), From: step.From, Added: step.Added, Removed: step.Removed,
		Followed: step.FollowedHead, Ignored: step.Ignored, RepositoryRemoved: step.Repository,
		Index: step.Ref.Step, Before: step.Before, After: step.After, Offset: step.Offset, Dropped: step.Dropped,
		Unsaved: step.Unsaved, MovedIn: step.MovedIn, Partial: step.Partial, PrecedesID: step.PrecedesID,
	}
	if step.Repository {
		file.RepositoryPath = step.RepositoryPath()
	}
	return file
}

// StepsOf returns the steps of change.Files, with the fields that a diff needs.
func StepsOf(change *types.Change) (steps []*RecordedStep) {
	for _, file := range change.Files {
		step := store.Step{
			Path: file.Path, From: file.From, Before: file.Before, After: file.After, Offset: file.Offset,
			Added: file.Added, Removed: file.Removed, FollowedHead: file.Followed, Ignored: file.Ignored,
			Partial: file.Partial, PrecedesID: file.PrecedesID,
		}
		steps = append(steps, &RecordedStep{Step: step, Ref: store.Ref{ID: change.ID, Step: file.Index}, Dropped: file.Dropped})
	}
	return steps
}

// Turn returns the record of turn id. Only its ID is set if there is no record.
func (r *Reader) Turn(id uint64) *turns.Turn {
	return r.turns.Get(id, func() *turns.Turn {
		return cmp.Or(queryStore(r, func(tx *store.Tx) (*turns.Turn, error) { return turns.Get(tx, id) }), &turns.Turn{ID: id})
	})
}
