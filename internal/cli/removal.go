package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"undofs/internal/config"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newPruneCommand(e *env) *cobra.Command {
	var olderThan string
	var isAutomatic bool
	command := e.newCommand(&cobra.Command{
		Use: "prune", Short: "Drop old contents and return their disk space", Args: cobra.NoArgs,
		Long: "Drop the saved contents of old changes, in every directory, and return their\n" +
			"disk space. The entries stay, and can no longer be undone.\nWithout --older-than, the retention limits apply.",
	}, func(ctx context.Context, _ []string) error {
		if isAutomatic {
			return e.journal.Retain(ctx)
		}
		age, err := config.ParseAge(olderThan)
		if olderThan == "" {
			age = -1 // selects the retention limits
		} else if err != nil {
			return newUsageError("--older-than %q: %w", olderThan, err)
		}
		prune := func(confirm func(types.Removal) bool) error { return e.journal.Prune(ctx, age, confirm) }
		return e.runRemoval(ctx, prune, "No contents are old enough to drop.")
	}, "yes")
	command.Flags().StringVar(&olderThan, "older-than", "", "drop the contents of changes older than `AGE`, such as 30d")
	command.Flags().BoolVar(&isAutomatic, "automatic", false, "")
	_ = command.Flags().MarkHidden("automatic")
	return command
}

func newForgetCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "forget PATH", Short: "Erase a path's saved contents from the journal", Args: cobra.ExactArgs(1),
		Long: "Erase every saved version of a file, or of the files under a directory, from the\n" +
			"journal: under their other names too, and in saved git objects. The changes that\n" +
			"touched them lose their command lines and prompts, and no scan saves those\n" +
			"versions again. Other files with the same bytes stay saved, and are listed.\n" +
			"The files themselves are not modified.",
	}, e.withQuery(func(ctx context.Context, query types.Query) error {
		forget := func(confirm func(types.Removal) bool) error { return e.journal.Forget(ctx, query.FirstRoot(), confirm) }
		return e.runRemoval(ctx, forget, "The journal holds no saved contents of "+e.formatPath(query.FirstRoot())+".")
	}), "yes")
}

// runRemoval shows what remove is about to drop, asks for confirmation, and prints the result, or emptyMessage if it drops nothing.
func (e *env) runRemoval(ctx context.Context, remove func(confirm func(types.Removal) bool) error, emptyMessage string) error {
	before, err := e.journal.Status(ctx)
	if err != nil {
		return err
	}
	result, isConfirmed := emptyMessage, true
	err = remove(func(removal types.Removal) bool {
		if !removal.IsEmpty() { // otherwise compaction loses nothing, and removes what an interrupted run left
			e.printRemoval(removal)
			result, isConfirmed = "Done.", e.yes || e.Confirm("Continue?")
			e.StartProgress(ctx)
		}
		return isConfirmed
	})
	if err != nil || !isConfirmed {
		return cmp.Or(err, errors.New("nothing was dropped; use --yes to skip the confirmation"))
	}
	after, err := e.journal.Status(ctx)
	if after.Bytes < before.Bytes {
		result += " The journal takes " + message.FormatBytes(after.Bytes) + "; it took " + message.FormatBytes(before.Bytes) + "."
	}
	e.Out.Println(e.Out.Escape(result))
	if after.OverLimit != nil {
		e.Warn(formatSizeWarning(after.OverLimit))
	}
	return err
}

func (e *env) printRemoval(removal types.Removal) {
	out := e.Out
	printPaths := func(heading string, paths []string) {
		if heading != "" && len(paths) > 0 {
			out.Println(heading)
		}
		for _, path := range paths {
			out.Println("  " + e.formatPath(path))
		}
	}
	out.Printlnf("This drops about %s of saved contents.", message.FormatBytes(removal.Bytes))
	printPaths("", removal.Paths)
	if removal.Changes > 0 {
		out.Printlnf("%s can then no longer be undone.", message.FormatCount(removal.Changes, "change"))
	}
	if removal.Commands > 0 {
		out.Printlnf("The command lines and prompts of %s are erased.", message.FormatCount(removal.Commands, "change"))
	}
	for _, id := range removal.Deferred {
		out.Printlnf("Change %d was interrupted, and its directory is unavailable. Its recovery is abandoned, so it may stay incomplete.", id)
	}
	printPaths("These directories can no longer be restored to their last snapshot:", removal.Directories)
	printPaths("These repositories have the contents in a git object, so undofs can no longer restore them whole:", removal.Repositories)
	printPaths("These other files have the same bytes, which stay in the journal until you forget them too:", removal.Copies)
	out.Flush()
}
