package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newRestoreCommand(e *env) *cobra.Command {
	var when, into string
	command := e.newCommand(&cobra.Command{
		Use: "restore PATH --at WHEN", Short: "Restore a file or directory to its state at some time", Args: cobra.ExactArgs(1),
		Long: "Restore a file or directory to its last scanned state at WHEN, whoever has changed it since.\n" +
			"The current state is saved first, so a restore can be undone like any other change.",
	}, e.withQuery(func(ctx context.Context, query types.Query) error { return e.runRestore(ctx, query.Scope, when, into) }), "dry-run")
	command.Flags().StringVar(&when, "at", "", "as it was at `WHEN`: "+whenForms)
	command.Flags().StringVar(&into, "into", "", "write a copy into `DIR` instead")
	_ = command.MarkFlagRequired("at")
	_ = command.MarkFlagDirname("into")
	_ = command.RegisterFlagCompletionFunc("at", e.completeCheckpoints)
	return command
}

func (e *env) runRestore(ctx context.Context, scope types.Scope, when, into string) (err error) {
	tuneGCForScan()
	request := types.Restore{Boundary: scope.Boundary, Path: scope.FirstRoot(), DryRun: e.dryRun}
	if request.At, err = e.resolveRevision(ctx, scope, when); err != nil {
		return err
	}
	if into != "" {
		request.Into = fsops.Canonical(fsops.MakeAbsolute(e.cwd, into))
	}
	restored, err := e.journal.Restore(ctx, newOrigin(), request)
	if err != nil {
		return err
	}
	e.Warn(message.FormatUnsavedPaths(restored.Found.Unsaved)...)
	for _, skipped := range restored.Skipped {
		e.Warn(fmt.Sprintf("skipped %s: %s", e.formatPath(skipped.Path), message.FormatUnsavedReason(skipped)))
	}
	name := e.formatPath(request.Path)
	if request.Path == e.cwd {
		name = "the current directory"
	}
	if restored.Result == nil {
		e.Out.Printlnf("Nothing to change: what is saved of %s is as it was then.", name)
		return nil
	}
	e.Warn(restored.Notices...)
	switch {
	case e.dryRun:
		e.printResultDiff(ctx, restored.Diff())
		e.Out.Printlnf("Dry run: this would restore %s.", name)
	case into != "":
		e.Out.Printlnf("Copied %s, as it was then, into %s. Recorded as change %d.", name, e.formatPath(request.Into), restored.ID)
	default:
		e.printResultDiff(ctx, restored.Diff())
		e.Out.Printlnf("Restored %s. Recorded as change %d.", name, restored.ID)
		e.Hint("To reverse this restore, run `%s`.", e.newFormatter(request.Path).FormatUndoCommand(restored.ID, "", false))
	}
	return checkComplete(restored.Result)
}
