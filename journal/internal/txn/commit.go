package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/internal/txn/worktree"
)

// Commit makes the jobs' changes in order. Each succeeds or fails independently and has its
// own entry, but they share syncs. A dry run writes nothing, and takes the lock only to read contents.
func (j *Journal) Commit(jobs ...*Job) {
	for len(jobs) > 0 {
		// count is the number of jobs to take next: one dry run, or all jobs before the next dry run.
		count := slices.IndexFunc(jobs, func(job *Job) bool { return job.DryRun })
		switch count {
		case 0:
			count = 1
			j.previewJob(j.Viewer(jobs[0].Context), jobs[0])
		case -1:
			count = len(jobs)
			fallthrough
		default:
			j.lockAndCommit(jobs[:count])
		}
		jobs = jobs[count:]
	}
}

// CommitIn is [Journal.Commit] for a caller that holds the lock. What the caller
// has written in the transaction becomes durable together with the entry.
func (j *Journal) CommitIn(tx *store.Tx, job *Job) {
	if job.DryRun {
		j.previewJob(tx.View, job)
		return
	}
	j.commit(job.Context, tx, []*Job{job})
}

// previewJob plans a dry run. It marks ignored paths as a commit does, so that its diff can withhold them.
func (j *Journal) previewJob(view store.Viewer, job *Job) {
	job.addTo(plan.NewOverlay(j.Limits, j.Exclude, view, plan.Fallbacks{}))
	if job.Err == nil {
		worktree.Label(&store.Entry{Steps: job.Result.Steps})
	}
}

func (j *Journal) lockAndCommit(jobs []*Job) {
	ctx := jobs[0].Context
	if len(jobs) > 1 {
		ctx = context.WithoutCancel(ctx) // one job's cancellation must not fail the others
	}
	err := j.withLock(ctx, true, func(tx *store.Tx) error {
		j.commit(ctx, tx, jobs)
		return nil
	})
	if err != nil {
		failJobs(jobs, fmt.Errorf("nothing was changed, because %w", err))
	}
}

// commit plans and applies jobs, and retries after a concurrent modification or with a fallback.
func (j *Journal) commit(ctx context.Context, tx *store.Tx, jobs []*Job) {
	const maxRetries = 8
	var fallbacks plan.Fallbacks
	for retries := 0; ; {
		err := j.attemptCommit(ctx, tx, plan.NewOverlay(j.Limits, j.Exclude, tx.View, fallbacks), jobs)
		switch {
		case err == nil:
			return
		case errors.As(err, new(*incompleteRollbackError)): // no retry, since the files are partly changed
		case len(jobs) > 1:
			j.commitEach(tx, jobs) // to find which job fails
			return
		case errors.Is(err, plan.ErrConcurrentModification):
			retries++
			fallbacks.ResetOpenWriters()
			if retries < maxRetries {
				continue
			}
		case fallbacks.AddFor(err):
			continue
		}
		failJobs(jobs, err)
		return
	}
}

func (j *Journal) commitEach(tx *store.Tx, jobs []*Job) {
	for i, job := range jobs {
		if err := j.recoverPending(job.Context, tx); err != nil {
			failJobs(jobs[i:], err)
			return
		}
		j.CommitIn(tx, job)
	}
}

// attemptCommit plans, records and applies the jobs. After an
// error none has taken effect, unless it is an [incompleteRollbackError].
func (j *Journal) attemptCommit(ctx context.Context, tx *store.Tx, overlay *plan.Overlay, jobs []*Job) error {
	var results []*Result
	var entries []*store.Entry
	for _, job := range jobs {
		job.addTo(overlay)
		if errors.Is(job.Err, plan.ErrConcurrentModification) {
			return job.Err
		}
		if job.Err != nil {
			continue
		}
		results = append(results, job.Result)
		entries = append(entries, j.newJobEntry(job))
	}
	if len(entries) == 0 {
		return nil
	}
	worktree.Label(entries...)
	t := j.newTransaction(ctx, tx, overlay, jobs[0].Session)
	if err := t.run(entries); err != nil {
		return t.replaceTempNames(err)
	}
	j.registerProjects(tx, jobs[0].Boundary, entries)
	for i, result := range results {
		result.ID = entries[i].ID
		result.Notices = append(result.Notices, t.workspace.NoticesFor(result.Steps)...)
	}
	return nil
}
