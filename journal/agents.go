package journal

import (
	"context"
	"slices"
	"time"

	"undofs/internal/spool"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/types"
)

// SetProject records the working directory of session, for clients whose later events do not name it.
func (j *Journal) SetProject(ctx context.Context, session, project string) error {
	return j.core.Update(ctx, func(tx *store.Tx) error { return turns.SetProject(tx, session, project) })
}

// BeginTurn records a prompt. Unless that continues a turn, it ends the calls that the last turn left open, and scans the project.
func (j *Journal) BeginTurn(ctx context.Context, agent types.Agent, prompt types.Prompt) (types.ScanResult, error) {
	return capture.BeginTurn(ctx, j.core, agent, prompt)
}

// ContinueTurn records a notification that the client sent to its model, which belongs to the current turn.
// It ends the background calls with the given names.
func (j *Journal) ContinueTurn(ctx context.Context, agent types.Agent, names ...string) (types.ScanResult, error) {
	if err := j.core.Update(ctx, func(tx *store.Tx) error { return turns.Continue(tx, agent) }); err != nil {
		return types.ScanResult{}, err
	}
	return capture.Abandon(ctx, j.core, func(call *capture.Call) bool { return slices.Contains(names, call.Name) })
}

// EndTurn ends the foreground calls of agent that had no closing event, and scans the project. project and cwd may be empty.
// The calls of a subagent end only when agent is that subagent.
func (j *Journal) EndTurn(ctx context.Context, agent types.Agent, project, cwd string) (types.ScanResult, error) {
	return capture.EndTurn(ctx, j.core, agent, project, cwd)
}

// InterruptTurn ends the foreground calls of agent, which the person has stopped.
func (j *Journal) InterruptTurn(ctx context.Context, agent types.Agent) (types.ScanResult, error) {
	return capture.Interrupt(ctx, j.core, agent)
}

// EndSession ends all the calls of session, including those in the background.
func (j *Journal) EndSession(ctx context.Context, session string) (types.ScanResult, error) {
	return capture.Abandon(ctx, j.core, func(call *capture.Call) bool { return call.Session == session && call.PID == 0 })
}

// JoinTurn returns the current turn of agent, or 0. A subagent stays in that turn even after the next prompt.
func (j *Journal) JoinTurn(ctx context.Context, agent types.Agent) (turn uint64, err error) {
	err = j.core.Update(ctx, func(tx *store.Tx) error {
		location, err := turns.Join(tx, j.core.Now(), agent)
		turn = location.Turn
		return err
	})
	return turn, err
}

// RecordPermissionRequest notes that the client is asking the person about the newest open call of agent with the given
// tool and command. If its turn ends without its closing event, the call was denied, and is the author of nothing.
func (j *Journal) RecordPermissionRequest(ctx context.Context, agent types.Agent, tool, command string) error {
	return capture.RecordPermissionRequest(ctx, j.core, agent, tool, command)
}

// WaitForDeferred waits for the earlier deferred events of session, and for those around dir, up to the lock timeout.
func (j *Journal) WaitForDeferred(ctx context.Context, session, dir string) error {
	return capture.WaitForDeferred(ctx, j.core, session, dir)
}

// queueRevertNote queues a note about the change id for the agents' hooks. The change is committed, so a failure only loses the note.
func (j *Journal) queueRevertNote(id uint64) {
	if id != 0 {
		_ = spool.New(j.Dir()).AddRevert(id, time.Now())
	}
}

// Exists reports whether the journal has been created. It takes no lock.
func (j *Journal) Exists() bool { return j.core.Store.Exists() }
