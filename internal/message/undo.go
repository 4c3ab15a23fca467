package message

import (
	"fmt"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/journal"
	"undofs/journal/types"
)

// FormatUndone returns one sentence on what an undo or a redo did, or would do.
func FormatUndone(request journal.Undo, undone *journal.Undone) string {
	verb, pastTense, subject := "undo", "Undid", FormatChangeIDs(undone.Changes)
	if request.Redo {
		verb, pastTense, subject = "redo", "Redid", "what "+subject+" undid"
	} else if len(request.Lines) > 0 || len(request.Reverts) > 0 {
		subject = "the selected hunks of " + subject
	}
	if undone.ID == 0 {
		return "Dry run: this would " + verb + " " + subject + "."
	}
	return pastTense + " " + subject + "."
}

// DescribeOutcome returns the lines that follow [FormatUndone]: the updates in git, what was
// skipped, and what remains for the user. It is empty if there is none of these.
func (f Formatter) DescribeOutcome(outcome types.UndoOutcome) string {
	var lines []string
	for _, update := range outcome.Git {
		lines = append(lines, "In git: "+EscapeLine(update.String())+".")
	}
	if len(outcome.Skipped) > 0 {
		lines = append(lines, f.DescribeSkipped(outcome.Skipped))
	}
	for _, remainder := range outcome.Remaining {
		lines = append(lines, f.describeRemainder(remainder)...)
	}
	if turn := outcome.UnfinishedTurn; turn != 0 {
		command := "`" + f.FormatCommand("undo", "--turn", fmt.Sprint(turn)) + "`"
		if f.ForTools {
			command = fmt.Sprintf(`undo {"turn": %d}`, turn)
		}
		lines = append(lines, fmt.Sprintf("This is only part of turn %d. To revert the rest, run %s.", turn, command))
	}
	return strings.Join(lines, "\n")
}

func (f Formatter) describeRemainder(remainder types.Remainder) (lines []string) {
	pushed := ""
	if remainder.RemoteBranch != "" {
		pushed = ", pushed to " + QuoteName(remainder.RemoteBranch)
	}
	command := f.formatGitCommand(remainder.Path, remainder.Command)
	switch remainder.Kind {
	case types.RemainingDependencies:
		return []string{f.formatPath(remainder.Path) + " changed, so dependencies may need reinstalling."}
	case types.RemainingPush:
		lines = append(lines, "Not reverted: the push of the reset to "+QuoteName(remainder.RemoteBranch)+".")
	case types.RemainingRef:
		lines = append(lines, "Not reverted: "+EscapeLine(remainder.Git.String())+pushed+".")
	case types.RemainingCommits:
		if remainder.ContainsUndoneWork {
			pushed += ", still containing undone work"
		}
		lines = append(lines, "Not reverted: "+FormatCount(len(remainder.Commits), "commit")+pushed+".")
		for _, commit := range remainder.Commits {
			lines = append(lines, fmt.Sprintf("    %.10s %s", commit.ID, EscapeLine(Truncate(commit.Subject, 72))))
		}
		// git revert refuses to run over the files that the undo has modified.
		if remainder.ContainsUndoneWork && slices.Contains(remainder.Command, "revert") {
			command = "commit the restored files, which takes the place of " + command
		}
	}
	if command != "" {
		lines = append(lines, "  To revert it: "+command)
	}
	return lines
}

// formatGitCommand returns command, whose first word is git, so that it runs in the work tree at root.
func (f Formatter) formatGitCommand(root string, command []string) string {
	if len(command) > 0 && f.Dir != root && (f.Dir == "" || !fsops.Within(f.Dir, root)) {
		command = slices.Insert(slices.Clone(command), 1, "-C", MakeRelative(root, f.Dir))
	}
	return QuoteCommand(command...)
}
