package reviewed

import (
	"context"
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Review is a net diff with the decisions that were stored when it was loaded. Only SetKept modifies it.
type Review struct {
	// Files omits the directories that were created or deleted along with their files. The caller may reorder it.
	Files []*types.FileDiff
	// CurrentPaths has the path of each file now, which differs from its Path after a later move.
	CurrentPaths map[*types.FileDiff]string
	// Skipped lists the paths that the net diff omits.
	Skipped []types.Skipped
	// IsUncertain says for each selected change whether its author is unknown.
	IsUncertain map[uint64]bool
	// Undos are the active undos and restores that reverted some of the selected work, newest first.
	Undos []*types.Change
	// Comments are all the comments on the selected work, oldest first.
	Comments []types.Comment

	journal   *txn.Journal
	query     types.Query // its Before excludes the changes that were recorded after the load
	diff      *changes.Diff
	changeIDs []uint64 // of the selected changes, sorted
	files     []*file
	byDiff    map[*types.FileDiff]*file
}

// listSteps returns the steps on which the reviewer decides.
func (r *Review) listSteps() (steps []*step) {
	for _, f := range r.files {
		steps = append(steps, f.steps...)
	}
	return slices.DeleteFunc(steps, func(s *step) bool { return s.isUndo })
}

// groupTargets returns the IDs of the hunks that targets name in each file. They are nil for a whole file.
func (r *Review) groupTargets(targets []types.ReviewTarget) map[*file][]string {
	hunkIDs := map[*file][]string{}
	for _, target := range targets {
		if f := r.byDiff[target.File]; target.HunkID == "" {
			hunkIDs[f] = nil
		} else {
			hunkIDs[f] = append(hunkIDs[f], target.HunkID)
		}
	}
	return hunkIDs
}

// GetState returns the decision on one of Files. It reads contents only if the file may be partly kept or overwritten.
func (r *Review) GetState(ctx context.Context, fileDiff *types.FileDiff) (types.ReviewState, error) {
	if state := r.byDiff[fileDiff].getUniformState(); state != "" {
		return state, nil
	}
	a, err := r.attribute(ctx, r.byDiff[fileDiff])
	if err != nil {
		return "", err
	}
	return getState(a.listVisibleLines()), nil
}

// GetFingerprint returns a text that changes with the steps and the decisions on one of Files, and so with its state.
func (r *Review) GetFingerprint(fileDiff *types.FileDiff) string {
	var fingerprint []byte
	for _, s := range r.byDiff[fileDiff].steps {
		fingerprint = fmt.Append(fingerprint, s.Ref, s.decision)
	}
	return string(fingerprint)
}

// ReadPatches returns the patches of one of Files, with the decision on each hunk.
func (r *Review) ReadPatches(ctx context.Context, fileDiff *types.FileDiff) (patches []types.ReviewPatch, err error) {
	a, err := r.attribute(ctx, r.byDiff[fileDiff])
	if err != nil {
		return nil, err
	}
	for _, p := range a.patches {
		exported := types.ReviewPatch{FilePatch: p.FilePatch}
		for _, h := range p.hunks {
			exported.Hunks = append(exported.Hunks, types.ReviewHunk{Edit: h.Edit, ID: h.id, State: getState(h.lines)})
		}
		patches = append(patches, exported)
	}
	return patches, nil
}

// attribute reads the versions of f.
func (r *Review) attribute(ctx context.Context, f *file) (*attribution, error) {
	var patches []types.FilePatch
	if f.diff != nil {
		for patch, err := range r.diff.Patches(ctx, []*types.FileDiff{f.diff}) {
			if err != nil {
				return nil, err
			}
			patches = append(patches, patch)
		}
	}
	read := func(content fsops.Content) ([]byte, error) { return store.ReadAll(r.journal.Viewer(ctx), content) }
	return newAttribution(f, patches, read)
}
