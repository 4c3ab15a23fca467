package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

// withQuery returns the body of a command whose arguments are paths. It calls run with the changes that they and the flags select.
func (e *env) withQuery(run func(context.Context, types.Query) error) func(context.Context, []string) error {
	return func(ctx context.Context, paths []string) (err error) {
		query := types.Query{IncludeCommands: e.includeCommands}
		query.Scope, err = e.resolveScope(ctx, paths)
		if err == nil && e.since != "" {
			var revision types.Revision
			revision, query.Since, err = e.parseWhen(ctx, query.Scope, e.since)
			query.After = revision.ID
		}
		if err != nil {
			return err
		}
		return run(ctx, query)
	}
}

// resolveScope applies the selection flags to the changes at paths, wherever those are, or else to those in the current directory.
// It first records what open calls have changed so far.
func (e *env) resolveScope(ctx context.Context, paths []string) (types.Scope, error) {
	scope, err := e.resolvePathScope(ctx, paths)
	if err != nil {
		return scope, err
	}
	scan, err := e.journal.CatchUp(ctx, scope)
	e.Warn(message.FormatUnsavedPaths(scan.Unsaved)...)
	// After a failed scan the history can still be read, but an undo could take an older change for the newest.
	if err != nil && (e.changesFiles || errors.As(err, new(*types.BusyError))) {
		return scope, err
	} else if err != nil {
		e.Warn(message.FormatScanFailure(err))
	}
	selector := types.Selector{
		Boundary: scope.Boundary, Dir: e.cwd, All: e.all || len(paths) > 0, Paths: scope.Paths,
		Session: e.session, Turns: e.turns, CurrentSession: getInheritedSession(), IncludeCommands: e.includeCommands,
	}
	// A path in the current directory only narrows `last`. For a path elsewhere, `last` refers to that path.
	if len(paths) > 0 && !fsops.Within(scope.Paths[0], e.cwd) {
		selector.Dir = scope.Paths[0]
	}
	return e.journal.Select(ctx, selector)
}

// resolvePathScope selects the whole history of paths, or else of the current directory. It does not scan.
func (e *env) resolvePathScope(ctx context.Context, paths []string) (types.Scope, error) {
	boundary, err := e.journal.Boundary(fsops.Rules{Everywhere: true})
	if err != nil {
		return types.Scope{}, err
	}
	selector := types.Selector{Boundary: boundary, Dir: e.cwd, All: e.all || len(paths) > 0}
	for _, path := range paths {
		selector.Paths = append(selector.Paths, fsops.MakeAbsolute(e.cwd, path))
	}
	return e.journal.Select(ctx, selector)
}

func parseID(text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil || id == 0 {
		return 0, newUsageError("%q is not a change's id; `undofs log` lists them", text)
	}
	return id, nil
}

// addSelectionHint appends to an error about the selection how to find a valid one.
func (e *env) addSelectionHint(err error) error {
	if selectorErr, ok := errors.AsType[*types.SelectorError](err); ok {
		if err = fmt.Errorf("%w; `undofs %ss` lists them", err, selectorErr.Field); selectorErr.IsMalformed {
			return usageError{err}
		}
	} else if !e.all && (errors.As(err, new(*types.NoSuchChangeError)) || errors.As(err, new(*types.OutOfBoundsError))) {
		return fmt.Errorf("%w; --all goes beyond the current directory", err)
	}
	return err
}

// hintNoChanges says that scope has no subject, such as "change", and what else to select.
func (e *env) hintNoChanges(scope types.Scope, subject string) {
	if len(scope.Paths) > 0 {
		subject += " at the path " + e.formatPath(scope.Paths[0])
	}
	e.Hint("The selection has no %s. `undofs log --all` lists the changes everywhere, also those that no call made.", subject)
}
