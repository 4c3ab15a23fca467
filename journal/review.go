package journal

import (
	"context"

	"undofs/journal/internal/stage"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// Review returns the net diff of the changes that query selects, with a reviewer's decisions and comments.
func (j *Journal) Review(ctx context.Context, query types.Query) (*reviewed.Review, error) {
	return reviewed.Load(ctx, j.core, query)
}

// Stage applies the selected work to git's index, beside what is staged already. Other edits of the same files stay
// unstaged. If the work depends on such edits, it returns a [*types.StageConflictError] and stages nothing.
func (j *Journal) Stage(ctx context.Context, request types.Stage) (*types.Staged, error) {
	return stage.Run(ctx, j.core, request)
}
