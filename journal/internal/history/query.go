package history

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Candidates yields, newest first, the entries within query's bounds that may be in its scope.
func (r *Reader) Candidates(query types.Query) iter.Seq[*store.Entry] {
	return func(yield func(*store.Entry) bool) {
		for entry := range r.Backward(cmp.Or(query.Before, PlannedID), listScopeTerms(query.Scope)...) {
			if entry.ID <= query.After || time.Unix(0, entry.Time).Before(query.Since) || !yield(entry) {
				return
			}
		}
	}
}

// Changes yields the changes that query selects, newest first, and stops after an error.
// It reads them in pages, and does not hold the lock while the loop body runs.
func Changes(ctx context.Context, j *txn.Journal, query types.Query) iter.Seq2[*types.Change, error] {
	return func(yield func(*types.Change, error) bool) {
		for next := &query; next != nil; {
			current := *next
			page, err := Read(ctx, j, func(r *Reader) (page []*types.Change, _ error) {
				page, next = r.readPage(current)
				return page, nil
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, change := range page {
				if !yield(change, nil) {
					return
				}
			}
		}
	}
}

// readPage returns the first page of query, and the query for the rest, or nil. A query that includes commands has only one page.
func (r *Reader) readPage(query types.Query) (changes []*types.Change, next *types.Query) {
	const maxStepCount = 2000
	stepCount := 0
	for entry := range r.Candidates(query) {
		change := r.Change(entry, query.Scope)
		if change == nil {
			continue
		}
		if changes = append(changes, change); len(changes) == query.Limit {
			break
		}
		if stepCount += len(change.Files) + 1; stepCount >= maxStepCount && !query.IncludeCommands {
			query.Before, query.Limit = entry.ID, max(query.Limit-len(changes), 0)
			return changes, &query
		}
	}
	if query.IncludeCommands {
		// The sort is stable, so a command stays ahead of the change that it came after.
		changes = append(r.ListCommands(query), changes...)
		slices.SortStableFunc(changes, func(a, b *types.Change) int { return cmp.Compare(max(b.ID, b.AfterID), max(a.ID, a.AfterID)) })
	}
	if query.Limit > 0 {
		changes = changes[:min(len(changes), query.Limit)]
	}
	return changes, nil
}

// ListCommands returns the commands that query selects and that changed nothing, newest first, as changes with ID 0.
func (r *Reader) ListCommands(query types.Query) (changes []*types.Change) {
	for before := int64(math.MaxInt64); query.Limit <= 0 || len(changes) < query.Limit; {
		command := queryStore(r, func(tx *store.Tx) (*turns.Command, error) { return turns.GetCommandBefore(tx, before) })
		if command == nil || command.After < query.After || time.Unix(0, command.Time).Before(query.Since) {
			break
		}
		before = command.Time
		if isCommandSelected(query, command) {
			changes = append(changes, &types.Change{
				Time: ToDisplayTime(command.Time), Session: command.Session, Client: command.Client, Tool: command.Tool,
				Command: command.Command, Files: []types.FileChange{}, Turn: command.Turn, Prompt: r.Turn(command.Turn).Prompt,
				Unconfirmed: command.Unconfirmed, AfterID: command.After,
			})
		}
	}
	return changes
}

// isCommandSelected matches a command, which has no paths, by its project.
func isCommandSelected(query types.Query, command *turns.Command) bool {
	return query.MatchesAuthor(command.Session, command.Turn) && (query.Before == 0 || command.After < query.Before) &&
		query.AreVisible(command.Project) && query.MatchesPaths(command.Project) &&
		(query.Dir == "" || fsops.Overlap(command.Project, query.Dir))
}

// SessionTitle returns the first prompt of session, or "" if it is unknown.
func (r *Reader) SessionTitle(session string) string {
	first := queryStore(r, func(tx *store.Tx) (*turns.Turn, error) { return turns.First(tx, session) })
	return cmp.Or(first, &turns.Turn{}).Prompt
}

// isSelected reports whether a step of entry is at a location that scope selects. It does not check the boundary.
func isSelected(scope types.Scope, entry *store.Entry, step store.Step) bool {
	paths := step.Paths()
	return scope.MatchesPaths(paths...) && (scope.MatchesDir(paths...) || entry.Project != "" && scope.MatchesDir(entry.Project))
}

// ListScopeRoots returns the directories that scope covers, or nil if it covers all.
func ListScopeRoots(scope types.Scope) []string {
	if len(scope.Paths) > 0 {
		return scope.Paths
	} else if scope.Dir != "" {
		return []string{scope.Dir}
	}
	return scope.Boundary.Allowed()
}

// listScopeTerms returns index terms that find every entry in scope, and possibly others.
func listScopeTerms(scope types.Scope) (terms []store.Term) {
	const maxTurnTerms = 16 // each term costs one index lookup per entry
	switch {
	case len(scope.Turns) > 0 && len(scope.Turns) <= maxTurnTerms:
		for _, turn := range scope.Turns {
			terms = append(terms, store.InTurn(turn))
		}
		return terms
	case scope.Session != "":
		return []store.Term{store.InSession(scope.Session)}
	case len(scope.Turns) > 0 && len(scope.Paths) == 0:
		return []store.Term{store.Any} // the turns' changes beyond scope.Dir are needed too
	}
	for _, root := range ListScopeRoots(scope) {
		terms = append(terms, store.Under(root))
	}
	for _, path := range scope.Paths {
		terms = append(terms, TermsAround(path)[1:]...)
	}
	if len(terms) == 0 {
		return []store.Term{store.Any}
	}
	return terms
}
