package message

import (
	"cmp"
	"fmt"
	"strings"

	"undofs/journal/types"
)

// FormatStatus returns change's attribution and undo status, or "" if there is nothing to note.
func FormatStatus(change *types.Change) string {
	var parts []string
	switch {
	case change.Unconfirmed:
		parts = append(parts, "no closing event, so it may not have run")
	case change.Outside:
		parts = append(parts, "outside any call")
	case change.Overlapped != "":
		parts = append(parts, "uncertain: concurrent with session "+FormatSession(change.Overlapped))
	case change.Uncertain:
		parts = append(parts, "uncertain: changed while this call was running")
	}
	if len(change.Undoes) > 0 {
		parts = append(parts, "undoes "+FormatChangeIDs(change.Undoes))
	}
	switch {
	case change.UndoneBy != 0:
		parts = append(parts, fmt.Sprintf("undone by %d", change.UndoneBy))
	case change.PartlyUndone:
		parts = append(parts, "partly undone")
	}
	if change.Dropped {
		parts = append(parts, "no longer undoable")
	}
	return strings.Join(parts, "; ")
}

// FormatFollowed counts the files of change that only followed git's HEAD. It returns "" if there are none.
func FormatFollowed(change *types.Change) string {
	followed := change.FilterFiles(func(file types.FileChange) bool { return file.Followed })
	if followed == nil {
		return ""
	}
	var moves []string
	for _, head := range change.Heads {
		moves = append(moves, head.Moves...)
	}
	return FormatCount(len(followed.Files), "path") + " followed HEAD" + formatHeadMoves(moves)
}

// formatHeadMoves returns the first and the last of the reflog messages in moves, in parentheses.
func formatHeadMoves(moves []string) string {
	const maxWidth = 150
	if len(moves) == 0 {
		return ""
	}
	if len(moves) > 2 {
		moves = []string{moves[0], "…", moves[len(moves)-1]}
	}
	return " (" + FormatTitle(strings.Join(moves, "; "), maxWidth) + ")"
}

// FormatHead returns the branch, the commit and the reflog messages of head.
func FormatHead(head types.Head) string {
	branch := QuoteName(cmp.Or(head.Branch, "detached"))
	if head.Commit == "" {
		return branch + ", before its first commit"
	}
	return fmt.Sprintf("%s at %.10s%s", branch, head.Commit, formatHeadMoves(head.Moves))
}

// FormatChangeIDs names some changes: "change 3", "changes 4, 3", "9 changes from 2 to 14".
func FormatChangeIDs(ids []uint64) string { return types.FormatNumbers("change", ids) }
