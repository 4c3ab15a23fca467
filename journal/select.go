package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// Select resolves selector. A value that is malformed or matches nothing gives a [*types.SelectorError].
// If it selects turns, the scope's Dir is the root of the git work tree that contains selector.Dir.
func (j *Journal) Select(ctx context.Context, selector types.Selector) (scope types.Scope, err error) {
	localScope := types.Scope{Boundary: selector.Boundary, Dir: selector.Dir}
	if selector.All && (selector.Session != "" || len(selector.Turns) > 0) {
		if found, err := j.hasChanges(ctx, localScope); err != nil {
			return scope, err
		} else if !found {
			localScope.Dir = ""
		}
	}
	scope = localScope
	if scope.Session, err = j.selectSession(ctx, localScope, selector); err != nil {
		return scope, err
	}
	localScope.Session = cmp.Or(scope.Session, selector.TurnSession)
	for _, text := range selector.Turns {
		turns, err := j.selectTurns(ctx, localScope, text, selector.IncludeCommands)
		if err != nil {
			return scope, err
		}
		scope.Turns = slices.Compact(slices.Sorted(slices.Values(append(scope.Turns, turns...))))
		scope.Dir = projects.FindRoot(localScope.Dir)
	}
	if selector.All {
		scope.Dir = ""
	}
	for _, path := range selector.Paths {
		resolved, err := history.ResolvePath(ctx, j.core, selector.Boundary, path)
		if err != nil {
			return scope, err
		}
		scope.Paths = append(scope.Paths, resolved)
	}
	return scope, nil
}

func newNoMatchError(field, format string, args ...any) error {
	return &types.SelectorError{Field: field, Message: fmt.Sprintf(format, args...)}
}

func (j *Journal) hasChanges(ctx context.Context, scope types.Scope) (bool, error) {
	found, err := j.History(ctx, types.Query{Scope: scope, Limit: 1})
	return len(found) > 0, err
}

// selectSession returns the full ID of the session that selector.Session names.
func (j *Journal) selectSession(ctx context.Context, localScope types.Scope, selector types.Selector) (string, error) {
	name := selector.Session
	switch {
	case name == "" || name == types.OutsideSession:
		return name, nil
	case name == types.Current && selector.CurrentSession == "":
		return "", newNoMatchError("session", "there is no current session, since UNDOFS_SESSION is not set")
	case name == types.Current:
		return selector.CurrentSession, nil
	}
	isExactID, err := j.hasChanges(ctx, types.Scope{Boundary: localScope.Boundary, Session: name})
	if isExactID || err != nil {
		return name, err
	}
	if name == types.Last {
		last, err := j.findLast(ctx, localScope, (*history.Reader).ListWorkingSessions, "session")
		return last.Session, err
	}
	if selector.All {
		localScope.Dir = ""
	}
	matches, err := history.Read(ctx, j.core, func(reader *history.Reader) (matches []string, _ error) {
		for key := range reader.ListSessions(localScope) {
			if strings.HasPrefix(key.Session, name) {
				matches = append(matches, key.Session)
			}
		}
		return matches, nil
	})
	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", newNoMatchError("session", "there is no session %.100q here", name)
	case len(matches) > 1:
		return "", newNoMatchError("session", "session %q is ambiguous: it matches %d, including %.100q and %.100q",
			name, len(matches), matches[0], matches[1])
	}
	return matches[0], nil
}

// selectTurns returns the turns that text names. A range includes only the turns in localScope.
func (j *Journal) selectTurns(ctx context.Context, localScope types.Scope, text string, includeCommands bool) ([]uint64, error) {
	if text == types.Last {
		last, err := j.findLast(ctx, localScope, (*history.Reader).ListTurns, "turn")
		return []uint64{last.Turn}, err
	}
	first, last, err := parseTurnRange(text)
	if err != nil {
		return nil, err
	}
	if first == last { // a single number identifies a turn in any project and session
		localScope = types.Scope{Boundary: localScope.Boundary, Turns: types.OneTurn(first)}
	}
	turns, err := history.Read(ctx, j.core, func(reader *history.Reader) (turns []uint64, _ error) {
		for key := range reader.ListTurns(localScope) {
			if key.Turn < first {
				break
			}
			turns = append(turns, key.Turn)
		}
		if includeCommands {
			for _, command := range reader.ListCommands(types.Query{Scope: localScope}) {
				turns = append(turns, command.Turn)
			}
		}
		return turns, nil
	})
	turns = slices.DeleteFunc(turns, func(turn uint64) bool { return turn < first || turn > last })
	switch {
	case err != nil || len(turns) > 0:
		return turns, err
	case first == last:
		return nil, newNoMatchError("turn", "there is no turn %d that changed files", first)
	}
	return nil, newNoMatchError("turn", "there is no turn in the range %s that changed files here", text)
}

// parseTurnRange parses "N", "N..M", "N.." or "..M" into inclusive bounds.
func parseTurnRange(text string) (first, last uint64, err error) {
	firstText, lastText, isRange := strings.Cut(text, "..")
	if !isRange {
		lastText = firstText
	} else if text != ".." {
		firstText, lastText = cmp.Or(firstText, "1"), cmp.Or(lastText, strconv.FormatUint(math.MaxUint64, 10))
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 64)
	last, lastErr := strconv.ParseUint(lastText, 10, 64)
	if firstErr != nil || lastErr != nil || first == 0 || first > last {
		message := fmt.Sprintf("invalid turn %.60q: expected a number, an ascending range such as 3..5 or 3.., or last", text)
		return 0, 0, &types.SelectorError{Field: "turn", IsMalformed: true, Message: message}
	}
	return first, last, nil
}

// findLast returns the first group from list that changed or destroyed anything and is not undone.
func (j *Journal) findLast(ctx context.Context, localScope types.Scope, list history.GroupLister, field string) (types.GroupKey, error) {
	// Collect the partly undone groups, up to the first with no undone step. isUndoComplete cannot run inside Read.
	candidates, err := history.Read(ctx, j.core, func(reader *history.Reader) (candidates []*changes.Changeset, _ error) {
		for changeset := range changes.ListChangesets(j.core, reader, localScope, list) {
			if !changeset.IsActive() {
				continue
			}
			if candidates = append(candidates, changeset); !changeset.HasUndone {
				break
			}
		}
		return candidates, nil
	})
	if err != nil {
		return types.GroupKey{}, err
	}
	for _, candidate := range candidates {
		if !candidate.HasUndone || !j.isUndoComplete(ctx, candidate.Scope) {
			return candidate.Key, nil
		}
	}
	if localScope.Session != "" {
		return types.GroupKey{}, newNoMatchError(field, "session %.100q has no %s here that is not undone", localScope.Session, field)
	}
	return types.GroupKey{}, newNoMatchError(field, "there is no %s here that is not undone", field)
}

// isUndoComplete reports whether another undo of scope would revert nothing, and skip nothing that awaits the user's decision.
// What remains then, such as a commit or a log that a server still writes, does not keep a turn from counting as undone.
func (j *Journal) isUndoComplete(ctx context.Context, scope types.Scope) bool {
	pendingReasons := []types.SkipReason{
		types.SkipUncertain, types.SkipMovedIn, types.SkipOtherBranch, types.SkipBeyond, types.SkipDependent, types.SkipOccupied,
	}
	_, err := j.Undo(ctx, Origin{}, Undo{Scope: scope, All: true, DryRun: true})
	if allSkipped, ok := errors.AsType[*types.AllSkippedError](err); ok {
		return !slices.ContainsFunc(allSkipped.Skipped, func(s types.Skipped) bool {
			return slices.Contains(pendingReasons, s.Reason) || s.IsDatabase && (s.Reason == types.SkipOpen || s.Reason == types.SkipIgnored)
		})
	}
	return errors.Is(err, types.ErrNothingToUndo)
}
