package reviewed

import (
	"bytes"
	"slices"

	"undofs/internal/diff"
	"undofs/journal/internal/history/changes"
	"undofs/journal/types"
)

// line is a line that one step added or removed: the unit of a decision.
type line struct {
	step *step
	// number is n for line n of the step's After, and -n for line n of its Before.
	// 0 stands for what the step did besides editing lines, such as a move or a new mode.
	number int
	// isUndone means that an undo or a restore has reverted it.
	isUndone bool
	// hunk is the one of the net diff that it belongs to, or nil. position is its approximate index on the new side of that diff.
	hunk     *hunk
	position int
}

func (l *line) isKept() bool {
	_, found := slices.BinarySearch(l.step.decision.Lines, l.number)
	return l.step.decision.All || found
}

// getState returns the decision on lines.
func getState(lines []*line) types.ReviewState {
	hasKept := slices.ContainsFunc(lines, func(l *line) bool { return !l.isUndone && l.isKept() })
	hasNew := slices.ContainsFunc(lines, func(l *line) bool { return !l.isUndone && !l.isKept() })
	switch {
	case hasKept && hasNew:
		return types.StatePartlyKept
	case hasKept:
		return types.StateKept
	case hasNew:
		return types.StateNew
	}
	return types.StateUndone
}

// edit is one hunk of one step. The zero Edit has only line 0.
type edit struct {
	diff.Edit
	lines []*line
}

func (e *edit) hasText() bool { return e.Edit != diff.Edit{} }

func listLines(edits []*edit) (lines []*line) {
	for _, e := range edits {
		lines = append(lines, e.lines...)
	}
	return lines
}

// buildEdits returns the edits of s. compared is nil if s has no text.
func buildEdits(s *step, compared *changes.LineDiff) (edits []*edit) {
	changesMode := s.Before.Exists() && s.After.Exists() && !s.Before.Meta.Inherit && s.Before.Meta.Mode != s.After.Meta.Mode
	if compared == nil || len(compared.Edits) == 0 || compared.Conversion.To != "" || changesMode {
		edits = append(edits, &edit{lines: []*line{{step: s}}})
	}
	if compared == nil {
		return edits
	}
	for _, changed := range compared.Edits {
		e := &edit{Edit: changed}
		for i := e.OldStart; i < e.OldEnd; i++ {
			e.lines = append(e.lines, &line{step: s, number: -(i + 1)})
		}
		for i := e.NewStart; i < e.NewEnd; i++ {
			e.lines = append(e.lines, &line{step: s, number: i + 1})
		}
		edits = append(edits, e)
	}
	return edits
}

// markRevertedLines marks the lines that part reverts. part belongs to the merge of
// an undo into the version that e's step left. oldLines is the version that it found.
func (e *edit) markRevertedLines(part diff.Part, oldLines [][]byte) {
	if !e.hasText() || part.End < e.NewStart || e.NewEnd < part.Start {
		return
	}
	isCovered := part.Start <= e.NewStart && e.NewEnd <= part.End && (e.NewStart < e.NewEnd || part.Conflict)
	for _, l := range e.lines {
		isRemoved := part.Start < l.number && l.number <= part.End
		if isCovered || isRemoved || l.number < 0 && bytes.Contains(part.Theirs, oldLines[-l.number-1]) {
			l.isUndone = true
		}
	}
}

func markUndone(edits []*edit) {
	for _, l := range listLines(edits) {
		l.isUndone = true
	}
}
