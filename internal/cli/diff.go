package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

func newDiffCommand(e *env) *cobra.Command {
	var nameOnly bool
	command := e.newCommand(&cobra.Command{Use: "diff [PATH...]", Short: "Show the net effect of changes, as a patch for git apply"},
		e.withQuery(func(ctx context.Context, query types.Query) error { return e.runDiff(ctx, query, nameOnly) }),
		"session", "turn", "since", "all", "stat", "include-ignored")
	command.Flags().BoolVar(&nameOnly, "name-only", false, "only name the files")
	command.MarkFlagsMutuallyExclusive("stat", "name-only")
	return command
}

func (e *env) runDiff(ctx context.Context, query types.Query, nameOnly bool) error {
	diff, err := e.readNetDiff(ctx, query)
	if err != nil {
		return err
	}
	sideEffects := message.ListSideEffects(diff.SideEffects, e.cwd)
	if len(diff.Files)+len(diff.Skipped)+len(sideEffects) == 0 {
		e.hintNoChanges(query.Scope, "net effect")
	}
	style := e.newDisplayStyle(diff)
	if !e.Out.Interactive {
		style = journal.PatchStyle{Dir: findPatchRoot(e.cwd), Exact: true}
	}
	e.Page()
	switch {
	case nameOnly:
		for _, file := range sortFilesByName(diff) {
			e.Out.Println(message.QuoteName(style.Name(file.Path)))
		}
	case e.stat:
		e.writeStat(diff, style, 0)
	case e.includeIgnored:
		err = e.writePatch(ctx, diff, style)
	default: // the withheld files are named ahead of the first diff, where git apply skips any text
		withheldCount := message.WithholdIgnored(e.Out, diff, style)
		if err = e.writePatch(ctx, diff, style); withheldCount > 0 {
			e.Hint("The patch lacks %s that may hold secrets; --include-ignored adds the contents.", message.FormatCount(withheldCount, "file"))
		}
	}
	if count := types.CountSkipped(diff.Skipped, types.SkipFollowed); count > 0 {
		e.Hint("Omitted: %s that only followed git's HEAD. `undofs log` says when.", message.FormatCount(count, "path"))
	}
	if count := types.CountSkipped(diff.Skipped, types.SkipBeyond); count > 0 {
		index := slices.IndexFunc(diff.Skipped, func(skipped types.Skipped) bool { return skipped.Reason == types.SkipBeyond })
		e.Hint("Omitted: %s beyond %s, such as %s; --all includes them.",
			message.FormatCount(count, "path"), message.QuoteName(query.Dir), message.QuoteName(diff.Skipped[index].Path))
	}
	for _, effect := range sideEffects {
		e.Hint("Not in a patch: %s.", effect)
	}
	return err
}

// readNetDiff returns the net diff of query or, if it selects turns that are all undone, what those had changed.
func (e *env) readNetDiff(ctx context.Context, query types.Query) (*journal.Diff, error) {
	diff, err := e.journal.NetDiff(ctx, query)
	if err != nil || !diff.HasUndone || len(query.Turns) == 0 {
		return diff, err
	}
	// An undo skips the ignored files that have changed since, and the directories that hold them.
	if slices.ContainsFunc(diff.Files, func(file *types.FileDiff) bool { return !file.Ignored && file.Kind != fsops.Directory }) {
		e.Hint("Part of %s is undone, and omitted. `undofs log -p` shows every change.", query.Turns)
		return diff, nil
	}
	e.Hint("The changes of %s are undone. This is what they were.", query.Turns)
	query.IncludeUndone = true
	return e.journal.NetDiff(ctx, query)
}
