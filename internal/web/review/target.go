package review

import (
	"cmp"
	"context"
	"slices"

	"undofs/journal/types"
)

// target is a hunk, a file, several files or a whole selection, as the user saw it.
type target struct {
	Selection string `json:"selection"`
	File      string `json:"file"`
	Hunk      string `json:"hunk"`
	// Files, if File is empty, narrows the selection to the files with these IDs.
	Files []string `json:"files"`
	// Version is that of File, or else that of the selection.
	Version string `json:"version"`
	// Disk is the result of [getFingerprint] for File.
	Disk string `json:"disk"`
}

// selectedWork is a resolved target. Its targets are nil for the whole changeset.
type selectedWork struct {
	*changeset
	selectedFiles []*file
	targets       []types.ReviewTarget
}

// resolveTarget returns errStale unless the target is still as the user saw it.
func (s *Server) resolveTarget(ctx context.Context, t target) (work selectedWork, err error) {
	if work.changeset, err = s.readChangeset(ctx, t.Selection); err != nil {
		return work, err
	}
	if t.File != "" {
		t.Files = []string{t.File}
	} else if work.version != t.Version || t.Hunk != "" {
		return work, errStale
	}
	if len(t.Files) == 0 {
		work.selectedFiles = work.files
	}
	for _, id := range t.Files {
		f := work.byID[id]
		if f == nil || t.File != "" && f.version != t.Version {
			return work, errStale
		}
		work.selectedFiles = append(work.selectedFiles, f)
		for _, source := range f.sources {
			work.targets = append(work.targets, types.ReviewTarget{File: source, HunkID: t.Hunk})
		}
	}
	return work, nil
}

// findHunk returns a hunk of the one selected file.
func (w selectedWork) findHunk(ctx context.Context, id string) (types.FilePatch, types.ReviewHunk, error) {
	patches, err := w.readPatches(ctx, w.selectedFiles[0])
	for _, patch := range patches {
		if index := slices.IndexFunc(patch.Hunks, func(h types.ReviewHunk) bool { return h.ID == id }); index >= 0 {
			return patch.FilePatch, patch.Hunks[index], nil
		}
	}
	return types.FilePatch{}, types.ReviewHunk{}, cmp.Or(err, errStale)
}

type keepRequest struct {
	target
	Kept bool `json:"kept"` // false marks the target as new again
}

func (s *Server) keep(ctx context.Context, request keepRequest) (struct{}, error) {
	work, err := s.resolveTarget(ctx, request.target)
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, work.SetKept(ctx, work.targets, request.Kept)
}
