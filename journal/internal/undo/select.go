package undo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// selectSteps returns the steps that the request selects. It runs before any planning, since reverting a move changes where files are.
func (p *planner) selectSteps() (steps []*history.RecordedStep, err error) {
	request := p.request
	query := types.Query{Scope: request.Scope, After: request.After, Before: request.Before}
	query.Paths = nil // they are matched for each step instead, since a file may have had another name then
	switch {
	case request.ID != 0:
		return p.selectByID(request.ID)
	case request.Redo && (request.All || len(request.Turns) > 0):
		return p.selectUndos(query)
	}
	for entry := range changes.SelectEntries(p.reader, query) {
		p.reader.CacheEntry(entry)
		if !slices.ContainsFunc(entry.Steps, p.isVisible) || !request.isRange() && !p.isSelectedByDefault(entry) {
			continue
		}
		more, err := p.listSteps(entry)
		steps = append(steps, more...)
		if err != nil || !request.isRange() {
			return steps, err
		}
	}
	return steps, nil
}

func (p *planner) selectByID(id uint64) ([]*history.RecordedStep, error) {
	entry := p.reader.Entry(id)
	if entry == nil || !slices.ContainsFunc(entry.Steps, p.isVisible) {
		return nil, &types.NoSuchChangeError{ID: id}
	}
	steps, err := p.listSteps(entry)
	if err == nil && len(steps) == 0 {
		err = fmt.Errorf("change %d touches nothing at or under %s", id, strings.Join(p.request.Paths, ", "))
	} else if undoneBy, _ := p.reader.GetUndoStatus(steps); undoneBy != 0 {
		err = fmt.Errorf("change %d is already undone, by change %d; undo that change to restore it", id, undoneBy)
	}
	return steps, err
}

// selectUndos returns the steps of the active undos of query's changes or, with request.All, of the newest such undo.
func (p *planner) selectUndos(query types.Query) (steps []*history.RecordedStep, err error) {
	isUndo := map[uint64]bool{}
	for entry := range changes.SelectEntries(p.reader, query) {
		for i := range entry.Steps {
			for _, ref := range p.reader.Reverters(store.Ref{ID: entry.ID, Step: i}) {
				if p.reader.UndoneBy(ref) == 0 && p.reader.Entry(ref.ID).Kind() == store.KindUndo {
					isUndo[ref.ID] = true
				}
			}
		}
	}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(isUndo))) {
		more, err := p.listSteps(p.reader.Entry(id))
		steps = append(steps, p.narrowUndo(more)...)
		if err != nil || p.request.All {
			return steps, err
		}
	}
	return steps, nil
}

// narrowUndo returns those of an undo's steps that revert the selected turns. It returns all if they revert no other turn, so
// as to include an update of the index. It also does if one step reverts several turns, which it then names in notices.
func (p *planner) narrowUndo(steps []*history.RecordedStep) []*history.RecordedStep {
	isOwn := func(ref store.Ref) bool {
		return p.request.MatchesAuthor(p.reader.Entry(ref.ID).Session, p.reader.Entry(ref.ID).Turn)
	}
	var own []*history.RecordedStep
	otherTurns, isSeparable := map[uint64]bool{}, true
	for _, step := range steps {
		others := slices.DeleteFunc(slices.Clone(step.Reverts), isOwn)
		for _, ref := range others {
			otherTurns[p.reader.Entry(ref.ID).Turn] = true
		}
		if len(others) < len(step.Reverts) {
			own = append(own, step)
			isSeparable = isSeparable && len(others) == 0 && !step.Cancelled
		}
	}
	if isSeparable && len(otherTurns) > 0 {
		return own
	}
	delete(otherTurns, 0)
	for _, turn := range slices.Sorted(maps.Keys(otherTurns)) {
		p.builder.AddNotice("Turn %d is redone too, since one undo reverted it together with the selection in the same files.", turn)
	}
	return steps
}

// isVisible reports whether either end of a step lies inside the boundary.
func (p *planner) isVisible(step store.Step) bool {
	return slices.ContainsFunc(step.Paths(), p.request.Boundary.IsVisible)
}

// isSelectedByDefault reports whether an undo or a redo without arguments selects entry.
func (p *planner) isSelectedByDefault(entry *store.Entry) bool {
	if kind := entry.Kind(); p.request.Redo && kind != store.KindUndo || !p.request.Redo && kind != store.KindChange {
		return false
	}
	var someUndone, someActive bool
	for i := range entry.Steps {
		step := p.reader.StepAt(entry, i)
		// A ref belongs to every directory of its work tree.
		isInDir := p.request.MatchesDir(step.Paths()...) || step.IsRef() && fsops.Within(p.request.Dir, step.Path)
		switch {
		case !p.isVisible(step.Step) || !isInDir || !p.isSelected(step):
		case step.IsRef() && !step.Git.IsRevertible(), step.IsMetadataChange():
		case p.reader.UndoneBy(step.Ref) != 0:
			someUndone = true
		case isOwnWork(step):
			return true
		default:
			someActive = true
		}
	}
	// Steps that an earlier undo skipped must not keep this one from reaching the previous change.
	return someActive && !someUndone
}

// isOwnWork reports whether an undo without an ID reverts step for its own sake.
// A new directory does not count, since it stays for as long as it has skipped contents.
func isOwnWork(step *history.RecordedStep) bool {
	if step.IsRef() {
		return step.Git.IsRevertible()
	}
	return findAmbiguity(step) == "" && !isNewDirectory(step) && !step.Dropped && !step.Unsaved
}

// listSteps returns the steps of entry that lie under request.Paths.
func (p *planner) listSteps(entry *store.Entry) (steps []*history.RecordedStep, err error) {
	for i := range entry.Steps {
		switch step := p.reader.StepAt(entry, i); {
		case !p.isSelected(step):
			if p.isParentMove(step) {
				p.parentMoves = append(p.parentMoves, step)
			}
		case p.request.AreVisible(step.Paths()...):
			steps = append(steps, step)
		case p.reader.UndoneBy(step.Ref) == 0 && !step.IsRef(): // the root of a repository may lie above the allowed directories
			return nil, &types.OutOfBoundsError{ID: entry.ID}
		}
	}
	return steps, nil
}

// isSelected reports whether step lies under request.Paths, by its recorded or its current name.
// The path of any member of a database selects all of them. Reverts name their steps themselves.
func (p *planner) isSelected(step *history.RecordedStep) bool {
	if p.request.MatchesPaths(step.Paths()...) || len(p.request.Reverts) > 0 {
		return true
	}
	now, _ := p.reader.LocateStep(step)
	isMemberSelected := p.request.MatchesPaths(filegroup.Members(filegroup.Primary(now))...)
	return p.request.MatchesPaths(now) || isMemberSelected && (filegroup.IsDerived(now) || p.isOnDatabase(step))
}

// isParentMove reports whether step moves a directory that contains one of request.Paths, by any of its names.
func (p *planner) isParentMove(step *history.RecordedStep) bool {
	if !step.IsMove() || step.FollowedHead || p.request.isPartial() {
		return false
	}
	now, _ := p.reader.LocateStep(step)
	return slices.ContainsFunc(p.request.Paths, func(path string) bool {
		return fsops.Within(path, step.From) || fsops.Within(path, step.Path) || fsops.Within(path, now)
	})
}

// findUnfinishedTurn returns the turn of entry, if the request has reverted only that change and more of the turn can be undone.
func (p *planner) findUnfinishedTurn(entry *store.Entry) uint64 {
	if p.request.isRange() || p.request.isPartial() || entry.Turn == 0 || entry.Kind() != store.KindChange {
		return 0
	}
	var steps []*history.RecordedStep
	for other := range changes.SelectEntries(p.reader, types.Query{Boundary: p.request.Boundary, Turns: types.OneTurn(entry.Turn)}) {
		for i, step := range other.Steps {
			if other.ID != entry.ID && p.isVisible(step) {
				steps = append(steps, p.reader.StepAt(other, i))
			}
		}
	}
	effect := changes.NetEffect(p.reader, steps)
	if !slices.ContainsFunc(append(effect.Steps(), effect.SideEffectSteps()...), isOwnWork) {
		return 0
	}
	return entry.Turn
}
