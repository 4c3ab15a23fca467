package txn

import (
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/worktree"
)

// Updates of git refs and indexes are the last stage of a commit: they follow the last batch,
// and precede the progress record Applied. A rollback therefore reverts them with the files.

// listGitSteps returns the steps that the commit must apply through git. Those of a scan have happened already.
func listGitSteps(entries []*store.Entry) (steps []store.Step) {
	for _, entry := range entries {
		for _, step := range entry.Steps {
			if step.IsRef() && !entry.Scanned {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// rollBackGit reverts the git updates if they may have begun, and returns the work trees in which that failed.
func (t *transaction) rollBackGit() (failedRoots []string) {
	if int(t.startedBatches) < len(t.batches) {
		return nil
	}
	return worktree.RollBackUpdates(t.workspace.Context, t.journal.Disk, t.pending.Git)
}

// recordGitFailure records a failure of rollBackGit in the history. Returning it as an
// error would block the journal for every project until this repository is repaired.
func (t *transaction) recordGitFailure(failedRoots []string) error {
	if len(failedRoots) == 0 {
		return nil
	}
	notice := "git could not roll back the refs or the index after an interrupted undo; run that undo again to complete it."
	_, err := t.journal.appendRecovery(t.tx, &t.pending, plan.Change{Steps: []store.Step{{Path: failedRoots[0]}}, Notices: []string{notice}})
	return err
}
