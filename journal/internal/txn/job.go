package txn

import (
	"context"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// Job is a request for one change, with its outcome. A commit sets Result or Err.
type Job struct {
	Context context.Context
	types.Origin
	Boundary *fsops.Boundary
	DryRun   bool
	// Build adds the steps. It is called again if another program changes the files meanwhile.
	Build func(*plan.Builder) error
	// Annotate, if set, fills the entry's fields that Origin does not cover.
	Annotate func(*store.Entry)

	Result *Result
	Err    error
}

// Result is a change that was made or, with ID 0, one that a dry run would make.
type Result struct {
	ID uint64
	plan.Change
	// Bodies has the contents that are in memory or, after a dry run, on the disk. The journal has the others.
	Bodies plan.Bodies
}

// addTo plans the job on top of an overlay.
func (job *Job) addTo(overlay *plan.Overlay) {
	change, err := overlay.Add(job.Context, job.Boundary, job.Build)
	job.Result, job.Err = nil, err
	if err == nil {
		job.Result = &Result{Change: change, Bodies: overlay.Bodies}
	}
}

func failJobs(jobs []*Job, err error) {
	for _, job := range jobs {
		job.Result, job.Err = nil, err
	}
}

// newJobEntry describes a job that has been planned.
func (j *Journal) newJobEntry(job *Job) *store.Entry {
	entry := j.newEntry(job.Origin, job.Result.Change)
	if job.Annotate != nil {
		job.Annotate(entry)
	}
	return entry
}

func (j *Journal) newEntry(origin types.Origin, change plan.Change) *store.Entry {
	return &store.Entry{
		Time: j.Now().UnixNano(), Session: origin.Session, Client: origin.Client, Tool: origin.Tool, Command: origin.Command,
		Turn: origin.Turn, Steps: change.Steps, Notes: slices.Clip(change.Notices),
	}
}
