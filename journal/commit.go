package journal

import (
	"context"

	"undofs/fsops"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// Origin identifies who makes a change. See [types.Origin] for its fields.
type Origin = types.Origin

// Request describes one change for [Journal.Commit].
type Request struct {
	Origin
	// Boundary limits the paths that the change may read and write. [Journal.Boundary] creates one.
	Boundary *fsops.Boundary
	// DryRun plans the change, and neither applies nor records it.
	DryRun bool
	// Build adds the steps. It is called again if another program modifies the files before they are applied.
	Build func(*Plan) error
}

// Result is a change that was made or, with ID 0, one that a dry run would make.
type Result struct {
	ID      uint64
	Notices []string
	// Incomplete means that an undo or a restore wrote a repository without some of its files. Notices names them.
	Incomplete bool

	core      *txn.Journal
	committed *txn.Result
}

func (j *Journal) newResult(committed *txn.Result) *Result {
	if committed == nil {
		return nil
	}
	return &Result{ID: committed.ID, Notices: committed.Notices, Incomplete: committed.Incomplete, core: j.core, committed: committed}
}

// Diff returns what a result changed, or would change.
func (r *Result) Diff() *Diff { return newDiff(changes.DiffOfResult(r.core, r.committed)) }

// Paths returns the paths that the change touched, possibly with duplicates.
func (r *Result) Paths() (paths []string) {
	for _, step := range r.committed.Steps {
		paths = append(paths, step.Path)
	}
	return paths
}

// Commit makes one change, atomically. When it returns nil, the change is durable.
func (j *Journal) Commit(ctx context.Context, request Request) (*Result, error) {
	job := &Job{Context: ctx, Request: request}
	j.CommitAll([]*Job{job})
	return job.Result, job.Err
}

// Job is a request with its outcome. [Journal.CommitAll] sets Result or Err.
type Job struct {
	Context context.Context
	Request
	Result *Result
	Err    error
}

// CommitAll makes several changes in order. Each succeeds or fails independently and has
// its own entry, but they share syncs. A dry run among them writes nothing.
func (j *Journal) CommitAll(jobs []*Job) {
	inner := make([]*txn.Job, len(jobs))
	for i, job := range jobs {
		inner[i] = &txn.Job{
			Context: job.Context, Origin: job.Origin, Boundary: job.Boundary, DryRun: job.DryRun,
			Build: func(builder *plan.Builder) error { return job.Build(&Plan{builder}) },
		}
	}
	j.core.Commit(inner...)
	for i, job := range jobs {
		job.Result, job.Err = j.newResult(inner[i].Result), inner[i].Err
	}
}
