package review

import (
	"context"
	"fmt"
	"slices"

	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// outcome is the response to an undo, a restore or a stage request. Unless IsDone is set, it is a preview and nothing has changed.
type outcome struct {
	IsDone bool   `json:"isDone"`
	Change uint64 `json:"change"`

	Files     []fileSummary  `json:"files"`
	MoreFiles int            `json:"moreFiles"`
	Skipped   []skippedItem  `json:"left"`
	Conflicts []conflictItem `json:"conflicts"`
	Forcible  bool           `json:"forcible"`
	// Unconflicted has the IDs of the requested files that have none of Conflicts.
	Unconflicted []string `json:"unconflicted"`
	HasKept      bool     `json:"hasKept"`
	Notes        []string `json:"notes"`
	// Approval is what the page sends back to apply the request. It is empty if the request cannot be applied.
	Approval string `json:"approval"`
}

// maxListed is the most files, changes or conflicts that one response lists.
const maxListed = 200

func (p *outcome) addFile(file fileSummary) {
	if len(p.Files) < maxListed {
		p.Files = append(p.Files, file)
	} else {
		p.MoreFiles++
	}
}

// buildPreview lists the files of a dry run.
func (s *Server) buildPreview(ctx context.Context, planned *journal.Result, notes []string) (*outcome, error) {
	p, diff := &outcome{Notes: escapeAll(notes)}, planned.Diff()
	err := diff.CountLines(ctx)
	slices.SortStableFunc(diff.Files, compareTreeOrder)
	for _, f := range slices.DeleteFunc(diff.Files, types.MatchImpliedDirectories(diff.Files)) {
		p.addFile(s.summarizeFile(*f))
	}
	return p, err
}

type skippedItem struct {
	Text    string `json:"text"`
	Command string `json:"command"`
}

// listSkipped returns one item for each change and reason.
func (s *Server) listSkipped(skipped []types.Skipped) (items []skippedItem) {
	formatter := message.Formatter{Dir: s.Dir, Flags: s.Flags}
	for _, group := range message.GroupSkipped(skipped) {
		text := formatList(group.Paths, 5, s.formatPath) + ": " + message.DescribeSkipReason(group.Skipped) + "."
		items = append(items, skippedItem{Text: text, Command: formatter.FormatSkippedUndo(group.Skipped)})
	}
	return items
}

type conflictItem struct {
	Name     string          `json:"name"`
	Text     string          `json:"text"`
	Overlaps []types.Overlap `json:"overlaps"`
}

// describeConflict names the cause by its prompt, which is how the page lists it.
func (s *Server) describeConflict(ctx context.Context, conflict types.Conflict) conflictItem {
	const maxOverlaps = 10
	item := conflictItem{Name: s.formatPath(conflict.Path), Text: message.DescribeConflict(conflict)}
	if cause, err := s.Journal.Change(ctx, s.scope, conflict.Cause); err == nil && cause.Prompt != "" {
		item.Text = fmt.Sprintf("%s. The cause is turn %d, “%s”.", conflict.Reason, cause.Turn, formatTitle(cause))
	}
	for _, overlap := range conflict.Overlaps[:min(len(conflict.Overlaps), maxOverlaps)] {
		before, after, now := formatExcerpt(overlap.Before), formatExcerpt(overlap.After), formatExcerpt(overlap.Now)
		item.Overlaps = append(item.Overlaps, types.Overlap{Line: overlap.Line, Before: before, After: after, Now: now})
	}
	if others := len(conflict.Overlaps) - maxOverlaps; others > 0 {
		item.Text += " " + message.FormatCount(others, "more overlap") + " are not shown."
	}
	return item
}
