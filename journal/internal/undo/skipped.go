package undo

import (
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/internal/vcs"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// skippedSet collects the steps that an undo skips.
type skippedSet struct {
	files, refs []types.Skipped
	// newest has the newest skipped step of each file, by its current path, other than those that followed HEAD.
	newest map[string]store.Ref
	// ancestors has the directories that contain those paths.
	ancestors map[string]bool
}

func (p *planner) listSkipped() []types.Skipped {
	return append(changes.NormalizeSkipped(slices.Clone(p.skipped.files)), p.skipped.refs...)
}

func (p *planner) skip(steps changes.Run, reason types.SkipReason) {
	for _, step := range steps {
		path, _ := p.reader.LocateStep(step)
		if !p.builder.IsVisible(path) {
			path = step.Path
		}
		if p.builder.IsVisible(path) { // a partial undo may have happened while the file was outside the boundary
			p.skipAt(step, path, reason)
		}
	}
}

// skipAt lists step, whose file is now at path, as skipped.
func (p *planner) skipAt(step *history.RecordedStep, path string, reason types.SkipReason) {
	skipped := changes.NewSkipped(step, path, reason)
	skipped.IsDatabase = p.databases[filegroup.Primary(step.Path)] != nil
	if reason == types.SkipDependent {
		skipped.Cause = p.skipped.newest[path].ID
	}
	if step.IsMetadataChange() {
		skipped.Reason, skipped.Repository = types.SkipRepository, vcs.FindMetadata(fsops.Parent(step.Path))
		skipped.SavedAt = fmt.Sprint(step.Ref.ID - 1)
		if step.Entry.Turn != 0 {
			skipped.SavedAt = fmt.Sprint("turn:", step.Entry.Turn)
		}
	}
	p.skipped.files = append(p.skipped.files, skipped)
	if reason == types.SkipFollowed {
		return
	}
	if step.Ref.After(p.skipped.newest[path]) {
		p.skipped.newest[path] = step.Ref
	}
	for dir := range fsops.Ancestors(fsops.Parent(path)) {
		p.skipped.ancestors[dir] = true
	}
}

// findAmbiguity returns why step may not be the work of its entry's session, or "".
func findAmbiguity(step *history.RecordedStep) types.SkipReason {
	switch {
	case step.FollowedHead:
		return types.SkipFollowed
	case step.MovedIn:
		return types.SkipMovedIn
	case step.Entry.Uncertain && step.After.Exists() && !step.IsMove(): // restoring a deletion or reversing a move loses nothing
		return types.SkipUncertain
	}
	return ""
}

func (p *planner) findSkipReason(step *history.RecordedStep) types.SkipReason {
	switch reason := findAmbiguity(step); {
	case step.Dropped:
		return types.SkipDropped
	case p.request.isExplicit():
		return ""
	case p.getBranchState(step) == divergedBranch:
		return types.SkipOtherBranch
	case reason != types.SkipUncertain || !slices.Contains(p.request.IncludeUncertain, step.Ref.ID):
		return reason
	}
	return ""
}

// filterRun returns the steps of run to revert, and lists the others as skipped. A step to skip cancels out with a
// nearby one that makes the opposite edits, since to skip a stash and revert its pop would lose what was stashed.
func (p *planner) filterRun(run changes.Run) changes.Run {
	const maxDistance = 16
	isExcluded := map[*history.RecordedStep]bool{}
	for i, step := range run {
		reason := p.findSkipReason(step)
		if reason == "" {
			continue
		}
		nearby := run[max(i-maxDistance, 0):min(i+maxDistance+1, len(run))]
		inverse := slices.IndexFunc(nearby, func(other *history.RecordedStep) bool {
			return !isExcluded[other] && p.findSkipReason(other) == "" && changes.AreInverses(p.reader, step, other)
		})
		isExcluded[step] = true
		if inverse < 0 {
			p.skip(changes.Run{step}, reason)
		} else {
			isExcluded[nearby[inverse]] = true
			p.addCancelled(changes.Run{step, nearby[inverse]})
		}
	}
	return slices.DeleteFunc(run, func(step *history.RecordedStep) bool { return isExcluded[step] })
}
