package reviewed

import (
	"context"
	"slices"
	"uuid"

	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// comments are keyed by their IDs, which sort by time.
var comments = store.Table[types.Comment]{Bucket: store.Comments}

// AddComment stores comment, and returns it with its ID and Time. A Change of 0 means the newest selected one.
func (r *Review) AddComment(ctx context.Context, comment types.Comment) (types.Comment, error) {
	if comment.Change == 0 && len(r.changeIDs) > 0 {
		comment.Change = slices.Max(r.changeIDs)
	}
	comment.ID, comment.Time = uuid.NewV7().String(), r.journal.Now()
	return comment, r.journal.UpdateExisting(ctx, func(tx *store.Tx) error { return comments.Put(tx, comment.ID, comment) })
}

// DeleteComment removes the comment with an ID.
func (r *Review) DeleteComment(ctx context.Context, id string) error {
	return r.journal.UpdateExisting(ctx, func(tx *store.Tx) error { return comments.Delete(tx, id) })
}

func (r *Review) loadComments(tx *store.Tx) error {
	all, err := comments.Values(tx)
	r.Comments = slices.DeleteFunc(all, func(c types.Comment) bool { return !r.isSelected(c.Change) })
	return err
}
