package message

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"undofs/internal/diff"
	"undofs/journal/types"
)

// DescribeConflict returns the reason for a conflict and its cause, in one or two sentences.
func DescribeConflict(conflict types.Conflict) string {
	reason := string(conflict.Reason) + "."
	switch {
	case conflict.Cause != 0:
		return fmt.Sprintf("%s The cause is change %d.", reason, conflict.Cause)
	case len(conflict.HeadMoves) > 0:
		return reason + " The cause is a move of git's HEAD" + formatHeadMoves(conflict.HeadMoves) + "."
	case conflict.IsLaterWork():
		return reason + " No recorded change is the cause."
	}
	return reason
}

func (f Formatter) describeConflicts(conflictErr *types.ConflictError) string {
	parts := []string{"The undo has conflicts; no files changed."}
	if slices.ContainsFunc(conflictErr.Conflicts, types.Conflict.IsLaterWork) {
		parts[0] = "The undo would overwrite later work; no files changed."
	}
	parts = append(parts, FormatList(conflictErr.Conflicts, cmp.Or(f.MaxListed, types.MaxExplainedConflicts), f.formatConflict)...)
	if len(conflictErr.Skipped) > 0 {
		parts = append(parts, f.DescribeSkipped(conflictErr.Skipped))
	}
	// A tool's reply keeps its last line when truncated, so the resolutions share one line there.
	separator := "\n  "
	if f.ForTools {
		separator = " "
	}
	resolutions := f.listResolutions(conflictErr)
	if len(resolutions) > 1 {
		resolutions[len(resolutions)-1] = "or " + resolutions[len(resolutions)-1]
	}
	return strings.Join(parts, "\n\n") + "\n\nTo resolve this:" + separator + strings.Join(resolutions, ";"+separator)
}

// listResolutions lists the ways to resolve an undo's conflicts. It never suggests undoing a move of HEAD.
func (f Formatter) listResolutions(conflictErr *types.ConflictError) (resolutions []string) {
	byReason := map[types.ConflictReason]*types.Conflict{}
	for _, conflict := range slices.Backward(conflictErr.Conflicts) {
		byReason[conflict.Reason] = &conflict
	}
	if byReason[types.ConflictOpenForWriting] != nil {
		resolutions = append(resolutions, "stop the program that has the file open")
	}
	if c := byReason[types.ConflictOtherBranch]; c != nil {
		resolutions = append(resolutions, "run `"+formatSwitchCommand(c.Branch, c.Commit)+"` first")
	}
	if cause := conflictErr.Cause(); cause != 0 {
		resolutions = append(resolutions, "run `"+f.FormatUndoCommand(cause, "", false)+"` first")
	}
	resolutions = append(resolutions, "undo only other files, with "+f.formatArgument("path"))
	forceEffect := "undoes it on this branch anyway"
	switch {
	case byReason[types.ConflictSameLines] != nil:
		resolutions = append(resolutions, "undo only other lines, with "+f.formatArgument("lines"), "edit the lines by hand")
		forceEffect = "discards the later edits that overlap, after saving a copy"
	case slices.ContainsFunc(conflictErr.Conflicts, types.Conflict.IsLaterWork):
		forceEffect = "discards the later work, after saving a copy"
	}
	if !slices.ContainsFunc(conflictErr.Conflicts, func(c types.Conflict) bool { return !c.Forcible() }) {
		resolutions = append(resolutions, "use "+f.formatArgument("force")+", which "+forceEffect)
	}
	return resolutions
}

func (f Formatter) formatConflict(conflict types.Conflict) string {
	const maxOverlaps = 3
	overlaps := FormatList(conflict.Overlaps, maxOverlaps, func(overlap types.Overlap) string {
		return fmt.Sprintf("at line %d:", overlap.Line) + quoteLines("before the change", overlap.Before) +
			quoteLines("after the change", overlap.After) + quoteLines("now", overlap.Now)
	})
	heading := fmt.Sprintf("%s (change %d): %s", f.formatPath(conflict.Path), conflict.Change, DescribeConflict(conflict))
	return strings.Join(append([]string{heading}, overlaps...), "\n  ")
}

func quoteLines(label, text string) string {
	const maxLines, maxWidth = 8, 200
	var lines []string
	for line := range diff.SplitLines([]byte(text)) {
		lines = append(lines, fmt.Sprintf("| %.*s", maxWidth, bytes.TrimRight(line, "\r\n")))
	}
	if len(lines) == 0 {
		return "\n    " + label + ": (no lines)"
	}
	return "\n    " + label + ":\n      " + strings.Join(LimitLines(lines, maxLines), "\n      ")
}
