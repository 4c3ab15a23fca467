package review

import (
	"cmp"
	"context"
	"errors"

	"undofs/internal/message"
	"undofs/journal/types"
)

type stageRequest struct {
	target
	OnlyKept bool `json:"onlyKept"`
	// Approval is empty until the user has accepted the preview.
	Approval string `json:"approval"`
}

func (s *Server) stage(ctx context.Context, request stageRequest) (*outcome, error) {
	work, err := s.resolveTarget(ctx, request.target)
	if err != nil {
		return nil, err
	}
	stage := types.Stage{Query: work.query, OnlyKept: request.OnlyKept, DryRun: request.Approval == ""}
	if work.targets != nil {
		stage.Paths = nil
		for _, f := range work.selectedFiles {
			stage.Paths = append(stage.Paths, f.OldPath, f.Path)
		}
	}
	staged, err := s.Journal.Stage(ctx, stage)
	p := new(outcome)
	if conflicts, ok := errors.AsType[*types.StageConflictError](err); ok {
		for _, conflict := range conflicts.Conflicts[:min(len(conflicts.Conflicts), maxListed)] {
			p.Conflicts = append(p.Conflicts, conflictItem{Name: s.formatPath(conflict.Path), Text: conflict.Reason + "."})
		}
		return p, nil
	}
	if err != nil {
		return nil, err
	}
	for _, f := range staged.Files {
		diff := types.FileDiff{OldPath: cmp.Or(f.From, f.Path), Path: f.Path, Action: f.Action, Added: f.Added, Removed: f.Removed}
		p.addFile(s.summarizeFile(diff))
	}
	for _, skipped := range staged.Skipped[:min(len(staged.Skipped), maxListed)] {
		p.Skipped = append(p.Skipped, skippedItem{Text: s.formatPath(skipped.Path) + ": " + skipped.Reason + "."})
	}
	switch {
	case len(staged.Files) == 0:
		p.Notes = []string{"There is nothing to stage that is not in git's index already."}
	case stage.DryRun:
		p.Approval = work.version
	default:
		p.IsDone, p.Notes = true, []string{"Staged " + message.FormatCount(len(staged.Files), "file") + "."}
	}
	return p, nil
}
