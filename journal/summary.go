package journal

import (
	"context"

	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/types"
)

// Sessions summarizes the sessions with changes in scope, the most recently active first. A limit of 0 is no limit.
func (j *Journal) Sessions(ctx context.Context, scope types.Scope, limit int) ([]*types.SessionSummary, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (summaries []*types.SessionSummary, _ error) {
		for c := range changes.ListChangesets(j.core, reader, scope, (*history.Reader).ListSessions) {
			summaries = append(summaries, &types.SessionSummary{
				ID: c.Key.Session, Client: c.Counts.Oldest.Client, First: c.Counts.Oldest.Time, Last: c.Counts.Newest.Time,
				Title: reader.SessionTitle(c.Key.Session), ChangesetStats: c.ChangesetStats,
			})
			if len(summaries) == limit {
				break
			}
		}
		return summaries, nil
	})
}

// Turns summarizes the turns with changes in scope, the newest prompt first. A limit of 0 is no limit.
// The totals cover the whole git work tree that contains scope.Dir.
func (j *Journal) Turns(ctx context.Context, scope types.Scope, limit int) ([]*types.TurnSummary, error) {
	return history.Read(ctx, j.core, func(reader *history.Reader) (summaries []*types.TurnSummary, _ error) {
		for c := range changes.ListChangesets(j.core, reader, scope, (*history.Reader).ListTurns) {
			turn, first := reader.Turn(c.Key.Turn), c.Counts.Oldest
			summary := &types.TurnSummary{
				ID: turn.ID, Session: first.Session, Client: first.Client, Time: first.Time,
				Prompt: c.Counts.Prompt, PromptID: turn.Key, ChangesetStats: c.ChangesetStats,
			}
			if turn.Time != 0 {
				summary.Time = history.ToDisplayTime(turn.Time)
			}
			if summaries = append(summaries, summary); len(summaries) == limit {
				break
			}
		}
		return summaries, nil
	})
}
