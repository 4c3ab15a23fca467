package changes

import (
	"cmp"

	"undofs/fsops"
	"undofs/journal/internal/history"
)

// returnIndex finds in constant time the earlier version of a file to which a step returns.
// A chain is a sequence of steps of which each starts from the state that the previous one left.
type returnIndex struct {
	chainStarts map[*history.RecordedStep]*history.RecordedStep // the first step of each step's chain
	runIndexes  map[versionKey]int                              // the index of the newest step that replaced each version
}

// versionKey identifies a version of a file within one chain.
type versionKey struct {
	chainStart   *history.RecordedStep
	path, target string
	kind         fsops.Kind
	hash         fsops.Hash
	mode         uint32
}

func newReturnIndex() returnIndex {
	return returnIndex{map[*history.RecordedStep]*history.RecordedStep{}, map[versionKey]int{}}
}

// findReturn returns the index of the newest step of run, in the chain of next, whose earlier path and state next restores, or -1.
// Each step of run must have been passed as next when it was appended. The caller may have truncated run since.
func (x returnIndex) findReturn(run Run, next *history.RecordedStep) int {
	x.chainStarts[next] = next
	// A file that was moved in came from outside the tree, so deleting it loses data.
	if len(run) > 0 && !run.Last().MovedIn && isContiguous(run.Last(), next) {
		x.chainStarts[next] = x.chainStarts[run.Last()]
	}
	key := x.makeKey(next, next.Path, next.After)
	i, found := x.runIndexes[key]
	x.runIndexes[x.makeKeyBefore(next)] = len(run)
	if found && i < len(run) && x.makeKeyBefore(run[i]) == key && run[i].Before.Equal(next.After) {
		return i
	}
	return -1
}

func (x returnIndex) makeKeyBefore(step *history.RecordedStep) versionKey {
	return x.makeKey(step, cmp.Or(step.From, step.Path), step.Before)
}

func (x returnIndex) makeKey(step *history.RecordedStep, path string, state fsops.State) versionKey {
	return versionKey{x.chainStarts[step], path, state.Target, state.Kind, state.Content.Hash, state.Meta.Mode}
}
