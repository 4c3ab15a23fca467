package undo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// refRun is the selected updates of one ref, with the state of its repository.
type refRun struct {
	*changes.RefRun
	tree *workTree
	// isCheckedOut means that the ref is the current branch of tree.
	isCheckedOut bool
	// saved is set if tree lacks objects that Net.Old needs.
	saved *snapshot.Repository
}

// workTree is a git work tree that the undo touches.
type workTree struct {
	*git.Repo
	head     git.Head
	readRefs func() (git.Refs, error)
	index    func() *git.Index
	blobs    *git.BlobReader
	// reverted are the runs in this work tree that the undo reverts, and remaining those that no undo does.
	reverted, remaining []*refRun
	// revertedHead is the reverted run that changes which commit is checked out, if any.
	revertedHead *refRun
}

func (p *planner) getWorkTree(repo *git.Repo) *workTree {
	return p.trees.Get(repo.Root, func() *workTree {
		readRefs := sync.OnceValues(func() (git.Refs, error) { return repo.ReadRefs(p.reader.Context) })
		blobs := repo.NewBlobReader(p.reader.Context)
		return &workTree{Repo: repo, head: repo.Head(), readRefs: readRefs, index: sync.OnceValue(repo.Index), blobs: blobs}
	})
}

// planRefs decides which ref updates of effect are reverted. It runs before the
// files are planned, since files that followed a reverted ref are reverted with it.
func (p *planner) planRefs(effect changes.Effect) error {
	for _, run := range effect.Refs {
		last := run.Steps.Last()
		isRestoredWhole := slices.ContainsFunc(effect.Repositories, func(step *history.RecordedStep) bool { return step.Path == last.Path })
		// In a range, the index follows the files instead of replaying an earlier undo's update.
		if isRestoredWhole || run.Net.Action == types.GitIndexed && !p.request.isExplicit() {
			p.addCancelled(run.Steps)
			continue
		}
		root, _ := p.reader.Locate(last.Path, last.Ref)
		reason, err := p.planRef(&refRun{RefRun: run}, root)
		if err != nil {
			return err
		} else if reason != "" && run.Net.IsRevertible() && run.Net.Action != types.GitIndexed {
			p.skipped.refs = append(p.skipped.refs, types.Skipped{Change: last.Ref.ID, Path: root, Reason: reason, Git: &run.Net})
		}
	}
	return nil
}

// planRef records run, whose work tree is now at root, as reverted or as remaining, or returns why it is skipped.
func (p *planner) planRef(run *refRun, root string) (types.SkipReason, error) {
	repo, net := git.Open(root), &run.Net
	if repo == nil {
		return types.SkipRefChanged, nil
	}
	run.tree = p.getWorkTree(repo)
	run.isCheckedOut = net.Name == git.BranchPrefix+run.tree.head.Branch
	if len(run.Steps) > 1 && net.Action == types.GitReset && strings.HasPrefix(net.Name, git.BranchPrefix) {
		// A reset that only removed commits which the same run had added has lost nothing.
		if repo.IsAncestor(p.reader.Context, net.Old, net.New) {
			net.Action = types.GitCommitted
		}
	}
	if !net.IsRevertible() {
		run.tree.remaining = append(run.tree.remaining, run)
		return "", nil
	}
	refs, err := run.tree.readRefs()
	movesHead := run.isCheckedOut && net.Old != "" && net.New != ""
	switch current, checkedOutIn := refs.Lookup(net.Name, cmp.Or(net.Old, net.New)), refs.WorkTrees[net.Name]; {
	case err != nil:
		return "", err
	case !p.request.MatchesDir(root) && (movesHead || !fsops.Within(p.request.Dir, root)):
		return types.SkipBeyond, nil
	case net.Action == types.GitIndexed:
	case current == net.Old:
		net.New = net.Old // restored by hand, so only the record remains to be made
		movesHead = false
	case current != net.New, checkedOutIn != "" && (checkedOutIn != root || net.Old == ""):
		return types.SkipRefChanged, nil
	case net.Old != "" && !repo.IsComplete(p.reader.Context, net.Old):
		if run.saved, err = p.loadRepository(repo.CommonDir(), run.Steps[0].Ref.ID); run.saved == nil {
			return types.SkipDropped, err
		}
	}
	p.revertedRefs = append(p.revertedRefs, run)
	if movesHead {
		run.tree.revertedHead = run
	}
	run.tree.reverted = append(run.tree.reverted, run)
	return "", p.request.Boundary.Check(root, fsops.Write)
}

// includeFollowedSteps clears FollowedHead on those of steps that are reverted after all, and reports whether there are any:
//   - the abort of a merge, if the resolution that it discarded is part of effect;
//   - those that followed a checked-out branch which is reverted. If a change also switched
//     branches, its steps mix both moves, and checkOutRevertedHead updates the files instead.
func (p *planner) includeFollowedSteps(effect changes.Effect, steps []*history.RecordedStep) (found bool) {
	isInEffect := map[store.Ref]bool{}
	for _, step := range slices.Concat(effect.Runs...) {
		isInEffect[step.Ref] = true
	}
	for _, step := range steps {
		followsRun := func(run *refRun) bool {
			return run == run.tree.revertedHead && slices.ContainsFunc(run.Steps, func(update *history.RecordedStep) bool {
				head := step.Head()
				isSameBranch := git.BranchPrefix+head.Branch == run.Net.Name && git.FindSwitchOrigin(head.Moves) == ""
				return update.Entry == step.Entry && update.Path == head.Root && isSameBranch
			})
		}
		discardsResolution := step.AbortedMerge && isInEffect[store.Ref{ID: step.Ref.ID, Step: step.Ref.Step - 1}]
		if step.FollowedHead && (discardsResolution || slices.ContainsFunc(p.revertedRefs, followsRun)) {
			step.FollowedHead, found = false, true
		}
	}
	return found
}

// planGit plans the updates of refs and indexes, which the commit applies after the files. It returns what remains in git.
func (p *planner) planGit() (remaining []types.Remainder, err error) {
	defer func() {
		for _, tree := range p.trees {
			tree.blobs.Close()
		}
	}()
	for _, run := range slices.Backward(p.revertedRefs) {
		if err := p.revertRef(run); err != nil {
			return nil, err
		}
	}
	planned, ignores := p.listPlannedPaths(), git.NewIgnores("")
	for path := range planned {
		if repo := ignores.Repo(fsops.Parent(path)); repo != nil {
			p.getWorkTree(repo)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(p.trees)) {
		comparer := gitComparer{p, p.trees[root], planned}
		if err := comparer.planIndexUpdate(); err != nil {
			return nil, err
		}
		remaining = append(remaining, comparer.listRemaining()...)
	}
	return remaining, nil
}

func (p *planner) revertRef(run *refRun) error {
	if err := p.importPrunedObjects(run); err != nil {
		return fmt.Errorf("restore the pruned commits of %s: %w", run.Net.Subject(), err)
	}
	if run == run.tree.revertedHead {
		run.tree.head.Commit = run.Net.Old
		if err := p.checkOutRevertedHead(run); err != nil {
			return err
		}
	}
	step := store.Step{Path: run.tree.Root}
	if run.Net.Old != run.Net.New || run.Net.Action == types.GitIndexed {
		step.Git = new(run.Net.Inverse())
	}
	p.builder.Record(step)
	p.markReverted(run.Steps, "")
	return nil
}

// importPrunedObjects copies the objects that run needs out of the saved repository, with those of the other refs of its change.
// This precedes the commit and is not rolled back, since unreferenced objects affect nothing.
func (p *planner) importPrunedObjects(run *refRun) error {
	if run.saved == nil || p.request.DryRun {
		return nil
	}
	saved := run.saved
	var ids []string
	for _, other := range run.tree.reverted {
		if other.saved != nil && other.Steps[0].Entry == run.Steps[0].Entry {
			ids = append(ids, other.Net.Old)
			other.saved = nil
		}
	}
	return run.tree.ImportObjects(p.reader.Context, ids, func(dir string) error {
		objects, err := saved.Find("objects")
		if objects == nil {
			return err
		}
		return objects.Export(dir)
	})
}

// listPlannedPaths returns the paths of the steps planned so far.
func (p *planner) listPlannedPaths() map[string]bool {
	paths := map[string]bool{}
	for _, step := range p.builder.Steps() {
		if !step.Cancelled && !step.IsRef() {
			paths[step.Path], paths[cmp.Or(step.From, step.Path)] = true, true
		}
	}
	return paths
}
