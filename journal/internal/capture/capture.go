package capture

import (
	"cmp"
	"context"
	"slices"
	"time"

	"undofs/internal/spool"
	"undofs/journal/internal/history"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Begin saves what a call may change, records what has changed there since the last scan, and opens the call.
func Begin(ctx context.Context, j *txn.Journal, request Request) (types.ScanResult, error) {
	if err := request.resolveProject(ctx, j); err != nil {
		return types.ScanResult{}, err
	}
	s := &scan{agent: request.Agent, opening: &request, roots: request.findRoots(j), project: request.Project}
	// Without call IDs, a call that failed silently and its repetition have the same name.
	s.ending = ending{func(call *Call) bool { return call.Name == request.Call }, abandoned, abandoned}
	return s.run(ctx, j)
}

// End records what a call has changed. If the call is not open, and request has a directory or files,
// End records for it what has changed since the last scan.
func End(ctx context.Context, j *txn.Journal, request Request, result types.CallResult) (types.ScanResult, error) {
	result.EndTime = cmp.Or(result.EndTime, time.Now())
	s := &scan{agent: request.Agent, closing: &request, callResult: result}
	isEnded := func(call *Call) bool { return call.Name == request.Call && (!call.Background || !result.Background) }
	s.ending = ending{isEnded, returns, returns}
	return s.run(ctx, j)
}

// RecordPermissionRequest notes that the client is asking about the newest open call of agent with the given tool and command.
func RecordPermissionRequest(ctx context.Context, j *txn.Journal, agent types.Agent, tool, command string) error {
	return txn.IgnoreNoJournal(j.UpdateExisting(ctx, func(tx *store.Tx) error {
		calls, err := ListCalls(tx)
		calls = slices.DeleteFunc(calls, func(call *Call) bool {
			return !call.isOpen() || call.Background || !call.isFrom(agent) || call.Tool != tool || call.Command != command
		})
		if len(calls) == 0 || err != nil {
			return err
		}
		newest := slices.MaxFunc(calls, func(a, b *Call) int { return cmp.Compare(a.StartTime, b.StartTime) })
		newest.AskedPermission = true
		return newest.save(tx)
	}))
}

// Cancel removes a call that has just been opened, and that the hook has denied.
func Cancel(ctx context.Context, j *txn.Journal, name string) error {
	return txn.IgnoreNoJournal(j.UpdateExisting(ctx, func(tx *store.Tx) error { return callTable.Delete(tx, name) }))
}

// BeginTurn records a prompt. If that opens a turn, it ends the calls that the previous one left open, and scans the project.
func BeginTurn(ctx context.Context, j *txn.Journal, agent types.Agent, prompt types.Prompt) (types.ScanResult, error) {
	s := newForegroundScan(agent, abandoned, denied)
	err := j.Update(ctx, func(tx *store.Tx) (err error) {
		s.openedTurn, err = turns.Begin(tx, j.Now(), agent, prompt)
		return err
	})
	if s.openedTurn == 0 || err != nil {
		return types.ScanResult{}, err
	}
	s.project, s.roots = prompt.Project, snapshot.FindTreeRoots(prompt.Project, prompt.Cwd)
	return s.run(ctx, j)
}

// EndTurn ends the foreground calls of agent that had no closing event, and scans the project.
// One that asked for permission was denied: had it run, there would have been a closing event or an interruption.
// For a subagent it scans only the roots of those calls. project and cwd may be empty.
func EndTurn(ctx context.Context, j *txn.Journal, agent types.Agent, project, cwd string) (types.ScanResult, error) {
	s := newForegroundScan(agent, abandoned, denied)
	var err error
	if agent.Subagent != "" {
		err = txn.IgnoreNoJournal(j.UpdateExisting(ctx, func(tx *store.Tx) error { return turns.EndSubagent(tx, agent) }))
	} else {
		request := Request{Agent: &agent, Project: project, Cwd: cwd}
		err = request.resolveProject(ctx, j)
		s.project, s.roots = request.Project, snapshot.FindTreeRoots(request.Project, cwd)
	}
	if err != nil {
		return types.ScanResult{}, err
	}
	return s.run(ctx, j)
}

// Interrupt ends the foreground calls of agent, which the person has stopped.
func Interrupt(ctx context.Context, j *txn.Journal, agent types.Agent) (types.ScanResult, error) {
	// The person may have interrupted the permission request instead of the call.
	return newForegroundScan(agent, returns, abandoned).run(ctx, j)
}

// newForegroundScan returns a scan that ends the calls that cannot outlast the turn of agent.
func newForegroundScan(agent types.Agent, ifUnasked, ifAsked outcome) *scan {
	isForeground := func(call *Call) bool { return call.isFrom(agent) && !call.Background && call.PID == 0 }
	return &scan{agent: &agent, ending: ending{isForeground, ifUnasked, ifAsked}}
}

// Abandon ends the calls that isSelected picks, without a closing event. What they have changed is uncertain.
func Abandon(ctx context.Context, j *txn.Journal, isSelected func(*Call) bool) (types.ScanResult, error) {
	return (&scan{ending: ending{isSelected, abandoned, abandoned}}).run(ctx, j)
}

// Scan records the present state of roots.
func Scan(ctx context.Context, j *txn.Journal, roots []snapshot.Root) (types.ScanResult, error) {
	var dirs []string
	for _, root := range roots {
		dirs = append(dirs, root.Path)
	}
	if err := WaitForDeferred(ctx, j, "", dirs...); err != nil {
		return types.ScanResult{}, err
	}
	return (&scan{roots: roots}).run(ctx, j)
}

// CatchUp waits for the hooks that are still recording in scope, and scans the roots of the calls that can still
// change it. The result names no path that the scope's boundary hides.
func CatchUp(ctx context.Context, j *txn.Journal, scope types.Scope) (types.ScanResult, error) {
	s := &scan{readDirs: history.ListScopeRoots(scope)}
	if len(s.readDirs) == 0 {
		s.readDirs = []string{""}
	}
	if err := WaitForDeferred(ctx, j, "", s.readDirs...); err != nil {
		return types.ScanResult{}, err
	}
	result, err := s.run(ctx, j)
	result.Unsaved = slices.DeleteFunc(result.Unsaved, func(path types.UnsavedPath) bool { return !scope.Boundary.IsVisible(path.Path) })
	return result, err
}

// WaitForDeferred is [spool.Spool.WaitForDeferred] with the journal's lock timeout.
func WaitForDeferred(ctx context.Context, j *txn.Journal, session string, dirs ...string) error {
	return spool.New(j.Dir).WaitForDeferred(ctx, session, dirs, j.Limits.LockWait)
}
