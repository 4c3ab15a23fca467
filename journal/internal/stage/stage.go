// Package stage applies selected work to git's index.
//
// It replays each file's selected steps on the file's index entry, with a three-way merge where the entry is not
// the version that a step started from. Other work in the same file therefore stays unstaged. The work tree is only read.
package stage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/txn"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// The reasons for which work is skipped or in conflict.
const (
	reasonElsewhere = "it is in another work tree"
	reasonIgnored   = "git ignores it"
	reasonUncertain = "the author of some changes is unknown; keep them in the review and stage with --kept"
	reasonGone      = "some of the work is no longer in the file"
	reasonUntracked = "git does not track it, and the selected work did not create it"
	reasonOverlap   = "the work builds on other changes that are not staged"
	reasonUnmerged  = "it has an unresolved merge conflict"
	reasonDropped   = "its contents were dropped from the journal"
)

// file is the selected work on one file.
type file struct {
	// names are its paths in order, and end with the current one.
	names []string
	// movedTo is the index in names of the destination of the last selected move, or 0.
	movedTo   int
	parts     []reviewed.Part // without the moves
	isIgnored bool
}

func (f *file) getCurrentPath() string { return f.names[len(f.names)-1] }

// Run stages the work that request selects, in the work tree that contains its path or else its first file.
// On a conflict it returns a [*types.StageConflictError] and stages nothing.
func Run(ctx context.Context, j *txn.Journal, request types.Stage) (*types.Staged, error) {
	result := &types.Staged{Files: []types.FileChange{}, Skipped: []types.UnstagedFile{}}
	files, err := selectFiles(ctx, j, request, result)
	if err != nil || len(files) == 0 {
		return result, err
	}
	first := files[0].getCurrentPath()
	x := &index{repo: cmp.Or(git.Find(cmp.Or(request.FirstRoot(), first)), git.Find(first)), result: result}
	if x.repo == nil {
		return nil, fmt.Errorf("%s is not in a git work tree", first)
	}
	if err := x.plan(ctx, j, files, request.OnlyKept); err != nil {
		return nil, err
	}
	slices.SortFunc(result.Files, func(a, b types.FileChange) int { return cmp.Compare(a.Path, b.Path) })
	if request.DryRun || len(result.Files) == 0 {
		return result, nil
	}
	return result, x.write(ctx)
}

// selectFiles returns the selected work by file. It adds the work that it omits to result.
func selectFiles(ctx context.Context, j *txn.Journal, request types.Stage, result *types.Staged) (files []*file, err error) {
	if request.OnlyKept {
		oldest, err := reviewed.FindOldestDecision(ctx, j, request.Boundary)
		if oldest == 0 {
			return nil, err
		}
		request.After = max(request.After, oldest-1)
	}
	review, err := reviewed.Load(ctx, j, request.Query)
	if err != nil {
		return nil, err
	}
	if !request.OnlyKept {
		result.Omitted = review.Skipped
	}
	isUncertain := func(part reviewed.Part) bool { return review.IsUncertain[part.Steps[0].Ref.ID] }
	for _, fileDiff := range review.Files {
		if fileDiff.Kind == fsops.Directory {
			continue // git tracks only files
		}
		parts := review.SelectFile(fileDiff)
		if request.OnlyKept {
			if parts, err = review.SelectKept(ctx, fileDiff); err != nil {
				return nil, err
			}
		} else if slices.ContainsFunc(parts, isUncertain) {
			parts = slices.DeleteFunc(parts, isUncertain)
			result.Skipped = append(result.Skipped, types.UnstagedFile{Path: fileDiff.Path, Reason: reasonUncertain})
		}
		if len(parts) > 0 {
			files = append(files, newFile(review, fileDiff, parts))
		}
	}
	return files, nil
}

func newFile(review *reviewed.Review, fileDiff *types.FileDiff, selected []reviewed.Part) *file {
	f := &file{names: []string{fileDiff.OldPath}, isIgnored: fileDiff.Ignored}
	isMove := func(part reviewed.Part) bool { return part.Steps[0].IsMove() }
	for _, part := range review.SelectFile(fileDiff) {
		if !isMove(part) {
			continue
		}
		f.names = append(f.names, part.Steps[0].Path)
		if slices.ContainsFunc(selected, func(other reviewed.Part) bool { return other.Steps[0] == part.Steps[0] }) {
			f.movedTo = len(f.names) - 1
		}
	}
	f.names = slices.Compact(append(f.names, review.CurrentPaths[fileDiff]))
	f.parts = slices.DeleteFunc(selected, isMove)
	return f
}
