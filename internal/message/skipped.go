package message

import (
	"fmt"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/internal/git"
	"undofs/journal/types"
)

var skipReasonTexts = map[types.SkipReason]string{
	types.SkipFollowed:   "only followed git's HEAD",
	types.SkipUncertain:  "changed while a call was running; author unknown",
	types.SkipMovedIn:    "moved in from elsewhere, so this may be the only copy",
	types.SkipIgnored:    "ignored by git, and changed since",
	types.SkipOpen:       "open for writing in another program",
	types.SkipBeyond:     "outside the current project or directory",
	types.SkipParentMove: "the move of a directory, which a path inside it does not select",
	types.SkipRepository: "repository metadata, which is never reverted file by file",
	types.SkipOccupied:   "a removed repository whose path is in use again",
	types.SkipDropped:    "no longer undoable, since retention, prune or forget dropped the contents",
	types.SkipUnsaved:    "removed or overwritten without a saved copy, so it cannot be restored",
	types.SkipDatabase:   "part of a SQLite database that cannot be reverted to one consistent state",
	types.SkipRefChanged: "the ref has changed since, or is checked out where it cannot be updated",
}

// DescribeSkipReason returns why an undo skipped a path, as a clause that suits one path or several.
func DescribeSkipReason(skipped types.Skipped) string {
	switch {
	case skipped.Reason == types.SkipUncertain && skipped.Session != "":
		return "changed while a call of session " + FormatSession(skipped.Session) + " was also running; author unknown"
	case skipped.Reason == types.SkipOtherBranch && skipped.Branch == "":
		return fmt.Sprintf("made at the commit %.10s, which HEAD does not contain", skipped.Commit)
	case skipped.Reason == types.SkipOtherBranch:
		return "made on the branch " + QuoteName(skipped.Branch) + ", at a commit that HEAD does not contain"
	case skipped.Reason == types.SkipDependent:
		return fmt.Sprintf("changed again by change %d, which is skipped too", skipped.Cause)
	}
	return skipReasonTexts[skipped.Reason] + formatHeadMoves(skipped.HeadMoves)
}

// FormatSkippedUndo returns the commands that revert what was skipped at or under skipped.Path, or "" if none can.
func (f Formatter) FormatSkippedUndo(skipped types.Skipped) string {
	// Closing a database checkpoints its log, which is a later change.
	needsForce := skipped.Reason == types.SkipIgnored || skipped.Reason == types.SkipOpen && skipped.IsDatabase
	undo := f.FormatUndoCommand(skipped.Change, skipped.Path, needsForce)
	switch skipped.Reason {
	case types.SkipOccupied:
		return "move that directory elsewhere, then " + f.FormatUndoCommand(skipped.Change, fsops.Parent(skipped.Path), false)
	case types.SkipRefChanged:
		if skipped.Git.Old == "" {
			return ""
		}
		return f.formatGitCommand(skipped.Path, []string{"git", "branch", "recovered-" + skipped.Git.Old[:7], skipped.Git.Old[:10]})
	case types.SkipOpen:
		return "stop that program, then " + undo
	case types.SkipOtherBranch:
		return formatSwitchCommand(skipped.Branch, skipped.Commit) + ", then " + undo
	case types.SkipDependent:
		return f.FormatUndoCommand(skipped.Cause, skipped.Path, false) + ", then " + undo
	case types.SkipRepository, types.SkipDropped, types.SkipUnsaved, types.SkipDatabase:
		return ""
	}
	return undo
}

func formatSwitchCommand(branch, commit string) string {
	if branch == "" || git.IsObjectID(branch) {
		return fmt.Sprintf("git switch --detach %.10s", commit)
	}
	return QuoteCommand("git", "switch", branch)
}

// SkippedGroup is the paths of one change that were skipped for one reason. Its Path is their common ancestor.
// Each database is a group of its own, whose Path is one member, since that selects all of them and nothing else.
type SkippedGroup struct {
	types.Skipped
	Paths []string
}

// GroupSkipped groups list by change and reason, keeping its order.
func GroupSkipped(list []types.Skipped) (groups []*SkippedGroup) {
	type key struct {
		change, cause uint64
		reason        types.SkipReason
		update        *types.GitUpdate
		database      string
		repository    string
	}
	byKey := map[key]*SkippedGroup{}
	for _, skipped := range list {
		k := key{skipped.Change, skipped.Cause, skipped.Reason, skipped.Git, "", skipped.Repository}
		if skipped.IsDatabase {
			k.database = filegroup.Primary(skipped.Path)
		}
		if byKey[k] == nil {
			byKey[k] = &SkippedGroup{Skipped: skipped}
			groups = append(groups, byKey[k])
		}
		group := byKey[k]
		group.Paths = append(group.Paths, skipped.Path)
		if !skipped.IsDatabase {
			group.Path = fsops.FindContaining(slices.Collect(fsops.Ancestors(group.Path)), skipped.Path)
		}
	}
	return groups
}

// DescribeSkipped lists what an undo skipped, why, and how to revert it anyway.
func (f Formatter) DescribeSkipped(list []types.Skipped) string {
	const maxFollowed = 5 // a checkout may have thousands, none of them the agent's
	var lines []string
	for _, group := range GroupSkipped(list) {
		subject := FormatCount(len(group.Paths), "path")
		if group.Git != nil {
			subject, group.Paths = `"`+EscapeLine(group.Git.String())+`"`, nil
		}
		lines = append(lines, fmt.Sprintf("Skipped %s of change %d: %s.", subject, group.Change, DescribeSkipReason(group.Skipped)))
		maxListed := f.MaxListed
		if group.Reason == types.SkipFollowed {
			maxListed = maxFollowed
		}
		for _, line := range FormatList(group.Paths, maxListed, f.formatPath) {
			lines = append(lines, "    "+line)
		}
		if command := f.FormatSkippedUndo(group.Skipped); command != "" {
			lines = append(lines, "  To revert anyway: "+command)
		}
		if group.SavedAt != "" {
			command := f.FormatCommand("restore", group.Repository, "--at", group.SavedAt, "--into", "DIR")
			lines = append(lines, "  To copy the earlier repository to a new directory DIR: "+command)
		}
		if origin := git.FindSwitchOrigin(group.HeadMoves); origin != "" {
			lines = append(lines, "  To switch back instead: "+formatSwitchCommand(origin, origin))
		}
	}
	return strings.Join(lines, "\n")
}
