package journal

import (
	"context"
	"errors"

	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/types"
)

// BeginCapture saves what call may change, records what has changed there since the last scan, and opens the call.
func (j *Journal) BeginCapture(ctx context.Context, call types.Capture) (types.ScanResult, error) {
	return capture.Begin(ctx, j.core, capture.Request(call))
}

// EndCapture records the changes of the open call named call.Call, except those that the journal has recorded meanwhile.
// If an agent's call is not open, it records for it what has changed since the turn's last scan.
func (j *Journal) EndCapture(ctx context.Context, call types.Capture, result types.CallResult) (types.ScanResult, error) {
	return capture.End(ctx, j.core, capture.Request(call), result)
}

// CancelCapture removes the call with the given name, which has just begun and will not run.
func (j *Journal) CancelCapture(ctx context.Context, name string) error {
	return capture.Cancel(ctx, j.core, name)
}

// ListDestroyedPaths returns the targets of a command in project that would be lost if no journal could save them.
func ListDestroyedPaths(project string, targets []types.Target) []types.UnsavedPath {
	return snapshot.ListDestroyed(project, targets)
}

// CatchUp records what the open calls in scope have changed so far. Call it before reading or undoing history.
func (j *Journal) CatchUp(ctx context.Context, scope types.Scope) (types.ScanResult, error) {
	return capture.CatchUp(ctx, j.core, scope)
}

// scanConflicts scans the files of a [types.ConflictError] that no recorded change explains, and reports whether that
// recorded one. If a client has rewound such a file since the last hook, the change cancels the work that conflicted.
func (j *Journal) scanConflicts(ctx context.Context, err error) bool {
	conflictError, isConflict := errors.AsType[*types.ConflictError](err)
	if !isConflict {
		return false
	}
	var paths []string
	for _, conflict := range conflictError.Conflicts {
		if conflict.Cause == 0 {
			paths = append(paths, conflict.Path)
		}
	}
	result, err := capture.Scan(ctx, j.core, snapshot.FileRoots(paths))
	return err == nil && len(result.Changes) > 0
}

// Watch records the changes in the canonical directory dir until ctx is done, and passes each scan's result to report.
func (j *Journal) Watch(ctx context.Context, dir string, report func(types.ScanResult, error)) error {
	return capture.Watch(ctx, j.core, dir, report)
}
