package changes

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/types"
)

// NewSkipped describes why step, whose file is now at path, is skipped.
func NewSkipped(step *history.RecordedStep, path string, reason types.SkipReason) types.Skipped {
	skipped := types.Skipped{Change: step.Ref.ID, Path: path, Reason: reason}
	switch reason {
	case types.SkipFollowed:
		skipped.HeadMoves = step.Head().Moves
	case types.SkipOtherBranch:
		skipped.Branch = step.Head().Branch
		skipped.Commit = step.Head().Commit
	case types.SkipUncertain:
		skipped.Session = step.Entry.Overlapped
	}
	return skipped
}

// NormalizeSkipped sorts list by change, newest first, and then by path. It removes
// duplicates, and each directory that contains another listed path of the same change.
func NormalizeSkipped(list []types.Skipped) []types.Skipped {
	type key struct {
		change uint64
		path   string
	}
	isAncestor := map[key]bool{}
	for _, skipped := range list {
		for dir := range fsops.Ancestors(fsops.Parent(skipped.Path)) {
			isAncestor[key{skipped.Change, dir}] = true
		}
	}
	list = slices.DeleteFunc(list, func(skipped types.Skipped) bool { return isAncestor[key{skipped.Change, skipped.Path}] })
	slices.SortStableFunc(list, func(a, b types.Skipped) int {
		return cmp.Or(cmp.Compare(b.Change, a.Change), cmp.Compare(a.Path, b.Path))
	})
	return slices.CompactFunc(list, func(a, b types.Skipped) bool {
		return a.Change == b.Change && a.Path == b.Path && a.Reason == b.Reason
	})
}
