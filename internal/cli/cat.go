package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"undofs/journal/types"
)

func newCatCommand(e *env) *cobra.Command {
	var before bool
	command := e.newCommand(&cobra.Command{
		Use: "cat WHEN PATH", Short: "Print a file as it was at some time, or after a change",
		Long: "Print a file as it was last seen at WHEN, which is\n" + whenForms + ".",
		Args: cobra.ExactArgs(2), ValidArgsFunction: e.completeChanges,
	}, func(ctx context.Context, args []string) error { return e.runCat(ctx, args[0], args[1], before) })
	command.Flags().BoolVar(&before, "before", false, "as it was before the change that WHEN names")
	return command
}

func (e *env) runCat(ctx context.Context, when, path string, before bool) error {
	scope, err := e.resolveScope(ctx, []string{path})
	if err != nil {
		return err
	}
	at, err := e.resolveRevision(ctx, scope, when)
	if err != nil {
		return err
	}
	if at.Before = before; before && !at.IsChange() {
		return newUsageError("--before needs a change's id, not %q", when)
	}
	state, err := e.journal.StateAt(ctx, scope.FirstRoot(), at)
	switch {
	case err == nil:
		return e.Out.CopyText(state)
	case errors.As(err, new(*types.NotFileError)) && at.IsChange() && !before:
		return fmt.Errorf("%w; --before selects the state before change %d", err, at.ID)
	}
	return err
}
