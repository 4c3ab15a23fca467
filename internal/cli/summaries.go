package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newTurnsCommand(e *env) *cobra.Command {
	command := e.newCommand(&cobra.Command{
		Use: "turns [PATH...]", Short: "List the prompts for which an agent changed files", SuggestFor: []string{"prompts"},
	}, e.withQuery(e.runTurns), "session", "all", "json")
	command.Flags().UintVarP(&e.limit, "limit", "n", 0, "list only the newest `N`; 0 is all")
	return command
}

func newSessionsCommand(e *env) *cobra.Command {
	command := e.newCommand(&cobra.Command{
		Use: "sessions", Short: "List the sessions that made changes", Args: cobra.NoArgs,
	}, e.withQuery(e.runSessions), "all", "json")
	command.Flags().UintVarP(&e.limit, "limit", "n", 0, "list only the newest `N`; 0 is all")
	return command
}

func (e *env) runTurns(ctx context.Context, query types.Query) error {
	const usedColumns = 52 // by the other cells of a typical row
	turns, err := e.journal.Turns(ctx, query.Scope, int(e.limit))
	switch {
	case err != nil:
		return err
	case e.asJSON:
		return e.Out.WriteJSON(turns...)
	case len(turns) == 0:
		e.Hint("No turn has changed files here. Turns come from an agent's hooks, which `undofs doctor` checks; " +
			"`undofs log` lists every change.")
		return nil
	}
	table, example := terminal.Table{RightAligned: []int{3, 4}}, ""
	table.Add(e.formatHeader("TURN", "WHEN", "SESSION", "FILES", "LINES", "", "PROMPT")...)
	for _, turn := range turns {
		cells := []string{e.Out.Paint(terminal.Yellow, fmt.Sprint(turn.ID)), humanize.Time(turn.Time), e.formatSession(turn.Session)}
		table.Add(append(cells, e.formatStats(turn.ChangesetStats, turn.Prompt, usedColumns)...)...)
		if example == "" && turn.Files > 0 {
			example = fmt.Sprint(turn.ID)
		}
	}
	e.printSummaries(table, query.Scope, "--turn", example)
	return nil
}

func (e *env) runSessions(ctx context.Context, query types.Query) error {
	const usedColumns = 20 // by the ID, below which a long title is placed
	sessions, err := e.journal.Sessions(ctx, query.Scope, int(e.limit))
	switch {
	case err != nil:
		return err
	case e.asJSON:
		return e.Out.WriteJSON(sessions...)
	case len(sessions) == 0:
		e.hintNoChanges(query.Scope, "session")
		return nil
	}
	prefixCounts := map[string]int{}
	for _, s := range sessions {
		prefixCounts[message.FormatSession(s.ID)]++
	}
	table, example := terminal.Table{Stacks: true, RightAligned: []int{4, 5, 6, 7}}, ""
	table.Add(e.formatHeader("SESSION", "CLIENT", "LAST CHANGE", "STARTED", "CHANGES", "UNDONE", "FILES", "LINES", "", "")...)
	for _, s := range sessions {
		name := message.FormatSession(s.ID)
		if !e.Out.Interactive || prefixCounts[name] > 1 {
			name = message.QuoteName(s.ID)
		}
		cells := []string{
			e.Out.Paint(terminal.Purple, name), e.formatClient(s.Client), humanize.Time(s.Last), humanize.Time(s.First),
			strconv.Itoa(s.Changes), strconv.Itoa(s.Undone),
		}
		table.Add(append(cells, e.formatStats(s.ChangesetStats, s.Title, usedColumns)...)...)
		if example == "" && s.Files > 0 && s.ID != types.OutsideSession {
			example = name
		}
	}
	e.printSummaries(table, query.Scope, "--session", example)
	return nil
}

// printSummaries prints table, and then the diff and undo commands for the turn or session that flag and example select, if any.
func (e *env) printSummaries(table terminal.Table, scope types.Scope, flag, example string) {
	e.Page()
	table.Write(e.Out)
	if next := e.newFormatter(scope.FirstRoot()); example != "" {
		e.Hint("`%s` shows its changes, and `%s` reverts them.",
			next.FormatCommand("diff", flag, example), next.FormatCommand("undo", flag, example))
	}
}

func (e *env) formatHeader(titles ...string) []string {
	return message.FormatList(titles, 0, func(title string) string { return e.Out.Paint(terminal.Faint, title) })
}

// formatStats returns the cells for the files, the added and the removed lines, and the prompt after notes on all other effects.
func (e *env) formatStats(stats types.ChangesetStats, prompt string, usedColumns int) []string {
	notes := message.ListOtherEffects(stats, e.cwd)
	hasRemainder := stats.Files+stats.Beyond+len(stats.RemovedRepositories) > 0 ||
		slices.ContainsFunc(stats.Refs, types.RefChange.IsRevertible)
	if stats.HasUndone && hasRemainder {
		notes = slices.Insert(notes, 0, "partly undone")
	} else if stats.HasUndone || stats.Undone == stats.Changes {
		notes = slices.Insert(notes, 0, "undone")
	}
	prefix := ""
	if len(notes) > 0 {
		prefix = "(" + strings.Join(notes, "; ") + ") "
	}
	prompt = truncateTitle(e.Out, prompt, usedColumns+len(prefix))
	return []string{
		strconv.Itoa(stats.Files),
		e.Out.Paint(terminal.Green, "+"+strconv.Itoa(stats.Added)),
		e.Out.Paint(terminal.Red, "-"+strconv.Itoa(stats.Removed)),
		strings.TrimSpace(e.Out.Paint(terminal.Faint, prefix) + e.Out.Paint(terminal.Bold, prompt)),
	}
}
