package undo

import (
	"cmp"
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// revertSelection reverts only request.Reverts, newest first.
func (p *planner) revertSelection(effect changes.Effect) error {
	active := map[types.StepID]*history.RecordedStep{}
	for _, step := range append(effect.Steps(), effect.Cancelled...) {
		active[types.StepID{Change: step.Ref.ID, Index: step.Ref.Step}] = step
	}
	var whole []*history.RecordedStep
	var partial []changes.Delta
	for _, revert := range p.request.Reverts {
		var steps changes.Run
		for _, id := range revert.Steps {
			steps = append(steps, active[id])
			if active[id] == nil {
				return &types.StaleError{Path: fmt.Sprint("the work of change ", id.Change)}
			}
		}
		if revert.Content == nil {
			whole = append(whole, steps...)
		} else if len(steps) > 0 {
			partial = append(partial, changes.Delta{Steps: steps, After: steps.Last().After}.WithBefore(revert.Content))
		}
	}
	whole = slices.Compact(slices.SortedFunc(slices.Values(whole), (*history.RecordedStep).Compare))
	slices.SortFunc(partial, func(a, b changes.Delta) int { return b.Steps.Last().Compare(a.Steps.Last()) })
	// The whole steps between two partial ones are reverted together, so that each file is written once.
	for _, delta := range partial {
		newer, _ := slices.BinarySearchFunc(whole, delta.Steps.Last(), (*history.RecordedStep).Compare)
		if err := p.revertEffect(changes.CancelSteps(p.reader, whole[newer:])); err != nil {
			return err
		}
		whole = whole[:newer]
		if err := p.revertDelta(delta, p.revertPartially); err != nil {
			return err
		}
	}
	return p.revertEffect(changes.CancelSteps(p.reader, whole))
}

func (r *reverter) revertPartially(delta changes.Delta, target location) error {
	if !target.node.Exists() {
		return &types.Conflict{Path: target.path, Reason: types.ConflictDeleted}
	}
	merge, err := r.mergeInverse(delta, target)
	if merge == nil {
		return cmp.Or[error](err, &types.Conflict{Path: target.path, Reason: types.ConflictUnmergeable})
	}
	return r.applyParts(merge, delta, target)
}

// applyParts applies merge.Parts in a partial step, which leaves the reverted steps active.
func (r *reverter) applyParts(merge *changes.Merge, delta changes.Delta, target location) error {
	if err := r.checkMerge(merge, delta, target); err != nil {
		return err
	}
	merged, state := merge.Bytes(), target.node.State
	state.Content = fsops.ContentOf(merged)
	if err := r.builder.Set(target.path, state, plan.MemoryBody(merged)); err != nil {
		return err
	}
	r.builder.Steps()[len(r.builder.Steps())-1].Partial = true
	return nil
}

// revertLines reverts only the hunks of effect on request.Lines.
func (p *planner) revertLines(effect changes.Effect) error {
	var whole []*history.RecordedStep
	for _, file := range changes.GroupAcrossMoves(p.reader, p.request.Scope, effect.Steps()) {
		if path, _ := p.reader.LocateStep(file.Steps.Last()); path != p.request.Paths[0] || file.IsEmpty() {
			continue
		}
		deltas, err := changes.MergeDeltas(p.reader.ReadContent, file.Deltas)
		if err != nil {
			return err
		}
		lines := slices.Clone(p.request.Lines)
		for _, delta := range slices.Backward(deltas) {
			if isWhole, err := p.revertOnLines(delta, lines); err != nil {
				return err
			} else if isWhole && !delta.Before.Exists() {
				whole = file.Steps // removing the file also reverts its moves
			} else if isWhole {
				whole = append(whole, delta.Steps...)
			}
		}
	}
	return p.revertEffect(changes.CancelSteps(p.reader, whole))
}

// revertOnLines reverts the hunks of delta on lines, and adjusts lines to the result.
// If those are all its hunks, it plans nothing and reports true.
func (p *planner) revertOnLines(delta changes.Delta, lines []types.LineRange) (isWhole bool, err error) {
	target := location{path: p.request.Paths[0]}
	if target.node, err = p.builder.Node(target.path); err != nil {
		return false, err
	}
	merge, err := p.mergeInverse(delta, target)
	if merge == nil {
		const format = "%s has no hunks to select: expected a text file whose versions before and after the change are saved whole"
		return false, cmp.Or(err, fmt.Errorf(format, target.path))
	}
	partCount := len(merge.Parts)
	merge.Parts = slices.DeleteFunc(merge.Parts, func(part diff.Part) bool {
		return !slices.ContainsFunc(lines, func(r types.LineRange) bool { return overlapsLines(part, r.First-1, r.Last) })
	})
	if len(merge.Parts) == 0 || !delta.Before.Exists() || len(merge.Parts) == partCount && delta.Before.Meta.Equal(delta.After.Meta) {
		return len(merge.Parts) > 0, nil
	}
	if delta.Steps, err = p.findAuthors(merge.Parts, delta.Steps, target); err != nil {
		return false, err
	}
	renumberLines(lines, merge.Parts)
	return false, p.revertDelta(delta, func(changes.Delta, location) error { return p.applyParts(merge, delta, target) })
}

// renumberLines adjusts lines to the file after parts are applied.
func renumberLines(lines []types.LineRange, parts []diff.Part) {
	for _, part := range slices.Backward(parts) {
		growth := diff.CountLines(part.Theirs) - (part.End - part.Start)
		for i := range lines {
			if part.End < lines[i].First {
				lines[i].First += growth
			}
			if part.End <= lines[i].Last {
				lines[i].Last += growth
			}
		}
	}
}

// overlapsLines reports whether part overlaps the lines [start, end). If either range is empty, touching counts.
func overlapsLines(part diff.Part, start, end int) bool {
	if part.Start == part.End || start == end {
		return part.Start <= end && start <= part.End
	}
	return part.Start < end && start < part.End
}

// findAuthors returns those of steps that contributed to parts, or all if it finds none.
func (r *reverter) findAuthors(parts []diff.Part, steps changes.Run, target location) (authors changes.Run, err error) {
	isInParts := func(own diff.Part) bool {
		return slices.ContainsFunc(parts, func(part diff.Part) bool { return overlapsLines(own, part.Start, part.End) })
	}
	for _, step := range steps {
		if merge, err := r.mergeInverse(changes.NewDelta(step), target); err != nil {
			return nil, err
		} else if !step.Partial && (merge == nil || slices.ContainsFunc(merge.Parts, isInParts)) {
			authors = append(authors, step)
		}
	}
	if len(authors) == 0 {
		return steps, nil
	}
	return authors, nil
}
