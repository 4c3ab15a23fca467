package capture

import (
	"context"
	"errors"
	"slices"
	"time"

	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

const (
	minInterval, maxInterval = 500 * time.Millisecond, 10 * time.Minute
	// idleRatio times a scan's CPU time is the interval that keeps scans below 2% of one core, with a margin.
	idleRatio = 65
)

// Watch scans the canonical directory dir repeatedly until ctx is done, and then once more. It passes each scan's
// result to report, including a failure. It returns only an error of the first or the last scan.
func Watch(ctx context.Context, j *txn.Journal, dir string, report func(types.ScanResult, error)) error {
	roots := []snapshot.Root{{Path: dir}}
	result, err := Scan(ctx, j, roots)
	if err != nil {
		return err
	}
	report(result, nil)
	for interval := minInterval; ; {
		select {
		case <-ctx.Done():
			result, err := Scan(context.WithoutCancel(ctx), j, roots)
			report(result, nil)
			return err
		case <-time.After(interval):
		}
		cpuTimeBefore := getCPUTime()
		result, err := scanUnlessBusy(ctx, j, roots)
		if len(result.Changes) == 0 {
			interval = min(max((getCPUTime()-cpuTimeBefore)*idleRatio, minInterval), maxInterval)
		}
		if !errors.Is(err, context.Canceled) {
			report(result, err)
		}
	}
}

// scanUnlessBusy leaves a tree to a call that has just started there, so that the call's work becomes one change.
func scanUnlessBusy(ctx context.Context, j *txn.Journal, roots []snapshot.Root) (types.ScanResult, error) {
	const timeout = time.Minute // an older call may have been interrupted
	calls, err := store.Get(j.Viewer(ctx), ListCalls)
	isRunning := func(call *Call) bool {
		isRecent := j.Now().Sub(time.Unix(0, call.StartTime)).Abs() < timeout
		return isRecent && call.isOpen() && !call.Background && call.overlapsTree(roots) && !call.hasExited()
	}
	if err = txn.IgnoreNoJournal(err); err != nil || slices.ContainsFunc(calls, isRunning) {
		return types.ScanResult{}, err
	}
	return Scan(ctx, j, roots)
}
