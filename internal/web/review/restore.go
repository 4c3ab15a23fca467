package review

import (
	"cmp"
	"context"
	"errors"

	"undofs/internal/message"
	"undofs/journal/types"
)

type restoreRequest struct {
	Path string `json:"path"`
	At   string `json:"at"`
	// Disk is the result of [getFingerprint] when the version was shown.
	Disk string `json:"disk"`
	// Approval is empty until the user has accepted the preview.
	Approval string `json:"approval"`
}

func (s *Server) restore(ctx context.Context, request restoreRequest) (*outcome, error) {
	path, pathErr := s.parsePath(request.Path)
	at, err := parseRevision(request.At)
	if err := cmp.Or(pathErr, err); err != nil {
		return nil, err
	}
	if request.Disk != getFingerprint(path) {
		return nil, errStale
	}
	restore := types.Restore{Boundary: s.scope.Boundary, Path: path, At: at, DryRun: request.Approval == ""}
	restored, err := s.Journal.Restore(ctx, origin, restore)
	switch {
	case err != nil:
		return nil, err
	case restored.Result == nil:
		return nil, errors.New("the file already has the contents of that version")
	case !restore.DryRun:
		return &outcome{IsDone: true, Change: restored.ID, Notes: escapeAll(restored.Notices)}, nil
	}
	p, err := s.buildPreview(ctx, restored.Result, message.FormatUnsavedPaths(restored.Skipped))
	p.Approval = request.Disk
	return p, err
}
