package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// planner builds the plan of one undo.
type planner struct {
	reverter
	request Request

	revertedRefs []*refRun                   // oldest first
	trees        memo.Map[string, *workTree] // by root
	databases    map[string]changes.Run      // by the recorded path of the primary file

	undoneChanges  map[uint64]bool        // the changes that the plan reverts, wholly or in part
	isStepReverted map[store.Ref]bool     // the steps that it reverts wholly
	revertedAt     map[string]changes.Run // the steps that it reverts in files, by their current paths
	// baseCommits has the commit that each work tree had before the oldest reverted step in it, by root.
	baseCommits map[string]string

	parentMoves []*history.RecordedStep // the steps for which isParentMove is true
	cancelled   []*history.RecordedStep
	skipped     skippedSet
	conflicts   []types.Conflict
	blocked     map[string]bool // paths with a conflict, which their older steps would only repeat
}

func newPlanner(request Request, builder *plan.Builder, reader *history.Reader) *planner {
	return &planner{
		request: request, builder: builder, reader: reader, force: request.Force,
		createdParents: map[string]*plan.Node{}, removedFrom: map[string]bool{},
		undoneChanges: map[uint64]bool{}, isStepReverted: map[store.Ref]bool{}, revertedAt: map[string]changes.Run{},
		baseCommits: map[string]string{}, blocked: map[string]bool{},
		skipped: skippedSet{newest: map[string]store.Ref{}, ancestors: map[string]bool{}},
	}
}

func (p *planner) run() (outcome types.UndoOutcome, err error) {
	steps, err := p.selectSteps()
	if err == nil {
		err = p.planFiles(steps)
	}
	if err != nil {
		return outcome, err
	}
	outcome.Expect = hashSteps(p.builder.Steps())
	uncertain := slices.DeleteFunc(p.listSkipped(), func(skipped types.Skipped) bool { return skipped.Reason != types.SkipUncertain })
	switch {
	case len(p.conflicts) > 0:
		return outcome, &types.ConflictError{Conflicts: p.conflicts, Skipped: p.listSkipped()}
	case p.request.Expect != "" && p.request.Expect != outcome.Expect:
		return outcome, &types.StaleError{Path: "a file to revert"}
	case len(uncertain) > 0 && p.request.FailIfUncertain:
		return outcome, &types.UncertainError{Skipped: uncertain}
	}
	if outcome.Remaining, err = p.planGit(); err != nil {
		return outcome, err
	}
	outcome.Skipped = p.listSkipped()
	// A single change without effect is marked as undone too, or repeated undos would never get past it.
	if len(p.undoneChanges) > 0 || !p.request.isRange() && len(outcome.Skipped)+len(outcome.Remaining) == 0 {
		p.markCancelled()
	}
	if len(p.undoneChanges) == 0 {
		return outcome, p.newNothingUndoneError(outcome)
	}
	outcome.Changes = slices.Sorted(maps.Keys(p.undoneChanges))
	slices.Reverse(outcome.Changes)
	outcome.UnfinishedTurn = p.findUnfinishedTurn(steps[0].Entry)
	outcome.Remaining = append(outcome.Remaining, listChangedLockFiles(p.builder.Steps())...)
	for _, step := range p.builder.Steps() {
		if step.IsRef() {
			outcome.Git = append(outcome.Git, *step.Git)
		}
	}
	return outcome, p.removeUnusedParents()
}

// hashSteps returns a digest of the paths and contents of steps.
func hashSteps(steps []store.Step) string {
	hash := sha256.New()
	for _, step := range steps {
		hash.Write([]byte(step.From + "\x00" + step.Path + "\x00"))
		hash.Write(append(step.Before.Content.Hash[:], step.After.Content.Hash[:]...))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (p *planner) newNothingUndoneError(outcome types.UndoOutcome) error {
	isNotDropped := func(skipped types.Skipped) bool { return skipped.Reason != types.SkipDropped || skipped.Git != nil }
	switch {
	case len(outcome.Remaining) > 0 || slices.ContainsFunc(outcome.Skipped, isNotDropped):
		return &types.AllSkippedError{Skipped: outcome.Skipped, Remaining: outcome.Remaining}
	case len(outcome.Skipped) > 0:
		return fmt.Errorf("change %d can no longer be undone: its contents were dropped by retention, prune or forget", outcome.Skipped[0].Change)
	case p.request.isPartial():
		return types.ErrNoHunk
	}
	return types.ErrNothingToUndo
}

// planFiles plans the inverse of the net effect that steps have on files and directories.
func (p *planner) planFiles(steps []*history.RecordedStep) error {
	parentEffect := p.computeEffect(p.parentMoves)
	p.skip(parentEffect.Steps(), types.SkipParentMove)
	p.admitOwnRepositories(steps)
	effect := p.computeEffect(steps)
	switch {
	case len(p.request.Lines) > 0:
		return p.revertLines(effect)
	case p.request.isPartial():
		return p.revertSelection(effect)
	}
	if err := p.planRefs(effect); err != nil {
		return err
	}
	if p.includeFollowedSteps(effect, steps) {
		effect = p.computeEffect(steps)
	}
	return p.revertEffect(effect)
}

func (p *planner) computeEffect(steps []*history.RecordedStep) changes.Effect {
	if p.request.ID != 0 || p.request.Redo {
		return changes.CancelSteps(p.reader, changes.ActiveSteps(p.reader, steps))
	}
	return changes.NetEffect(p.reader, steps)
}

// revertEffect plans the inverse of everything in effect other than its refs.
func (p *planner) revertEffect(effect changes.Effect) error {
	p.groupDatabases(&effect)
	p.addCancelled(effect.Cancelled)
	p.skip(effect.Unsaved, types.SkipUnsaved)
	p.skip(effect.Followed, types.SkipFollowed)
	for _, run := range slices.Backward(effect.Runs) {
		revert := p.revertRun
		if !run[0].IsMove() && p.databases[filegroup.Primary(run[0].Path)] != nil {
			revert = p.revertDatabase
		}
		if err := revert(run); err != nil {
			return err
		}
	}
	if err := p.restoreRepositories(effect.Repositories); err != nil {
		return err
	}
	return p.warnAboutConflictMarkers()
}

func (p *planner) revertRun(run changes.Run) (err error) {
	run = p.filterRun(run)
	deltas := changes.JoinDeltas(run)
	if len(run) > 0 && !run.Last().Ignored { // an ignored file is merged only if forced
		deltas, err = changes.MergeDeltas(p.reader.ReadContent, deltas)
	}
	if err != nil {
		return err
	}
	isRewrite := func(step *history.RecordedStep) bool { return !step.InPlace && !step.IsMove() }
	for _, delta := range slices.Backward(deltas) {
		switch {
		case delta.IsEmpty():
			p.addCancelled(delta.Steps)
		case slices.ContainsFunc(delta.Steps, isRewrite):
			err = p.revertDelta(delta, p.revert)
		default: // appends are reverted in place, and moves one at a time
			for i := len(delta.Steps) - 1; i >= 0 && err == nil; i-- {
				err = p.revertDelta(changes.NewDelta(delta.Steps[i]), p.revert)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// revertDelta calls revert to plan the inverse of delta, and records its steps as reverted, as skipped or as a conflict.
func (p *planner) revertDelta(delta changes.Delta, revert func(changes.Delta, location) error) (err error) {
	last := delta.Steps.Last()
	path, exists := p.reader.LocateStep(last)
	target := location{path: path, exists: exists, source: path}
	if last.IsMove() {
		target.source = p.reader.LocateName(last.From, last.Ref)
	}
	switch {
	case p.blocked[target.path]:
		return nil
	case !p.request.AreVisible(target.path, target.source):
		return &types.OutOfBoundsError{ID: last.Ref.ID}
	case !p.request.MatchesDir(target.path) || !p.request.MatchesDir(target.source):
		p.skip(delta.Steps, types.SkipBeyond)
		return nil
	case !delta.Before.Exists() && delta.After.Kind == fsops.Directory && p.skipped.ancestors[target.path]:
		return nil // the directory still contains skipped paths, and is removed with them
	}
	stepCount := len(p.builder.Steps())
	p.noOpReason = ""
	if target.node, err = p.builder.Node(target.path); err == nil {
		err = p.checkDelta(delta, target)
	}
	if err == nil {
		err = revert(delta, target)
	}
	if err == nil && len(p.builder.Steps()) == stepCount {
		err = p.recordNoOp(delta, target.path)
	}
	if conflict, ok := errors.AsType[*types.Conflict](err); ok {
		p.recordConflict(delta, target.path, conflict)
		return nil
	} else if err == nil {
		p.markReverted(delta.Steps, target.path)
	}
	return err
}

// markReverted records that the last planned step reverts those of steps that no other does. path is their file's current path, if any.
// Steps are reverted newest first, so the base commit that is stored last is the oldest.
func (p *planner) markReverted(steps changes.Run, path string) {
	planned := p.builder.Steps()
	for _, step := range slices.Backward(steps) {
		if p.isStepReverted[step.Ref] {
			continue
		}
		last := &planned[len(planned)-1]
		last.Reverts = append(last.Reverts, step.Ref)
		p.isStepReverted[step.Ref] = !last.Partial
		p.reader.AddPlanned(planned, step.Ref)
		// A partial undo is reported under the change whose lines it reverted, unless the request names it.
		if !step.Partial || step.Ref.ID == p.request.ID || p.request.Redo {
			p.undoneChanges[step.Ref.ID] = true
		}
		if head := step.Head(); path != "" {
			p.revertedAt[path] = append(p.revertedAt[path], step)
			p.baseCommits[head.Root] = head.Commit
			if slices.ContainsFunc(head.Moves, git.IsCommitMessage) {
				p.baseCommits[head.Root] = head.InitialCommit
			}
		}
	}
}

// addCancelled collects steps for markCancelled, and makes later path lookups skip their moves and deletions.
func (p *planner) addCancelled(steps []*history.RecordedStep) {
	for _, step := range steps {
		p.reader.IgnoreRemoval(step)
	}
	p.cancelled = append(p.cancelled, steps...)
}

// markCancelled records the steps that cancel out as undone, so that no later undo reverts only some of them.
// An earlier undo that cancels out completely is not marked: it stays active, and what it reverted stays undone.
func (p *planner) markCancelled() {
	// Each step is examined after all its reverters, so the results that state caches are final.
	state := history.UndoState{Reader: p.reader, Excluded: p.isStepReverted}
	var isMarked memo.Map[uint64, bool]
	slices.SortFunc(p.cancelled, (*history.RecordedStep).Compare)
	for _, step := range slices.Backward(p.cancelled) {
		shouldMark := func() bool {
			return !p.request.isRange() || p.undoneChanges[step.Ref.ID] || step.Entry.Kind() == store.KindChange
		}
		isActive := !p.isStepReverted[step.Ref] && state.UndoneBy(step.Ref) == 0
		if isMarked.Get(step.Ref.ID, shouldMark) && p.request.MatchesDir(step.Path) && isActive {
			p.builder.Record(store.Step{Path: step.Path, Cancelled: true})
			p.markReverted(changes.Run{step}, "")
			p.warnAboutKeptRepository(step)
		}
	}
}
