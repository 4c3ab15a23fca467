package cli

import (
	"context"

	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/journal"
)

func newCheckpointCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "checkpoint NAME", Short: "Save the files here and name the present moment, for undo --to and restore --at",
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}, e.runCheckpoint, "all")
}

func (e *env) runCheckpoint(ctx context.Context, args []string) error {
	tuneGCForScan()
	scope, err := e.resolveScope(ctx, nil)
	if err != nil {
		return err
	}
	scan, err := e.journal.Scan(ctx, journal.FindProjectRoot(e.cwd))
	if err != nil {
		return err
	}
	e.Warn(message.FormatUnsavedPaths(scan.Unsaved)...)
	scope.Session = newOrigin().Session
	if err := e.journal.SetCheckpoint(ctx, scope, args[0]); err != nil {
		return err
	}
	e.Out.Printlnf("Set checkpoint %s.", args[0])
	e.Hint("`undofs undo --to %s` returns to it.", message.QuoteCommand(args[0]))
	return nil
}
