package tools

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/internal/vcs"
	"undofs/journal"
	"undofs/journal/types"
)

type forceArgument struct {
	Force bool `json:"force,omitempty" jsonschema:"Discard later work that conflicts. It is saved first"`
}

// formatter phrases hints as tool calls instead of commands.
var formatter = message.Formatter{ForTools: true, MaxListed: 20}

const undoNarrowHint = "history lists the changes, and with id and path one file's diff."

type undoArguments struct {
	ID      int64  `json:"id,omitempty" min:"1" jsonschema:"This change alone, from any session"`
	Turn    label  `json:"turn,omitempty" min:"1" jsonschema:"The changes of these prompts: last, 3, 3..5, 3.. or 3,5"`
	To      label  `json:"to,omitempty" min:"1" jsonschema:"The session's changes after a checkpoint name, a change id, or the start of a turn: turn:3"`
	Session label  `json:"session,omitempty" min:"1" jsonschema:"A session's id, or current. Alone: all of its changes"`
	Path    string `json:"path,omitempty" min:"1" jsonschema:"Only paths at or under this path"`
	Lines   label  `json:"lines,omitempty" min:"1" jsonschema:"Only the hunks on these lines of path as it is now: 20-24"`
	dryRunArgument
	forceArgument
}

func newUndoTool() *tool {
	return newTool(toolInfo{
		name: "undo", title: "Undo", budgeted: true, withholdsIgnored: true, narrowHint: undoNarrowHint,
		description: "Revert this session's latest change, or those that the arguments name. Later edits are kept; " +
			"if they overlap, nothing changes and the conflict is shown. An undo is a change too, so it can be undone.",
	}, func(c *call, args undoArguments) (*reply, error) {
		request, err := args.buildRequest(c)
		if err != nil {
			return nil, err
		}
		return c.undo(request)
	})
}

func (args undoArguments) buildRequest(c *call) (request journal.Undo, err error) {
	request = journal.Undo{
		ID: uint64(args.ID), All: args.Session != "" || args.Turn != "" || args.To != "", Force: args.Force, DryRun: args.DryRun,
	}
	switch {
	case args.ID != 0 && request.All:
		return request, errors.New("Invalid arguments: give id for one change, or turn, session and to for several, not both")
	case args.Lines != "" && args.Path == "":
		return request, errors.New("Invalid arguments: lines requires path")
	case args.Lines != "":
		request.Lines, err = message.ParseLines(string(args.Lines))
		if err != nil {
			return request, fmt.Errorf("Invalid arguments: lines: %w", err)
		}
	}
	selection := selectorArguments{path: args.Path, session: args.Session, turn: args.Turn}
	if args.Session == "" && args.Turn == "" { // a turn identifies its own session
		selection.session = types.Current
	}
	request.Scope, err = c.scope(selection)
	if err != nil || args.To == "" {
		return request, err
	}
	revision, err := c.Journal.FindRevision(c.ctx, request.Scope, string(args.To))
	request.After = revision.ID
	return request, err
}

func newRedoTool() *tool {
	type arguments struct {
		Turn label `json:"turn,omitempty" min:"1" jsonschema:"Reverse the undo of these turns instead: last, 3 or 3..5"`
		dryRunArgument
		forceArgument
	}
	return newTool(toolInfo{
		name: "redo", title: "Redo", budgeted: true, withholdsIgnored: true, narrowHint: undoNarrowHint,
		description: "Reverse this session's latest undo; repeat for earlier ones.",
	}, func(c *call, args arguments) (*reply, error) {
		selection := selectorArguments{session: types.Current}
		if args.Turn != "" && args.Turn != types.Last {
			selection = selectorArguments{turn: args.Turn}
		}
		scope, err := c.scope(selection)
		if err != nil {
			return nil, err
		}
		return c.undo(journal.Undo{Scope: scope, Redo: true, All: args.Turn == types.Last, Force: args.Force, DryRun: args.DryRun})
	})
}

func (c *call) undo(request journal.Undo) (*reply, error) {
	request.Boundary = request.Boundary.WithWritableMetadata(isUnusableRepository)
	undone, err := c.Journal.Undo(c.ctx, c.origin, request)
	if err != nil {
		return nil, c.explainUndoError(request, err)
	}
	if !request.DryRun {
		c.getFingerprints().clear(undone.Paths())
	}
	c.queue.Leave(c.ticket) // later calls need not wait for the diff
	r := (&reply{text: message.FormatUndone(request, undone)}).addResult(undone.Result)
	c.addOutcome(r, undone.UndoOutcome)
	return c.endWithDiff(r, undone.Result), nil
}

// isUnusableRepository reports whether the metadata directory dir is missing or has lost the files that identify it.
// Undo may write there, since it restores such a repository whole.
func isUnusableRepository(dir string) bool {
	getKind := func(name string) fsops.Kind {
		info, _, _ := fsops.Lstat(filepath.Join(dir, name))
		return info.Kind
	}
	isFile := func(name string) bool { return getKind(name) == fsops.File }
	if strings.EqualFold(filepath.Base(dir), vcs.GitName) {
		return !isFile(".") && !vcs.HasGitLayout(getKind)
	}
	return !slices.ContainsFunc(vcs.RequiredPaths, isFile)
}

// addOutcome adds what an undo skipped and what remains, ahead of its diff.
func (c *call) addOutcome(r *reply, outcome types.UndoOutcome) {
	const maxStructured = 20
	text, skipped := formatter.DescribeOutcome(outcome), outcome.Skipped
	if text == "" {
		return
	}
	shown := truncateText(text, c.remainingBudget(r)/2)
	r.text += "\n" + shown
	for _, entry := range skipped[:min(len(skipped), maxStructured)] {
		r.skipped = append(r.skipped, types.Skipped{Change: entry.Change, Path: entry.Path, Reason: entry.Reason})
	}
	if len(skipped) > maxStructured || shown != text {
		r.addNotice(fmt.Sprintf("%s were skipped in total. The same call with dryRun and path lists those in one directory.",
			message.FormatCount(len(skipped), "path")))
	}
}

func (c *call) explainUndoError(request journal.Undo, err error) error {
	switch {
	case errors.As(err, new(*types.ConflictError)), errors.As(err, new(*types.AllSkippedError)):
		return errors.New(formatter.FormatUndoError(err))
	case errors.As(err, new(*types.OutOfBoundsError)):
		return fmt.Errorf("%w. Give path to undo only a part inside the allowed directories", err)
	case !errors.Is(err, types.ErrNothingToUndo):
		return err
	}
	owner := "session " + message.QuoteName(request.Session)
	if len(request.Turns) > 0 {
		owner = request.Turns.String()
	}
	if request.Redo {
		return fmt.Errorf("There is nothing to redo: %s has no undo that is still in effect. To reverse another, call undo with its id", owner)
	}
	var text strings.Builder
	text.WriteString("There is nothing to undo: " + owner + " has no matching change that is still in effect.")
	recent, err := c.Journal.History(c.ctx, types.Query{Boundary: request.Boundary, Paths: request.Paths, Limit: 10})
	if len(recent) > 0 && err == nil && findTool(c.tools, "history") != nil {
		text.WriteString(" Give id to undo one of the recent changes:")
		for _, change := range recent {
			text.WriteString("\n" + c.newHistoryEntry(change, 0, false).text)
		}
	}
	return errors.New(text.String())
}

func newCheckpointTool() *tool {
	type arguments struct {
		Name label `json:"name"`
	}
	return newTool(toolInfo{
		name: "checkpoint", title: "Checkpoint",
		description: "Name the current state, so that undo with to can return to it. It changes no file.",
	}, func(c *call, args arguments) (*reply, error) {
		scope, err := c.scope(selectorArguments{session: types.Current})
		if err == nil {
			_, err = c.Journal.Scan(c.ctx, c.boundary.Allowed()...)
		}
		if err == nil {
			err = c.Journal.SetCheckpoint(c.ctx, scope, string(args.Name))
		}
		return &reply{text: fmt.Sprintf("Set checkpoint %q. To return to it, call undo with to: %[1]q.", args.Name)}, err
	})
}
