package history

import (
	"cmp"
	"iter"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// GroupLister yields the sessions or the turns of a scope, newest first.
type GroupLister func(*Reader, types.Scope) iter.Seq[types.GroupKey]

// ListSessions yields the sessions with changes in scope, ordered by their newest change.
func (r *Reader) ListSessions(scope types.Scope) iter.Seq[types.GroupKey] {
	return r.listSessions(scope, func(*store.Entry, *types.Change) bool { return true })
}

// ListWorkingSessions is ListSessions for only the changes that a foreground call made and that are neither undos nor undone.
func (r *Reader) ListWorkingSessions(scope types.Scope) iter.Seq[types.GroupKey] {
	return r.listSessions(scope, func(entry *store.Entry, change *types.Change) bool {
		return change.UndoneBy == 0 && entry.Kind() == store.KindChange && !entry.Outside && !entry.Background
	})
}

func (r *Reader) listSessions(scope types.Scope, include func(*store.Entry, *types.Change) bool) iter.Seq[types.GroupKey] {
	return func(yield func(types.GroupKey) bool) {
		isListed := map[string]bool{}
		for entry := range r.Backward(PlannedID, listScopeTerms(scope)...) {
			if isListed[entry.Session] {
				continue
			}
			if change := r.Change(entry, scope); change != nil && include(entry, change) {
				isListed[entry.Session] = true
				if !yield(types.GroupKey{Session: entry.Session}) {
					return
				}
			}
		}
	}
}

// ListTurns yields the turns with changes that belong to scope, in descending order of their prompts.
// Later changes by a background command or a subagent therefore do not reorder them.
func (r *Reader) ListTurns(scope types.Scope) iter.Seq[types.GroupKey] {
	return func(yield func(types.GroupKey) bool) {
		terms, isMatch := r.matchTurnEntries(scope)
		isFound := map[uint64]bool{}
		var pending []types.GroupKey // in ascending order
		for entry := range r.Backward(PlannedID, terms...) {
			// An entry that predates a prompt belongs to an older turn, and so do all entries before it.
			for len(pending) > 0 && entry.Turn < pending[len(pending)-1].Turn && entry.Time < r.Turn(pending[len(pending)-1].Turn).Time {
				if !yield(pending[len(pending)-1]) {
					return
				}
				pending = pending[:len(pending)-1]
			}
			if entry.Turn == 0 || isFound[entry.Turn] || !isMatch(entry) {
				continue
			}
			isFound[entry.Turn] = true
			index, _ := slices.BinarySearchFunc(pending, entry.Turn, func(key types.GroupKey, turn uint64) int {
				return cmp.Compare(key.Turn, turn)
			})
			pending = slices.Insert(pending, index, types.GroupKey{Session: entry.Session, Turn: entry.Turn})
		}
		for _, key := range slices.Backward(pending) {
			if !yield(key) {
				return
			}
		}
	}
}

// matchTurnEntries returns index terms and a predicate for the entries whose turns belong to scope: those that touched scope.Dir,
// and those whose project overlaps it. A prompt thus belongs to a subdirectory of its project even if it changed only others.
func (r *Reader) matchTurnEntries(scope types.Scope) (terms []store.Term, isMatch func(*store.Entry) bool) {
	treeScope := scope
	treeScope.Dir = projects.FindRoot(scope.Dir)
	terms = listScopeTerms(treeScope)
	// The ancestors of scope.Dir up to the root of its work tree or, without one, below the home directory.
	var outerProjects []string
	isWorkTree := scope.Dir != "" && git.Open(treeScope.Dir) != nil
	for dir := range fsops.Ancestors(fsops.Parent(scope.Dir)) {
		if scope.Dir == "" || isWorkTree && !fsops.Within(dir, treeScope.Dir) || projects.IsSharedDirectory(dir) {
			break
		}
		outerProjects = append(outerProjects, dir)
		terms = append(terms, store.InProject(dir))
	}
	return terms, func(entry *store.Entry) bool {
		entryScope := scope
		switch project := cmp.Or(entry.Project, r.Turn(entry.Turn).Project); {
		case project == "":
			entryScope = treeScope
		case scope.MatchesDir(project) || slices.Contains(outerProjects, project):
			entryScope.Dir = ""
		}
		return scope.MatchesAuthor(entry.Session, entry.Turn) && slices.ContainsFunc(entry.Steps, func(step store.Step) bool {
			return isSelected(entryScope, entry, step) && scope.AreVisible(step.Paths()...)
		})
	}
}
