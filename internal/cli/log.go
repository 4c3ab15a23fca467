package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal/types"
)

type logFlags struct {
	*env
	maxCount uint
	search   string
	patch    bool
}

func newLogCommand(e *env) *cobra.Command {
	f := &logFlags{env: e}
	command := e.newCommand(&cobra.Command{
		Use: "log [PATH...]", Short: "List changes, newest first", SuggestFor: []string{"history", "list"},
	}, e.withQuery(f.run), "session", "turn", "since", "all", "json")
	command.Flags().UintVarP(&f.maxCount, "limit", "n", 20, "list only the newest `N`; 0 is all")
	command.Flags().StringVarP(&f.search, "search", "S", "", "only changes to how often `TEXT` occurs in a file")
	command.Flags().BoolVarP(&f.patch, "patch", "p", false, "show each change's diff")
	command.Flags().BoolVar(&e.includeCommands, "commands", false, "also list the commands that changed no file")
	command.MarkFlagsMutuallyExclusive("patch", "json")
	command.MarkFlagsMutuallyExclusive("commands", "search")
	return command
}

func (f *logFlags) run(ctx context.Context, query types.Query) error {
	if f.asJSON {
		_, err := f.forEachChange(ctx, query, func(change *types.Change) error { return f.Out.WriteJSON(change) })
		return err
	}
	f.Page()
	var changes []*types.Change
	hasMore, err := f.forEachChange(ctx, query, func(change *types.Change) error {
		if changes = append(changes, change); !f.patch {
			return nil
		}
		defer f.Out.Println("")
		return f.printChange(ctx, change)
	})
	switch {
	case err != nil:
		return err
	case len(changes) == 0 && f.search != "":
		f.Hint("No recorded change here added or removed %q.", f.search)
	case len(changes) == 0:
		f.hintNoChanges(query.Scope, "change")
	case !f.patch:
		err = f.printTable(ctx, query, changes, hasMore)
		f.Hint("`undofs show ID` prints a change's diff, and `undofs undo ID` reverts it.")
	}
	if hasMore {
		f.Hint("There are older changes; --limit 0 lists all.")
	}
	return err
}

// forEachChange calls use with the changes that match --search, up to --limit, and reports whether there are more.
func (f *logFlags) forEachChange(ctx context.Context, query types.Query, use func(*types.Change) error) (hasMore bool, err error) {
	if f.maxCount > 0 && f.search == "" {
		query.Limit = int(f.maxCount) + 1
	}
	search := f.journal.NewSearch(f.search)
	var count uint
	for change, err := range f.journal.Changes(ctx, query) {
		if err == nil && f.search != "" {
			change, err = search.FilterChange(ctx, change)
		}
		if err == nil && change != nil {
			if hasMore = f.maxCount > 0 && count == f.maxCount; hasMore {
				break
			}
			count++
			err = use(change)
		}
		if err != nil {
			return false, err
		}
	}
	if search.UnsearchedCount > 0 {
		f.Warn(message.FormatCount(search.UnsearchedCount, "version") + " could not be searched, since the contents were dropped")
	}
	return hasMore, nil
}

// printTable prints changes under the prompts of their turns, with the checkpoints among them.
func (f *logFlags) printTable(ctx context.Context, query types.Query, changes []*types.Change, hasMore bool) error {
	checkpoints, err := f.journal.Checkpoints(ctx, query.Scope)
	if err != nil {
		return err
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(c types.Checkpoint) bool {
		return query.Session != "" && c.Session != query.Session || len(query.Turns) > 0 || f.search != "" || c.Time.Before(query.Since)
	})
	table := terminal.Table{Stacks: true, RightAligned: []int{0}}
	addCheckpointsAfter := func(change *types.Change) {
		for i, c := range slices.Backward(checkpoints) {
			if c.After < max(change.ID, change.AfterID) || change.ID == 0 && c.Time.Before(change.Time) {
				return
			}
			checkpoints = checkpoints[:i]
			name := f.Out.Paint(terminal.Bold, "checkpoint "+message.QuoteName(c.Name))
			table.Add("", f.formatAge(c.Time), f.formatSession(c.Session), "", "", name)
		}
	}
	for i, change := range changes {
		addCheckpointsAfter(change)
		if i > 0 && change.Turn != changes[i-1].Turn {
			table.Add("")
		}
		if change.Turn != 0 && (i == 0 || change.Turn != changes[i-1].Turn) {
			table.Add(f.formatTurnLine(change.Turn, change.Prompt))
		}
		table.Add(f.formatRow(change)...)
	}
	if !hasMore {
		addCheckpointsAfter(&types.Change{ID: query.After})
	}
	table.Write(f.Out)
	return nil
}

func (f *logFlags) formatRow(change *types.Change) []string {
	const maxSteps = 8
	const commandMargin = 14 // the ID, the margins and the brackets
	id, status, lines := fmt.Sprint(change.ID), message.FormatStatus(change), message.LimitLines(f.formatSteps(change), maxSteps)
	if change.ID == 0 {
		id = "-"
	}
	if change.Command != "" || change.ID == 0 {
		lines = slices.Insert(lines, 0, f.Out.Paint(terminal.Bold, "$ "+truncateTitle(f.Out, change.Command, commandMargin+len(status))))
	}
	if followed := message.FormatFollowed(change); followed != "" {
		lines = append(lines, f.Out.Paint(terminal.Faint, followed))
	}
	if status != "" {
		lines[0] += "  " + f.Out.Paint(terminal.Faint, "("+status+")")
	}
	return []string{
		f.Out.Paint(terminal.Yellow, id), f.formatAge(change.Time), f.formatSession(change.Session), f.formatClient(change.Client),
		f.Out.Paint(terminal.Cyan, message.QuoteName(change.Tool)), strings.Join(lines, "\n"),
	}
}
