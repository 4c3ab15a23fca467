package journal

import (
	"context"
	"iter"
	"time"

	"undofs/journal/internal/history"
	"undofs/journal/types"
)

// Changes yields the changes that query selects, newest first, and stops after an error.
// A slow loop body blocks no other process.
func (j *Journal) Changes(ctx context.Context, query types.Query) iter.Seq2[*types.Change, error] {
	return history.Changes(ctx, j.core, query)
}

// History returns the changes that query selects, newest first.
func (j *Journal) History(ctx context.Context, query types.Query) ([]*types.Change, error) {
	return collect(j.Changes(ctx, query))
}

// collect returns the values that precede the first error, and that error.
func collect[T any](sequence iter.Seq2[T, error]) (values []T, _ error) {
	for value, err := range sequence {
		if err != nil {
			return values, err
		}
		values = append(values, value)
	}
	return values, nil
}

// Change returns the part of change id that scope selects, or a [*types.NoSuchChangeError].
func (j *Journal) Change(ctx context.Context, scope types.Scope, id uint64) (*types.Change, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (*types.Change, error) {
		if change := reader.Change(reader.Entry(id), scope); change != nil {
			return change, nil
		}
		return nil, &types.NoSuchChangeError{ID: id}
	})
}

// SessionTitle returns a session's first prompt, if one is known.
func (j *Journal) SessionTitle(ctx context.Context, session string) (string, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (string, error) { return reader.SessionTitle(session), nil })
}

// SetCheckpoint gives name to the current revision, for scope's session and directories.
func (j *Journal) SetCheckpoint(ctx context.Context, scope types.Scope, name string) error {
	return history.SetCheckpoint(ctx, j.core, scope, name)
}

// Checkpoints returns the checkpoints of the scope's directories, oldest first.
func (j *Journal) Checkpoints(ctx context.Context, scope types.Scope) ([]types.Checkpoint, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) ([]types.Checkpoint, error) { return reader.ListCheckpoints(scope), nil })
}

// FindRevision resolves name, which is a change ID, a checkpoint's name or turn:N.
func (j *Journal) FindRevision(ctx context.Context, scope types.Scope, name string) (types.Revision, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (types.Revision, error) { return reader.FindRevision(scope, name) })
}

// FindRevisionAt returns the revision that was current at the time at.
func (j *Journal) FindRevisionAt(ctx context.Context, at time.Time) (types.Revision, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (types.Revision, error) { return reader.FindRevisionAt(at), nil })
}
