package changes

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Run is a sequence of steps on one file, oldest first, between which no other selected step touches
// its path, an ancestor or a descendant. Either all of them are moves, or none is.
type Run []*history.RecordedStep

// Last returns the run's newest step.
func (r Run) Last() *history.RecordedStep { return r[len(r)-1] }

func isContiguous(first, second *history.RecordedStep) bool {
	return first.Offset == second.Offset && first.After.SameContent(second.Before)
}

// canceller divides steps into runs, and removes those that return to an earlier state of their run.
//
// Only adjacent steps of a run cancel out. No other step can then depend on the intermediate state, such as a name that
// was temporarily free, and the remaining steps can be reverted one by one. An empty run lets its neighbours join:
//
//	rm d/x   rmdir d   mkdir d   write d/x
//	         '--- cancel ----'
//	'------------- then these -----------'
type canceller struct {
	reader    *history.Reader
	runs      []Run
	runOf     map[store.Ref]int
	returns   returnIndex
	cancelled []*history.RecordedStep
	// runsAt lists, by path, the runs that touch exactly that path. runsWithin also includes its descendants.
	runsAt, runsWithin runLists
}

func (c *canceller) add(step *history.RecordedStep) {
	if history.ActionOf(step.Step) == types.Unchanged && step.Before.Meta.Mode == step.After.Meta.Mode {
		c.cancelled = append(c.cancelled, step)
		return
	}
	index, from := c.findUndone(step)
	if from < 0 {
		index = c.findLatestRun(step)
		if index == noRun || !c.continuesRun(c.runs[index].Last(), step) {
			index = len(c.runs)
			c.runs = append(c.runs, nil)
		}
		from = c.returns.findReturn(c.runs[index], step)
	}
	if from >= 0 {
		c.cancelled = append(append(c.cancelled, c.runs[index][from:]...), step)
		c.runs[index] = c.runs[index][:from]
		return
	}
	c.runs[index] = append(c.runs[index], step)
	c.runOf[step.Ref] = index
	for _, path := range step.Paths() {
		c.runsAt.add(path, index)
		for dir := range fsops.Ancestors(path) {
			c.runsWithin.add(dir, index)
		}
	}
}

// continuesRun reports whether step is of the same kind as last, and starts at the path where last left the same file.
func (c *canceller) continuesRun(last, step *history.RecordedStep) bool {
	path := last.Path
	for removal, nextPath := range c.reader.Renames.Follow(last.Path, last.Ref) {
		if !step.Ref.After(removal.Ref) {
			break
		}
		path = nextPath
	}
	return last.IsMove() == step.IsMove() && last.Path == cmp.Or(step.From, step.Path) && path == last.Path
}

// findUndone returns the run that ends with exactly the steps that undo reverts, and the index of the first of them, or -1.
// Those cancel out even if unselected steps edited or moved the file in between.
func (c *canceller) findUndone(undo *history.RecordedStep) (index, from int) {
	if len(undo.Reverts) == 0 || undo.Partial {
		return noRun, -1
	}
	index, isSelected := c.runOf[undo.Reverts[0]]
	if !isSelected || len(c.runs[index]) < len(undo.Reverts) {
		return noRun, -1
	}
	run := c.runs[index]
	from = len(run) - len(undo.Reverts)
	// A forced undo may have deleted the file instead.
	matches := undo.Before.Kind == run.Last().After.Kind && undo.After.Kind == run[from].Before.Kind
	for i, ref := range undo.Reverts { // newest first
		matches = matches && ref == run[len(run)-1-i].Ref
	}
	if !matches || max(c.findLatestRun(undo), c.findLatestRun(run.Last())) != index {
		return noRun, -1
	}
	return index, from
}

const noRun = -1

// findLatestRun returns the newest run that touches step's paths, their ancestors or their descendants, or noRun.
func (c *canceller) findLatestRun(step *history.RecordedStep) int {
	latest := noRun
	for _, path := range step.Paths() {
		latest = max(latest, c.runsWithin.findLatest(path, c.runs))
		for dir := range fsops.Ancestors(path) {
			latest = max(latest, c.runsAt.findLatest(dir, c.runs))
		}
	}
	return latest
}

// runLists has indexes of runs by path, in ascending order.
type runLists map[string][]int

func (l runLists) add(path string, index int) {
	list := l[path]
	if at, isListed := slices.BinarySearch(list, index); !isListed {
		l[path] = slices.Insert(list, at, index)
	}
}

// findLatest returns the highest index at path whose run is not empty, or noRun. It removes the higher ones.
func (l runLists) findLatest(path string, runs []Run) int {
	for i, index := range slices.Backward(l[path]) {
		if len(runs[index]) > 0 {
			return index
		}
		l[path] = l[path][:i]
	}
	return noRun
}
