package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/message"
	"undofs/internal/secret"
	"undofs/internal/spool"
	"undofs/journal/types"
)

const (
	maxCommentBytes = 4000
	maxExcerptLines = 8
	maxExcerptWidth = 200
)

type commentItem struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Last      int       `json:"last"`
	IsOldSide bool      `json:"isOldSide"`
	// Location is the path and the lines, and Message is the whole comment as plain text, for copying.
	Location string `json:"location"`
	Text     string `json:"text"`
	Message  string `json:"message"`
}

func (s *Server) describeComment(comment types.Comment) commentItem {
	location := formatLocation(comment, s.formatPath(comment.Path))
	return commentItem{
		ID: comment.ID, Time: comment.Time, Last: comment.Last, IsOldSide: comment.IsOldSide,
		Location: location, Text: message.Escape(comment.Text), Message: formatComment(comment, location),
	}
}

func formatLocation(comment types.Comment, name string) string {
	location := name
	switch {
	case comment.Path == "":
		location = "all of this work"
	case comment.First > 0 && comment.First == comment.Last:
		location += fmt.Sprintf(", line %d", comment.First)
	case comment.First > 0:
		location += fmt.Sprintf(", lines %d-%d", comment.First, comment.Last)
	}
	if comment.IsOldSide {
		location += " before the change"
	}
	if comment.Undo != 0 {
		location += " (undone)"
	}
	return location
}

func formatComment(comment types.Comment, location string) string {
	text := location + ":\n"
	for line := range strings.Lines(comment.Excerpt) {
		text += "> " + line
	}
	return message.Escape(text + comment.Text)
}

// listComments returns the comments on f. An undo's reason is omitted, as its lines are gone.
func (c *changeset) listComments(f *file) []types.Comment {
	return slices.DeleteFunc(slices.Clone(c.Comments), func(comment types.Comment) bool {
		return comment.Path != f.Path && comment.Path != f.OldPath || comment.Undo != 0
	})
}

// getSide returns the hash and the decoded text of one side of patch.
func getSide(patch types.FilePatch, isOldSide bool) (fsops.Hash, []byte) {
	before, after := patch.Text()
	if isOldSide {
		return patch.Before.Content.Hash, before
	}
	return patch.After.Content.Hash, after
}

type commentRequest struct {
	target
	// First and Last are lines of the patch with the index Part, counted from 1. They are 0 for a hunk or a whole file.
	Part      int    `json:"part"`
	First     int    `json:"first"`
	Last      int    `json:"last"`
	IsOldSide bool   `json:"isOldSide"`
	Text      string `json:"text"`
}

func checkCommentLength(text string) error {
	if len(text) > maxCommentBytes {
		return fmt.Errorf("the comment has %d bytes; the limit is %d", len(text), maxCommentBytes)
	}
	return nil
}

func (s *Server) comment(ctx context.Context, request commentRequest) (struct{}, error) {
	work, err := s.resolveTarget(ctx, request.target)
	if err == nil && strings.TrimSpace(request.Text) == "" {
		err = errors.New("the comment is empty")
	}
	if err = cmp.Or(err, checkCommentLength(request.Text)); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, s.addComment(ctx, work, request, 0)
}

// addComment stores a comment, which is the reason for the change undoID unless that is 0, and queues it for the agent.
func (s *Server) addComment(ctx context.Context, work selectedWork, request commentRequest, undoID uint64) (err error) {
	comment := types.Comment{Session: work.query.Session, Text: strings.TrimSpace(request.Text), Undo: undoID}
	var patch types.FilePatch
	if len(work.selectedFiles) == 1 {
		if patch, err = work.locateLines(ctx, &request); err != nil {
			return err
		}
		comment.Path, comment.Change = patch.Path, patch.LastStep.Change
	}
	if request.First != 0 || request.Last != 0 {
		comment.First, comment.Last, comment.IsOldSide = request.First, request.Last, request.IsOldSide
		if err := s.addExcerpt(&comment, patch); err != nil {
			return err
		}
	}
	if comment, err = work.AddComment(ctx, comment); err != nil {
		return err
	}
	introduction := "The user reviewed your changes and commented on "
	if undoID != 0 {
		introduction = "The user undid some of your changes and gave a reason, about "
	} else if comment.First > 0 && !comment.IsOldSide {
		// The agent gets the numbers that the lines have on disk.
		if current, err := s.readFromDisk(patch.Path); err == nil && !patch.EndOnly {
			renumberLines(&comment, patch.New, current.data)
		}
	}
	text := formatComment(comment, formatLocation(comment, message.QuoteName(comment.Path)))
	return spool.New(s.Journal.Dir()).PutText(comment.Session, comment.ID, introduction+text)
}

// locateLines returns the patch that request is about. If request names a hunk, it sets the lines to those of the hunk.
func (w selectedWork) locateLines(ctx context.Context, request *commentRequest) (types.FilePatch, error) {
	if request.Hunk != "" && request.First == 0 {
		patch, hunk, err := w.findHunk(ctx, request.Hunk)
		request.First, request.Last, request.IsOldSide = hunk.NewStart+1, hunk.NewEnd, hunk.NewStart == hunk.NewEnd
		if request.IsOldSide {
			request.First, request.Last = hunk.OldStart+1, hunk.OldEnd
		}
		return patch, err
	}
	patches, err := w.readPatches(ctx, w.selectedFiles[0])
	if request.Part < 0 || request.Part >= len(patches) {
		return types.FilePatch{}, cmp.Or(err, errStale)
	}
	return patches[request.Part].FilePatch, nil
}

// addExcerpt sets the Version and the Excerpt of a comment on lines of patch.
func (s *Server) addExcerpt(comment *types.Comment, patch types.FilePatch) error {
	version, text := getSide(patch, comment.IsOldSide)
	lines := slices.Collect(diff.SplitLines(text))
	if comment.First < 1 || comment.Last < comment.First || comment.Last > len(lines) {
		return fmt.Errorf("invalid line range %d-%d: expected 1 <= first <= last <= %d", comment.First, comment.Last, len(lines))
	}
	comment.Version = version
	// The excerpt goes to the model, which must not get a withheld file this way.
	if secret.NewClassifier(s.Dir).Classify(patch.Path, patch.Ignored, text) == "" {
		for _, line := range lines[comment.First-1 : min(comment.Last, comment.First-1+maxExcerptLines)] {
			comment.Excerpt += message.Escape(message.Truncate(string(bytes.TrimRight(line, "\r\n")), maxExcerptWidth)) + "\n"
		}
	}
	return nil
}

// renumberLines moves a comment from the content before to the content after. It reports false if that lacks some of its lines.
func renumberLines(comment *types.Comment, before, after []byte) bool {
	edits := diff.Lines(types.FilePatch{Old: before, New: after}.Text()).Edits()
	start, end := diff.MapRange(edits, comment.First-1, comment.Last)
	if end-start != comment.Last-comment.First+1 {
		return false
	}
	comment.First, comment.Last = start+1, end
	return true
}

// locateComment renumbers the lines of comment for patch, and reports whether the page shows them beside one of its hunks.
func (s *Server) locateComment(ctx context.Context, comment *types.Comment, patch types.ReviewPatch) bool {
	const contextLines = 3
	if version, _ := getSide(patch.FilePatch, comment.IsOldSide); version != comment.Version {
		commented, err := s.readVersion(ctx, comment.Path, encodeRevision(types.Revision{ID: comment.Change}))
		if err != nil || commented.Content.Hash != comment.Version || !renumberLines(comment, commented.data, patch.New) {
			return false
		}
	}
	return slices.ContainsFunc(patch.Hunks, func(h types.ReviewHunk) bool {
		if comment.IsOldSide {
			return h.OldStart-contextLines < comment.Last && comment.Last <= h.OldEnd+contextLines
		}
		return h.NewStart-contextLines < comment.Last && comment.Last <= h.NewEnd+contextLines
	})
}

type deleteCommentRequest struct {
	Selection string `json:"selection"`
	ID        string `json:"id"`
}

// deleteComment also withdraws the comment from the agent's queue, if it is still there.
func (s *Server) deleteComment(ctx context.Context, request deleteCommentRequest) (struct{}, error) {
	set, err := s.readChangeset(ctx, request.Selection)
	if err != nil {
		return struct{}{}, err
	}
	index := slices.IndexFunc(set.Comments, func(c types.Comment) bool { return c.ID == request.ID })
	if index < 0 {
		return struct{}{}, errStale
	}
	err = spool.New(s.Journal.Dir()).PutText(set.Comments[index].Session, request.ID, "")
	return struct{}{}, errors.Join(err, set.DeleteComment(ctx, request.ID))
}
