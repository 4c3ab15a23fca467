package changes

import (
	"cmp"
	"slices"

	"undofs/internal/git"
	"undofs/journal/internal/history"
	"undofs/journal/types"
)

// RefRun is the selected updates of one git ref, or one update of an index.
type RefRun struct {
	Steps Run
	// Net leads from the first step's old value to the last step's new value.
	Net types.GitUpdate
}

// actionsByLoss orders the actions from the least to the most destructive.
var actionsByLoss = []types.GitAction{
	types.GitCommitted, types.GitMerged, types.GitRewritten, types.GitRestored, types.GitReset, types.GitDeleted,
}

// groupByRef divides steps, which are in order, into runs. It returns the steps of the refs that end at their initial value apart.
func groupByRef(steps []*history.RecordedStep) (runs []*RefRun, cancelled []*history.RecordedStep) {
	byKey := map[[3]string]*RefRun{}
	for _, step := range steps {
		key := [3]string{step.Path, step.Git.Name}
		if step.Git.Name == git.StashRef {
			key[2] = cmp.Or(step.Git.Old, step.Git.New) // each stash entry has a run of its own
		}
		run := byKey[key]
		if run == nil || step.Git.Action == types.GitIndexed {
			run = &RefRun{Net: *step.Git}
			byKey[key] = run
			runs = append(runs, run)
		}
		run.Steps = append(run.Steps, step)
		run.Net.New = step.Git.New
		// The most destructive action describes the run, but a ref that it created has lost nothing.
		losesMore := slices.Index(actionsByLoss, step.Git.Action) > slices.Index(actionsByLoss, run.Net.Action)
		if losesMore && run.Net.Action != types.GitCreated {
			run.Net.Action = step.Git.Action
		}
	}
	runs = slices.DeleteFunc(runs, func(run *RefRun) bool {
		isCancelled := run.Net.Old == run.Net.New && run.Net.Action != types.GitIndexed
		if isCancelled {
			cancelled = append(cancelled, run.Steps...)
		}
		return isCancelled
	})
	return runs, cancelled
}
