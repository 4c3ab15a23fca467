package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// chooseHunks asks about each hunk of the work that request selects, and returns the request for those that are to be undone.
// It skips the hunks that are kept, and keeps those that the user declines to undo.
func (e *env) chooseHunks(ctx context.Context, request journal.Undo) (journal.Undo, error) {
	query, err := e.buildHunkQuery(ctx, request)
	if err != nil {
		return request, err
	}
	review, err := e.journal.Review(ctx, query)
	if err != nil {
		return request, err
	}
	if len(review.Files) == 0 {
		return request, types.ErrNothingToUndo
	}
	var toUndo, toKeep []types.ReviewTarget
	keptCount := 0
files:
	for _, file := range slices.SortedStableFunc(slices.Values(review.Files), comparePaths) {
		hunks, err := listHunks(ctx, review, file)
		if err != nil {
			return request, err
		}
		answer := ""
		for i, hunk := range hunks {
			switch {
			case hunk.state == types.StateKept:
				keptCount++
				continue
			case hunk.state == types.StateUndone || answer == "d":
				continue
			case answer != "a" || hunk.state == types.StatePartlyKept:
				answer = e.askAboutHunk(hunk, fmt.Sprintf("(%d/%d)", i+1, len(hunks)))
			}
			switch answer {
			case "y", "a":
				toUndo = append(toUndo, hunk.ReviewTarget)
			case "n":
				toKeep = append(toKeep, hunk.ReviewTarget)
			case "q":
				break files
			}
		}
	}
	if keptCount > 0 {
		e.Inform("Skipped " + message.FormatCount(keptCount, "kept hunk") + ". --lines and `undofs review` can undo kept hunks.")
	}
	if len(toKeep) > 0 && !request.DryRun {
		err = review.SetKept(ctx, toKeep, true)
	}
	if err != nil || len(toUndo) == 0 {
		return request, err
	}
	undo, err := review.BuildUndo(ctx, toUndo...)
	undo.Force, undo.DryRun = request.Force, request.DryRun
	return journal.Undo(undo), err
}

// buildHunkQuery returns the query for the changes that a request names.
func (e *env) buildHunkQuery(ctx context.Context, request journal.Undo) (query types.Query, err error) {
	query = types.Query{Scope: request.Scope, After: request.After}
	if request.All {
		return query, nil
	}
	id := request.ID
	if id == 0 { // a dry run finds the change that a plain undo selects
		request.DryRun, request.Force = true, true
		next, err := e.journal.Undo(ctx, journal.Origin{}, request)
		if err != nil {
			return query, err
		}
		id = slices.Min(next.Changes)
	}
	change, err := e.journal.Change(ctx, query.Scope, id)
	if err == nil && change.Outside {
		query.Session = types.OutsideSession
	}
	query.After, query.Before = id-1, id+1
	return query, err
}

// hunk is the subject of one question: a run of changed lines, or a whole file that has none.
type hunk struct {
	types.ReviewTarget
	state types.ReviewState
	text  string // as in a unified diff
}

func listHunks(ctx context.Context, review *reviewed.Review, file *types.FileDiff) (hunks []hunk, err error) {
	patches, err := review.ReadPatches(ctx, file)
	if err != nil {
		return nil, err
	}
	first := patches[0]
	if len(first.Hunks) == 0 || first.EndOnly || first.Before.Kind == fsops.Symlink || first.After.Kind == fsops.Symlink {
		var text strings.Builder
		if first.Omitted != "" {
			fmt.Fprintln(&text, "no diff:", first.Omitted)
		}
		writeErr := journal.PatchStyle{Dir: fsops.Parent(file.Path)}.WriteFile(&text, first.FilePatch)
		state, err := review.GetState(ctx, file)
		return []hunk{{File: file, state: state, text: text.String()}}, cmp.Or(writeErr, err)
	}
	for _, patch := range patches {
		before, after := patch.Text()
		oldLines, newLines := slices.Collect(diff.SplitLines(before)), slices.Collect(diff.SplitLines(after))
		for _, h := range patch.Hunks {
			hunks = append(hunks, hunk{File: file, HunkID: h.ID, state: h.State, text: formatEdit(oldLines, newLines, h.Edit)})
		}
	}
	return hunks, nil
}

// formatEdit returns edit with context lines from newLines.
func formatEdit(oldLines, newLines [][]byte, edit diff.Edit) string {
	const contextLines = 3
	text := fmt.Appendf(nil, "@@ line %d @@\n", edit.NewStart+1)
	add := func(mark string, lines [][]byte) {
		for _, line := range lines {
			text = fmt.Appendf(text, "%s%s\n", mark, bytes.TrimRight(line, "\r\n"))
		}
	}
	add(" ", newLines[max(edit.NewStart-contextLines, 0):edit.NewStart])
	add("-", oldLines[edit.OldStart:edit.OldEnd])
	add("+", newLines[edit.NewStart:edit.NewEnd])
	add(" ", newLines[edit.NewEnd:min(edit.NewEnd+contextLines, len(newLines))])
	return string(text)
}

const hunkHelp = `y  undo this hunk
n  keep it, also in the review
a  undo it and the rest of this file
d  leave it and the rest of this file
q  leave it and all the rest; the answers so far count`

// askAboutHunk prints h, and returns one of the letters in hunkHelp. The end of the input counts as q.
func (e *env) askAboutHunk(h hunk, position string) string {
	fmt.Fprintf(e.Out.NewPatchWriter(), "\n%s (%s)\n%s", e.formatPath(h.File.Path), h.File.Action, h.text)
	if h.state == types.StatePartlyKept {
		e.Inform("Part of this hunk is kept.")
	}
	for {
		answer, isAnswered := e.Ask(position + " Undo this hunk? [y,n,a,d,q,?]")
		if !isAnswered {
			return "q"
		}
		if slices.Contains([]string{"y", "yes", "n", "no", "a", "d", "q", "quit"}, answer) {
			return answer[:1]
		}
		e.Inform(hunkHelp)
	}
}
