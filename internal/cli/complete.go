package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/journal/types"
)

const completionDirective = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

// openForCompletion returns the scope of the current directory, without a scan. An error only means that there are no completions.
func (e *env) openForCompletion(ctx context.Context) (types.Scope, error) {
	if err := cmp.Or(e.findCurrentDir(), e.openJournal()); err != nil {
		return types.Scope{}, err
	}
	return e.resolvePathScope(ctx, nil)
}

func (e *env) completeCheckpoints(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if scope, err := e.openForCompletion(command.Context()); err == nil {
		checkpoints, _ := e.journal.Checkpoints(command.Context(), scope)
		for _, checkpoint := range slices.Backward(checkpoints) {
			names = append(names, message.QuoteName(checkpoint.Name))
		}
	}
	return names, completionDirective
}

// completeChanges completes a first argument that is a change ID. Later ones are paths.
func (e *env) completeChanges(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return e.listRecent(command.Context(), nil, func(change *types.Change) (id, description string) {
		if description = change.Tool; len(change.Files) > 0 {
			description += " " + e.formatPath(change.Files[0].Path)
		}
		return fmt.Sprint(change.ID), description
	}), completionDirective
}

var lastCompletion = []string{types.Last + "\tthe newest that is not undone"}

func (e *env) completeSessions(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return e.listRecent(command.Context(), lastCompletion, func(change *types.Change) (session, description string) {
		return message.QuoteName(change.Session), change.Client + " " + change.Prompt
	}), completionDirective
}

func (e *env) completeTurns(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return e.listRecent(command.Context(), lastCompletion, func(change *types.Change) (turn, description string) {
		return fmt.Sprint(change.Turn), change.Prompt
	}), completionDirective
}

// listRecent appends to choices the distinct values that describe returns for the newest changes.
func (e *env) listRecent(ctx context.Context, choices []string, describe func(*types.Change) (value, description string)) []string {
	const maxChanges, maxChoices, descriptionWidth = 2000, 30, 60 // maxChanges limits the latency
	scope, err := e.openForCompletion(ctx)
	if err != nil {
		return choices
	}
	isListed := map[string]bool{"": true, "0": true} // the values of a change without a session or a turn
	for change, err := range e.journal.Changes(ctx, types.Query{Scope: scope, Limit: maxChanges}) {
		if err != nil || len(choices) == maxChoices {
			break
		}
		if value, description := describe(change); !isListed[value] {
			isListed[value] = true
			choices = append(choices, value+"\t"+message.FormatTitle(description, descriptionWidth))
		}
	}
	return choices
}
