package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// undoFlags are those of undo and redo.
type undoFlags struct {
	*env
	to, lines           string
	paths               []string
	isRedo, interactive bool
}

var sharedUndoFlags = []string{"turn", "session", "all", "dry-run", "force", "json", "stat"}

func newUndoCommand(e *env) *cobra.Command {
	f := &undoFlags{env: e}
	command := e.newCommand(&cobra.Command{
		Use: "undo [ID]", Short: "Revert a change, a turn, a session, or everything since a time",
		Long: "Revert the newest change here that is not undone, or the changes that you select.\n" +
			"Later edits are kept. If they overlap, nothing changes and the exit code is 3.\n" +
			"Paths that may not belong to that work are skipped and listed, unless you give the change's ID.",
		Example: "  undofs undo --turn last\n  undofs undo --to 10:00 --dry-run\n  undofs undo 12 --path main.go --lines 20-24",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: e.completeChanges, SuggestFor: []string{"revert", "rollback"},
	}, f.run, sharedUndoFlags...)
	command.Flags().StringVar(&f.to, "to", "", "select the changes after `WHEN`: "+whenForms)
	command.Flags().StringArrayVar(&f.paths, "path", nil, "only what lies at or under `PATH` (repeatable)")
	command.Flags().StringVar(&f.lines, "lines", "", "only the hunks on the lines `A-B` of that file, as it is now")
	command.Flags().BoolVarP(&f.interactive, "patch", "p", false, "ask hunk by hunk")
	_ = command.RegisterFlagCompletionFunc("to", e.completeCheckpoints)
	command.MarkFlagsMutuallyExclusive("patch", "lines")
	command.MarkFlagsMutuallyExclusive("patch", "json")
	return command
}

func newRedoCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "redo", Short: "Reverse the newest undo", Args: cobra.NoArgs,
		Long: "Reverse the newest undo, or the newest that --session made. With --turn, reverse the undo\n" +
			"of those turns; last is the turn that was undone last.",
	}, (&undoFlags{env: e, isRedo: true}).run, sharedUndoFlags...)
}

func (f *undoFlags) run(ctx context.Context, args []string) error {
	request, err := f.buildRequest(ctx, args)
	if err != nil {
		return err
	}
	if f.interactive {
		if request, err = f.chooseHunks(ctx, request); err != nil {
			return f.explainError(ctx, request, err)
		}
		if len(request.Reverts) == 0 {
			f.Out.Println("Nothing was changed.")
			return nil
		}
	}
	request.FailIfUncertain = !f.dryRun && !f.asJSON && f.CanAsk()
	undone, err := f.journal.Undo(ctx, newOrigin(), request)
	if uncertain, ok := errors.AsType[*types.UncertainError](err); ok {
		request.FailIfUncertain, request.IncludeUncertain = false, f.askAboutUncertain(uncertain.Skipped)
		undone, err = f.journal.Undo(ctx, newOrigin(), request)
	}
	if err != nil {
		return f.explainError(ctx, request, err)
	}
	f.Warn(undone.Notices...)
	if f.asJSON {
		err = f.printJSON(undone.ID, undone.UndoOutcome)
	} else {
		f.printResult(ctx, request, undone)
	}
	return cmp.Or(err, checkComplete(undone.Result))
}

// checkComplete returns an error if result restores a repository without some of its files.
func checkComplete(result *journal.Result) error {
	if result.Incomplete {
		return errors.New("the repository cannot be restored whole; check it with `git fsck`")
	}
	return nil
}

// askAboutUncertain lists the uncertain paths, and returns the IDs of their changes if the user wants them reverted.
func (f *undoFlags) askAboutUncertain(uncertain []types.Skipped) (ids []uint64) {
	for _, group := range message.GroupSkipped(uncertain) {
		ids = append(ids, group.Change)
		f.Inform(fmt.Sprintf("In change %d, %s:", group.Change, message.DescribeSkipReason(group.Skipped)))
		for _, path := range group.Paths {
			f.Inform("    " + f.formatPath(path))
		}
	}
	if f.Confirm("Revert " + message.FormatCount(len(uncertain), "uncertain path") + " too?") {
		return ids
	}
	return nil
}

func (f *undoFlags) buildRequest(ctx context.Context, args []string) (request journal.Undo, err error) {
	request = journal.Undo{Redo: f.isRedo, Force: f.force, DryRun: f.dryRun}
	// request.All selects every change in the scope instead of the newest. It is unrelated to --all, which widens the scope.
	request.All = !f.isRedo && (f.session != "" || len(f.turns) > 0 || f.to != "")
	if f.isRedo && slices.Equal(f.turns, []string{types.Last}) {
		// Journal.Select would take last for a turn that is not undone. Redo with All selects the turns that were undone last.
		request.All, f.turns = true, nil
	}
	if len(args) > 0 && request.All {
		return request, newUsageError("give an ID for one change, or --turn, --session and --to for several, not both")
	}
	if len(args) > 0 {
		request.ID, err = parseID(args[0])
		if err != nil {
			return request, fmt.Errorf("%w. Select a time or a checkpoint with --to, a turn with --turn, "+
				"a session with --session, and a file with --path", err)
		}
	}
	if f.lines != "" && len(f.paths) != 1 {
		return request, newUsageError("--lines needs --path exactly once, to name their file")
	}
	if f.lines != "" {
		request.Lines, err = message.ParseLines(f.lines)
		if err != nil {
			return request, usageError{err}
		}
	}

	request.Scope, err = f.resolveScope(ctx, nil)
	if err != nil {
		return request, err
	}
	if f.to != "" {
		revision, err := f.resolveRevision(ctx, request.Scope, f.to)
		if err != nil {
			return request, err
		}
		request.After = revision.ID
	}
	// The paths are resolved separately, since --path must keep the scope's directory and does not change which turn is last.
	narrowed, err := f.resolvePathScope(ctx, f.paths)
	request.Paths = narrowed.Paths
	return request, err
}

func (f *undoFlags) printJSON(id uint64, outcome types.UndoOutcome) error {
	return f.Out.WriteJSON(struct {
		Change uint64 `json:"change,omitempty"`
		types.UndoOutcome
	}{id, outcome})
}

func (f *undoFlags) printResult(ctx context.Context, request journal.Undo, undone *journal.Undone) {
	isSummary := f.printResultDiff(ctx, undone.Diff())
	f.printSelection(ctx, request.Scope)
	result := message.FormatUndone(request, undone)
	if !f.dryRun {
		result += fmt.Sprintf(" Recorded as change %d.", undone.ID)
	}
	f.Out.Println(f.Out.Paint(terminal.Bold, result))
	formatter := f.newFormatter(request.Dir)
	if text := formatter.DescribeOutcome(undone.UndoOutcome); text != "" {
		f.Out.Printlnf("%s", text)
	}
	f.hintWholeTurn(request.Turns.Single(), undone.Skipped)
	if slices.Equal(f.turns, []string{types.Last}) {
		f.hintNewerCommand(ctx, request.Scope, undone.Changes[0])
	}
	switch {
	case isSummary && !f.dryRun:
		f.Hint("`%s` shows the diff.", formatter.FormatCommand("show", fmt.Sprint(undone.ID)))
	case isSummary && !f.stat:
		f.Hint("Pipe the output, as in `| less`, to get the whole diff.")
	}
	if slices.ContainsFunc(undone.Paths(), func(path string) bool { return !fsops.Within(path, f.cwd) }) {
		formatter = f.newFormatter("")
	}
	if !f.dryRun && f.isRedo {
		f.Hint("To reverse this, run `%s`.", formatter.FormatUndoCommand(undone.ID, "", false))
	} else if !f.dryRun {
		f.Hint("To reverse this, run `%s`.", formatter.FormatCommand("redo"))
	}
}

// printSelection names the turn or the session that an undo is about, which "last" does not reveal.
func (f *undoFlags) printSelection(ctx context.Context, scope types.Scope) {
	var name, prompt string
	if turn := scope.Turns.Single(); turn != 0 {
		if changes, _ := f.journal.History(ctx, types.Query{Scope: scope, Limit: 1}); len(changes) > 0 {
			name, prompt = fmt.Sprint("Turn ", turn), changes[0].Prompt
		}
	} else if len(scope.Turns) > 1 {
		name, prompt = "Selected", scope.Turns.String()
	} else if scope.Session != "" {
		name = "Session " + message.FormatSession(scope.Session)
		prompt, _ = f.journal.SessionTitle(ctx, scope.Session)
	}
	if prompt != "" {
		f.Out.Printlnf("%s: %s", name, truncateTitle(f.Out, prompt, len(name)+2))
	}
}

// hintWholeTurn prints the one command that reverts what an undo of turn skipped for lying beyond the project.
func (f *undoFlags) hintWholeTurn(turn uint64, skipped []types.Skipped) {
	if turn != 0 && !f.isRedo && types.CountSkipped(skipped, types.SkipBeyond) > 0 {
		f.Hint("To revert the turn everywhere, run `%s`.", f.newFormatter("").FormatCommand("undo", "--turn", fmt.Sprint(turn)))
	}
}

// hintNewerCommand names the newest command after the change afterID whose turn `last` omitted for having no changes.
// Its effect, such as a push, may be what the user meant to undo.
func (e *env) hintNewerCommand(ctx context.Context, scope types.Scope, afterID uint64) {
	const searchedChangeCount = 100
	undoneTurn := scope.Turns.Single()
	scope.Turns, scope.Paths, scope.Dir = nil, nil, e.cwd
	newer, _ := e.journal.History(ctx, types.Query{Scope: scope, After: afterID, IncludeCommands: true, Limit: searchedChangeCount})
	for _, command := range newer {
		isChangeOfTurn := func(change *types.Change) bool { return change.ID != 0 && change.Turn == command.Turn }
		if command.Turn > undoneTurn && !slices.ContainsFunc(newer, isChangeOfTurn) {
			e.Hint("Not reverted: the newer turn %d, which changed no recorded file, but ran: %s",
				command.Turn, message.EscapeLine(message.Truncate(command.Command, 72)))
			return
		}
	}
}

// explainError adds to an undo's error what to do next. It prints a refusal itself, and returns its exit status.
func (f *undoFlags) explainError(ctx context.Context, request journal.Undo, err error) error {
	isLastTurn := slices.Equal(f.turns, []string{types.Last}) && request.Turns.Single() != 0
	allSkipped, isAllSkipped := errors.AsType[*types.AllSkippedError](err)
	switch {
	case isAllSkipped:
		f.Fail(f.newFormatter(request.Dir).FormatUndoError(err))
		f.hintWholeTurn(request.Turns.Single(), allSkipped.Skipped)
		if isLastTurn {
			f.hintAboutLastTurn(ctx, request.Scope)
		}
		if f.asJSON {
			return cmp.Or[error](f.printJSON(0, allSkipped.UndoOutcome), exitStatus(exitRefused))
		}
	case errors.As(err, new(*types.ConflictError)):
		f.Fail(f.newFormatter(request.Dir).FormatUndoError(err))
	case errors.Is(err, types.ErrNoHunk) && len(f.paths) > 0:
		return fmt.Errorf("%w; `%s` shows which change wrote each", err, message.QuoteCommand("undofs", "blame", f.paths[0]))
	case !errors.Is(err, types.ErrNothingToUndo):
		return err
	case isLastTurn && len(request.Paths) == 0:
		f.Fail(request.Turns.String() + " has nothing that undo can revert; no files changed")
		f.hintAboutLastTurn(ctx, request.Scope)
	case f.isRedo:
		return errors.New("there is no such undo to reverse; `undofs log` lists the changes, and --all goes beyond the current directory")
	case len(request.Turns) > 0 && len(request.Paths) == 0:
		return fmt.Errorf("%w in %s: the changes are already undone, or cancel out", err, request.Turns)
	default:
		return fmt.Errorf("%w here; `undofs log --all` lists the changes everywhere", err)
	}
	return exitStatus(exitRefused)
}

// hintAboutLastTurn prints what the one turn of scope did, and the command that undoes the turn before it.
func (e *env) hintAboutLastTurn(ctx context.Context, scope types.Scope) {
	const searchedTurnCount = 20
	turns, err := e.journal.Turns(ctx, types.Scope{Boundary: scope.Boundary, Dir: e.cwd, Session: scope.Session}, searchedTurnCount)
	if err != nil {
		e.Warn(err.Error())
	}
	id, formatter := scope.Turns.Single(), e.newFormatter(e.cwd)
	for _, turn := range turns {
		if turn.ID == id {
			effects := message.ListOtherEffects(turn.ChangesetStats, e.cwd)
			if turn.Files > 0 {
				effects = slices.Insert(effects, 0, "changed "+message.FormatCount(turn.Files, "file"))
			}
			e.Hint("The last prompt is turn %d: %s", id, truncateTitle(e.Err, turn.Prompt, len("The last prompt is turn 1000: ")))
			e.Hint("Its effect: %s. `%s` lists its commands.",
				strings.Join(effects, "; "), formatter.FormatCommand("log", "--commands", "--turn", fmt.Sprint(id)))
		} else if turn.ID < id && turn.Files > 0 {
			e.Hint("To undo an earlier prompt instead, run `%s`: %s",
				formatter.FormatCommand("undo", "--turn", fmt.Sprint(turn.ID)), truncateTitle(e.Err, turn.Prompt, e.Err.Width))
			break
		}
	}
}
