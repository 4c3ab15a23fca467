package worktree

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Label marks the steps whose paths git ignores, and adds to each entry the HEAD of each
// work tree that its steps touch, unless the entry has it. Outside a repository, the
// .gitignore files of all ancestor directories apply.
func Label(entries ...*store.Entry) {
	ignores := git.NewIgnores("")
	for _, entry := range entries {
		for i := range entry.Steps {
			step := &entry.Steps[i]
			dir := step.Path
			if !step.IsRef() {
				dir = fsops.Parent(step.Path)
				step.Ignored = step.Ignored || ignores.Ignored(step.Path, cmp.Or(step.After.Kind, step.Before.Kind))
			}
			repo := ignores.Repo(dir)
			if repo != nil && !slices.ContainsFunc(entry.Heads, func(head types.Head) bool { return head.Root == repo.Root }) {
				head := repo.Head()
				entry.Heads = append(entry.Heads, types.Head{Root: repo.Root, Commit: head.Commit, Branch: head.Branch})
			}
		}
	}
}

// ReadHeadStates returns the current HEAD state of every work tree that ignores has visited.
// Passing the states of the previous scan avoids starting git for an unchanged reftable.
func ReadHeadStates(ignores *git.Ignores, previous ...git.HeadState) (states []git.HeadState) {
	for _, repo := range ignores.Repos() {
		states = append(states, repo.ReadHeadState(findInnermostState(previous, repo.Root)))
	}
	return states
}
