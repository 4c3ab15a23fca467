package worktree

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"undofs/internal/git"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// knownRefs are a repository's refs as the journal last saw them. Its tags are part of the journal's format.
type knownRefs struct {
	IDs   map[string]string `cbor:"1,keyasint,omitempty"`
	Stash []string          `cbor:"2,keyasint,omitempty"` // newest first
	// Fingerprint identifies the state of the files from which the refs were read.
	Fingerprint []byte `cbor:"3,keyasint,omitempty"`
}

// refsTable is keyed by the repository's common directory, so that linked work trees share one record.
var refsTable = store.Table[knownRefs]{Bucket: store.Refs}

// RefChanges are the ref updates that a scan has found.
type RefChanges struct {
	Steps []store.Step
	refs  map[string]knownRefs // the new records
}

// DetectRefChanges compares the refs of the work trees in states with those last saved. It starts
// git only for a repository whose ref files have changed. A repository that is new has no steps.
func DetectRefChanges(ctx context.Context, tx *store.Tx, states []git.HeadState) (*RefChanges, error) {
	changes := &RefChanges{refs: map[string]knownRefs{}}
	for _, state := range states {
		if repo := git.Open(state.Root); repo != nil && changes.refs[repo.CommonDir()].Fingerprint == nil {
			if err := changes.detect(ctx, tx, repo); err != nil {
				return nil, err
			}
		}
	}
	return changes, nil
}

func (c *RefChanges) detect(ctx context.Context, tx *store.Tx, repo *git.Repo) error {
	dir, fingerprint := repo.CommonDir(), repo.FingerprintRefs()
	known, err := refsTable.Get(tx, dir)
	if err != nil || known != nil && bytes.Equal(known.Fingerprint, fingerprint) {
		return err
	}
	current, gitErr := repo.ReadRefs(ctx)
	if gitErr != nil {
		return ctx.Err() // git is missing or cannot read the repository; the next scan tries again
	}
	c.refs[dir] = knownRefs{IDs: current.IDs, Stash: current.Stash, Fingerprint: fingerprint}
	for _, update := range diffRefs(*cmp.Or(known, new(c.refs[dir])), c.refs[dir]) {
		update.Action = classifyUpdate(ctx, repo, update)
		// A branch that is checked out in a linked work tree is updated by the calls there.
		c.Steps = append(c.Steps, store.Step{Path: cmp.Or(current.WorkTrees[update.Name], repo.Root), Git: &update})
	}
	return nil
}

// Save stores the refs that were found, as the base of the next comparison.
func (c *RefChanges) Save(tx *store.Tx) error {
	for dir, refs := range c.refs {
		if err := refsTable.Put(tx, dir, refs); err != nil {
			return err
		}
	}
	return nil
}

// diffRefs returns the updates from before to after, without their actions. Dropped
// stash entries come newest first, so that an undo, which goes backward, restores their order.
func diffRefs(before, after knownRefs) (updates []types.GitUpdate) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.IDs)), maps.Keys(after.IDs))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before.IDs[name] != after.IDs[name] {
			updates = append(updates, types.GitUpdate{Name: name, Old: before.IDs[name], New: after.IDs[name]})
		}
	}
	for _, commit := range before.Stash {
		if !slices.Contains(after.Stash, commit) {
			updates = append(updates, types.GitUpdate{Name: git.StashRef, Old: commit})
		}
	}
	for _, commit := range slices.Backward(after.Stash) {
		if !slices.Contains(before.Stash, commit) {
			updates = append(updates, types.GitUpdate{Name: git.StashRef, New: commit})
		}
	}
	return updates
}

// classifyUpdate determines the action from the ref's reflog. A branch that lost commits
// counts as reset, unless the reflog shows that only an amend or a rebase replaced them.
func classifyUpdate(ctx context.Context, repo *git.Repo, update types.GitUpdate) types.GitAction {
	switch {
	case update.New == "":
		return types.GitDeleted
	case update.Old == "":
		return types.GitCreated
	case !strings.HasPrefix(update.Name, git.BranchPrefix):
		return types.GitReset
	}
	kinds := map[git.MoveKind]bool{}
	for _, move := range repo.ListRefMoves(ctx, update.Name, update.Old) {
		kinds[move.Kind()] = true
	}
	isFastForward := repo.IsAncestor(ctx, update.Old, update.New)
	switch {
	case isFastForward && len(kinds) == 1 && kinds[git.Committed]:
		return types.GitCommitted
	case isFastForward:
		return types.GitMerged
	case len(kinds) == 0 || kinds[git.Reset]:
		return types.GitReset
	}
	return types.GitRewritten
}

// recordUpdate changes the saved refs of repo by an update that the journal has made
// itself, so that the next scan does not record it again.
func recordUpdate(tx *store.Tx, repo *git.Repo, update types.GitUpdate) error {
	known, err := refsTable.Get(tx, repo.CommonDir())
	if known == nil || err != nil {
		return err
	}
	switch {
	case update.Name == git.StashRef && update.New == "":
		known.Stash = slices.DeleteFunc(known.Stash, func(commit string) bool { return commit == update.Old })
	case update.Name == git.StashRef:
		known.Stash = slices.Compact(slices.Insert(known.Stash, 0, update.New))
	case update.New == "":
		delete(known.IDs, update.Name)
	case known.IDs == nil:
		known.IDs = map[string]string{update.Name: update.New}
	default:
		known.IDs[update.Name] = update.New
	}
	return refsTable.Put(tx, repo.CommonDir(), *known)
}
