package undo

import (
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/internal/vcs"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// guard checks the conditions other than content that forbid changing a file: git's state, and open writers.
type guard struct {
	reader  *history.Reader
	builder *plan.Builder
	// ownRepositories are the directories that the selected changes created through the journal, as a copy of a repository does.
	ownRepositories map[string]bool
	branches        memo.Map[[3]string, branchState] // by the recorded root, branch and commit
	hasWriter       memo.Map[string, bool]           // by the path on disk
	metadataAbove   memo.Map[string, string]         // the results of vcs.FindMetadata, by directory
}

// branchState relates the current HEAD to the one at which a step was recorded.
type branchState int

const (
	sameBranch     branchState = iota
	switchedBranch             // HEAD is on another branch, which contains the recorded commit
	divergedBranch             // HEAD is on another branch, which lacks it
)

func (g *guard) getBranchState(step *history.RecordedStep) branchState {
	recorded := step.Head()
	if recorded.Commit == "" || step.Ignored { // ignored files belong to no branch
		return sameBranch
	}
	return g.branches.Get([3]string{recorded.Root, recorded.Branch, recorded.Commit}, func() branchState {
		root, _ := g.reader.Locate(recorded.Root, step.Ref)
		repo := git.Open(root)
		if repo == nil {
			return sameBranch
		}
		head := repo.Head()
		if recorded.Branch == head.Branch && (head.Branch != "" || recorded.Commit == head.Commit) {
			return sameBranch
		}
		if repo.IsAncestor(g.reader.Context, recorded.Commit, head.Commit) {
			return switchedBranch
		}
		return divergedBranch // also after an error, so that the step is skipped
	})
}

func newBranchConflict(step *history.RecordedStep, path string) error {
	return &types.Conflict{Path: path, Reason: types.ConflictOtherBranch, Branch: step.Head().Branch, Commit: step.Head().Commit}
}

func (g *guard) admitOwnRepositories(steps []*history.RecordedStep) {
	g.ownRepositories = map[string]bool{}
	for _, step := range steps {
		if isNewDirectory(step) && !step.Entry.Scanned {
			path, _ := g.reader.LocateStep(step)
			g.ownRepositories[path] = true
		}
	}
}

func isNewDirectory(step *history.RecordedStep) bool {
	return step.Kind() == store.Create && step.After.Kind == fsops.Directory
}

// checkOutsideRepository returns a conflict for a path inside repository metadata that is on the disk, unless it is a setting.
func (g *guard) checkOutsideRepository(path string) error {
	dir := g.metadataAbove.Get(fsops.Parent(path), func() string { return vcs.FindMetadata(fsops.Parent(path)) })
	if dir == "" || vcs.IsSetting(path, dir) {
		return nil
	}
	node, err := g.builder.Node(dir)
	if err == nil && node.Kind == fsops.Directory && node.Origin != "" && !g.ownRepositories[node.Origin] {
		return &types.Conflict{Path: path, Reason: types.ConflictInRepository}
	}
	return err
}

// checkClosed returns a conflict if another program has the file open for writing.
func (g *guard) checkClosed(path string, node *plan.Node) error {
	// A program that is only saving the file closes it within this time.
	const writerTimeout = 20 * time.Millisecond
	hasWriter := func() bool { return fsops.WaitForWriters(node.Origin, writerTimeout) }
	if node.Kind == fsops.File && node.Origin != "" && g.hasWriter.Get(node.Origin, hasWriter) {
		return &types.Conflict{Path: path, Reason: types.ConflictOpenForWriting}
	}
	return nil
}

// checkRemovable returns a conflict if the entry at path is or contains repository metadata or a file that is open for writing.
func (g *guard) checkRemovable(path string) error {
	node, err := g.builder.Node(path)
	switch {
	case err != nil:
		return err
	case node.Kind != fsops.Directory:
		return g.checkClosed(path, node)
	case node.Origin != "" && vcs.IsMetadata(node.Origin):
		return &types.Conflict{Path: path, Reason: types.ConflictInRepository}
	}
	names, err := node.Names()
	for _, name := range names {
		// The boundary refuses the removal of a hidden path, without revealing its name.
		if inner := fsops.Join(path, name); err == nil && g.builder.IsVisible(inner) {
			err = g.checkRemovable(inner)
		}
	}
	return err
}
