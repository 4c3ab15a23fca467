package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

type undoRequest struct {
	target
	// Change, instead of a target, is one change to revert: an undo or a restore.
	Change uint64 `json:"change"`
	// SpareKept narrows the target to what is not kept.
	SpareKept bool `json:"spareKept"`
	Force     bool `json:"force"`
	// Confirm asks for a preview even if there is nothing else to know.
	Confirm bool `json:"confirm"`
	// Approval is that of the preview which the user accepted.
	Approval string `json:"approval"`
	// Reason is sent to the agent.
	Reason string `json:"reason"`
}

// undoPlan is the undo of a request, with what the user has to know first.
type undoPlan struct {
	types.Undo
	work    selectedWork // empty for the revert of one change
	hasKept bool
	notes   []string
}

// undo runs a request as a dry run. It then applies it if the user has approved exactly
// that outcome, or if it is one file or hunk that is not kept and there is nothing else to know.
func (s *Server) undo(ctx context.Context, request undoRequest) (*outcome, error) {
	scanned, err := s.Journal.CatchUp(ctx, s.scope)
	if err := cmp.Or(err, checkCommentLength(request.Reason)); err != nil {
		return nil, err
	}
	plan, err := s.planUndo(ctx, request)
	if err != nil {
		return nil, err
	}
	plan.Force, plan.DryRun = request.Force, true
	planned, err := s.Journal.Undo(ctx, origin, journal.Undo(plan.Undo))
	if err != nil {
		return s.previewFailure(ctx, err, plan)
	}
	for _, id := range planned.Changes {
		if plan.Reverts != nil && plan.work.IsUncertain[id] { // an undo skips such a change unless it names its steps
			plan.notes = append(plan.notes, fmt.Sprintf("The author of change %d is uncertain: it may be someone else's work.", id))
		}
	}
	p, err := s.buildPreview(ctx, planned.Result, append(plan.notes, planned.Notices...))
	if err != nil {
		return nil, err
	}
	p.Skipped, p.HasKept = s.listSkipped(planned.Skipped), plan.hasKept
	p.Approval = computeDigest(*p, planned.Expect)
	// A scan reports these only once, so they are not part of the approval.
	p.Notes = append(p.Notes, escapeAll(message.FormatUnsavedPaths(scanned.Unsaved))...)

	// A file that moved with its directory moves back only with the directory, which the user has to know.
	isOnlyOneFile := len(p.Files) == 1 && !p.Files[0].IsDirectory && len(p.Skipped)+len(p.Notes) == 0 && !p.HasKept
	isDirect := isOnlyOneFile && (request.File != "" || request.Change != 0) && !request.Force && !request.Confirm
	switch {
	case request.Approval == "" && !isDirect:
		return p, nil
	case request.Approval != "" && request.Approval != p.Approval:
		return nil, errStale
	}
	plan.Expect, plan.DryRun = planned.Expect, false
	undone, err := s.Journal.Undo(ctx, origin, journal.Undo(plan.Undo))
	if err != nil {
		return s.previewFailure(ctx, err, plan)
	}
	if request.Change == 0 && strings.TrimSpace(request.Reason) != "" {
		if err := s.addComment(ctx, plan.work, commentRequest{target: request.target, Text: request.Reason}, undone.ID); err != nil {
			undone.Notices = append(undone.Notices, "The reason was not sent: "+err.Error())
		}
	}
	return &outcome{IsDone: true, Change: undone.ID, Notes: escapeAll(undone.Notices)}, nil
}

// planUndo returns the undo of exactly what the user saw.
func (s *Server) planUndo(ctx context.Context, request undoRequest) (plan undoPlan, err error) {
	if request.Change != 0 {
		change, err := s.Journal.Change(ctx, s.scope, request.Change)
		if err != nil || change.UndoneBy != 0 {
			return plan, cmp.Or(err, errStale)
		}
		plan.Undo = types.Undo{Scope: s.scope, ID: change.ID, Redo: len(change.Undoes) > 0}
		return plan, nil
	}
	if plan.work, err = s.resolveTarget(ctx, request.target); err != nil {
		return plan, err
	}
	if request.File != "" && request.Disk != getFingerprint(plan.work.selectedFiles[0].Path) {
		return plan, errStale
	}
	if !request.SpareKept {
		if plan.Undo, err = plan.work.BuildUndo(ctx, plan.work.targets...); err == nil {
			plan.hasKept, err = s.hasKeptWork(ctx, plan.work, request.Hunk)
		}
		return plan, err
	}
	var blocked []string
	if plan.Undo, blocked, err = plan.work.BuildUndoOfUnkept(ctx, plan.work.targets...); len(blocked) > 0 {
		note := "Some work in " + formatList(blocked, 5, s.formatPath) + " is not kept but stays, because later work builds on it."
		if plan.notes = []string{note}; err != nil {
			err = fmt.Errorf("%w. %s", err, note)
		}
	}
	return plan, err
}

// hasKeptWork reports whether any of work is kept. hunkID narrows it to one hunk.
func (s *Server) hasKeptWork(ctx context.Context, work selectedWork, hunkID string) (bool, error) {
	isKept := func(state types.ReviewState) bool { return state == types.StateKept || state == types.StatePartlyKept }
	if hunkID != "" {
		_, hunk, err := work.findHunk(ctx, hunkID)
		return isKept(hunk.State), err
	}
	for _, f := range work.selectedFiles {
		if state, _, err := s.getFileState(ctx, work.changeset, f); err != nil || isKept(state) {
			return true, err
		}
	}
	return false, nil
}

// previewFailure converts the reasons for which an undo changed nothing to a preview that cannot be approved.
func (s *Server) previewFailure(ctx context.Context, err error, plan undoPlan) (*outcome, error) {
	if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
		return &outcome{Skipped: s.listSkipped(allSkipped.Skipped)}, nil
	}
	failure, ok := errors.AsType[*types.ConflictError](err)
	if !ok {
		return nil, err
	}
	p, hasConflict := &outcome{Skipped: s.listSkipped(failure.Skipped), Forcible: true}, map[string]bool{}
	for i, conflict := range failure.Conflicts {
		p.Forcible, hasConflict[conflict.Path] = p.Forcible && conflict.Forcible(), true
		if i < maxListed {
			p.Conflicts = append(p.Conflicts, s.describeConflict(ctx, conflict))
		} else if i == maxListed {
			p.Notes = []string{"And " + message.FormatCount(len(failure.Conflicts)-i, "more conflict") + "."}
		}
	}
	for _, f := range plan.work.selectedFiles {
		if !hasConflict[f.OldPath] && !hasConflict[f.Path] && !hasConflict[plan.work.CurrentPaths[f.sources[len(f.sources)-1]]] {
			p.Unconflicted = append(p.Unconflicted, f.id)
		}
	}
	return p, nil
}
