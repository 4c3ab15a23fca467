package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/journal/types"
)

func newStageCommand(e *env) *cobra.Command {
	var onlyKept bool
	command := e.newCommand(&cobra.Command{
		Use: "stage [PATH]", Short: "Put one turn's, one session's or the kept work into git's index", Args: cobra.MaximumNArgs(1),
		Long: "Put only the selected work into git's index, beside what is staged already. Other edits of the\n" +
			"same files stay unstaged. Without --turn, --session or --kept, it stages the last turn.",
		Example: "  undofs stage --turn last && git commit\n  undofs stage --kept --dry-run",
		PreRun: func(*cobra.Command, []string) {
			if !onlyKept && len(e.turns) == 0 && e.session == "" {
				e.turns = []string{types.Last}
			}
		},
	}, e.withQuery(func(ctx context.Context, query types.Query) error { return e.runStage(ctx, query, onlyKept) }),
		"session", "turn", "all", "dry-run", "json")
	command.Flags().BoolVar(&onlyKept, "kept", false, "only the hunks that a review has kept")
	return command
}

func (e *env) runStage(ctx context.Context, query types.Query, onlyKept bool) error {
	staged, err := e.journal.Stage(ctx, types.Stage{Query: query, OnlyKept: onlyKept, DryRun: e.dryRun})
	if conflicts, ok := errors.AsType[*types.StageConflictError](err); ok {
		e.Fail(conflicts.Error() + "." + e.formatUnstaged(conflicts.Conflicts) +
			"\nStage the work that it builds on first, or name the other files with PATH.")
		return exitStatus(exitRefused)
	}
	if err != nil {
		return err
	}
	if e.asJSON {
		err = e.Out.WriteJSON(staged)
	} else {
		e.printStaged(staged)
	}
	if err == nil && len(staged.Files) == 0 && len(staged.Skipped) > 0 {
		return exitStatus(exitRefused)
	}
	return err
}

func (e *env) formatUnstaged(files []types.UnstagedFile) (text string) {
	for _, file := range files {
		text += fmt.Sprintf("\n  %s: %s", e.formatPath(file.Path), file.Reason)
	}
	return text
}

func (e *env) printStaged(staged *types.Staged) {
	switch {
	case len(staged.Files) == 0 && len(staged.Skipped) > 0:
		e.Out.Println("Nothing was staged.")
	case len(staged.Files) == 0:
		e.Out.Println("Nothing to stage: git's index has all of the selected work.")
	case e.dryRun:
		e.Out.Println("Would stage " + message.FormatCount(len(staged.Files), "file") + ":")
	default:
		e.Out.Println("Staged " + message.FormatCount(len(staged.Files), "file") + ":")
	}
	for _, file := range staged.Files {
		e.Out.Println("  " + e.formatFileLine(file))
	}
	if len(staged.Skipped) > 0 {
		e.Out.Println("Not staged:" + e.formatUnstaged(staged.Skipped))
	}
	for _, group := range message.GroupSkipped(staged.Omitted) {
		e.Out.Printlnf("Not staged: %s: %s.", message.FormatCount(len(group.Paths), "path"), message.DescribeSkipReason(group.Skipped))
	}
}
