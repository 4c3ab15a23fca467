package undo

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"undofs/fsops"
	"undofs/internal/generated"
	"undofs/internal/git"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// listChangedLockFiles returns a remainder for each lock file that steps change.
func listChangedLockFiles(steps []store.Step) (remaining []types.Remainder) {
	seen := map[string]bool{}
	for _, step := range steps {
		isLockFile := generated.IsLockFile(step.Path) || filepath.Base(step.Path) == "requirements.txt" // which people also edit
		if step.Kind() != store.NoOp && isLockFile && !seen[step.Path] {
			seen[step.Path] = true
			remaining = append(remaining, types.Remainder{Kind: types.RemainingDependencies, Path: step.Path})
		}
	}
	return remaining
}

// warnAboutConflictMarkers adds a notice for each reverted file that followed HEAD and now
// has conflict markers. They return when the resolution of a merge is undone.
func (p *planner) warnAboutConflictMarkers() error {
	for _, skipped := range p.skipped.files {
		if skipped.Reason != types.SkipFollowed || p.revertedAt[skipped.Path] == nil {
			continue
		}
		node, err := p.builder.Node(skipped.Path)
		var data []byte
		if err == nil && node.Kind == fsops.File && node.Body.Size <= txn.MaxDiffable {
			data, err = p.builder.Bytes(skipped.Path, node)
		}
		if err != nil {
			return err
		} else if bytes.Contains(data, []byte("\n>>>>>>> ")) {
			p.builder.AddNotice("%s contains git's conflict markers, as the merge wrote them.", skipped.Path)
		}
	}
	return nil
}

func abbreviate(id string) string { return id[:min(len(id), 10)] }

// listRemaining returns what the undo does not revert in the repository of c.tree.
func (c gitComparer) listRemaining() (remaining []types.Remainder) {
	if !c.builder.IsVisible(c.tree.Root) {
		return nil
	}
	var committed *refRun
	isRewritten := map[string]bool{}
	for _, run := range c.tree.remaining {
		if run.isCheckedOut && run.Net.Action == types.GitCommitted {
			committed = run
		} else {
			remaining = append(remaining, c.describeRef(run))
			isRewritten[run.Net.New] = run.Net.Action == types.GitRewritten
		}
	}
	if commits := c.describeCommits(committed, isRewritten); len(commits.Commits) > 0 {
		remaining = slices.Insert(remaining, 0, commits)
	}
	for _, run := range c.tree.reverted {
		branch, isBranch := strings.CutPrefix(run.Net.Name, git.BranchPrefix)
		if !isBranch || run.Net.Action != types.GitReset {
			continue
		}
		if pushed := c.tree.FindPushedBranch(c.reader.Context, branch, run.Net.New); pushed != "" {
			command := []string{"git", "push", "--force-with-lease", strings.TrimSuffix(pushed, "/"+branch), branch}
			remaining = append(remaining, types.Remainder{
				Kind: types.RemainingPush, Path: c.tree.Root, Git: &run.Net, RemoteBranch: pushed, Command: command,
			})
		}
	}
	return remaining
}

// describeRef returns the remainder for a ref that was created, advanced or rewritten.
func (c gitComparer) describeRef(run *refRun) types.Remainder {
	net := run.Net
	refs, _ := c.tree.readRefs() // after an error, the ref counts as changed
	remainder := types.Remainder{Kind: types.RemainingRef, Path: c.tree.Root, Git: &net}
	branch, isBranch := strings.CutPrefix(net.Name, git.BranchPrefix)
	if isBranch && net.Action != types.GitMerged {
		remainder.RemoteBranch = c.tree.FindPushedBranch(c.reader.Context, branch, net.New)
	}
	switch stashIndex := slices.Index(refs.Stash, net.New); {
	case net.Name == git.StashRef && stashIndex < 0, net.Old == "" && run.isCheckedOut:
	case net.Name == git.StashRef:
		remainder.Command = []string{"git", "stash", "drop", strconv.Itoa(stashIndex)}
	case !isBranch:
		remainder.Command = []string{"git", "tag", "--delete", strings.TrimPrefix(net.Name, "refs/tags/")}
	case net.Old == "":
		remainder.Command = []string{"git", "branch", "--delete", branch}
	case refs.IDs[net.Name] != net.New:
		remainder.Command = []string{"git", "branch", branch + "-before", abbreviate(net.Old)}
	case !run.isCheckedOut:
		remainder.Command = []string{"git", "branch", "--force", branch, abbreviate(net.Old)}
	case slices.ContainsFunc(run.Steps, followsHead):
		remainder.Command = []string{"git", "reset", "--keep", abbreviate(net.Old)}
	default:
		remainder.Command = []string{"git", "reset", abbreviate(net.Old)}
	}
	return remainder
}

// describeCommits returns the commits on the current branch that the run committed, which may be nil, has added, or that
// contain reverted work. It omits those that are true in isRewritten, and examines only the newest.
func (c gitComparer) describeCommits(committed *refRun, isRewritten map[string]bool) types.Remainder {
	const maxExamined = 50
	ctx, tree := c.reader.Context, c.tree
	remainder := types.Remainder{Kind: types.RemainingCommits, Path: tree.Root}
	base, hasBase := c.baseCommits[tree.Root]
	var own []git.Commit
	if committed != nil {
		base, hasBase = committed.Net.Old, true
		own, _ = tree.ListCommits(ctx, base, committed.Net.New, maxExamined)
	}
	if !hasBase || base == tree.head.Commit || tree.head.Commit == "" {
		return remainder
	}
	remainder.Command = []string{"git", "revert"}
	commits, _ := tree.ListCommits(ctx, base, tree.head.Commit, maxExamined)
	for _, commit := range commits {
		containsWork := !isRewritten[commit.ID] && c.containsRevertedWork(commit)
		if containsWork || slices.ContainsFunc(own, func(other git.Commit) bool { return other.ID == commit.ID }) {
			remainder.Commits = append(remainder.Commits, types.Commit{ID: commit.ID, Subject: commit.Subject})
			remainder.Command = append(remainder.Command, abbreviate(commit.ID))
			remainder.ContainsUndoneWork = remainder.ContainsUndoneWork || containsWork
		}
	}
	if len(remainder.Commits) > 0 {
		remainder.RemoteBranch = tree.FindRemoteBranch(ctx, remainder.Commits[len(remainder.Commits)-1].ID)
	}
	if committed != nil && committed.Net.New == tree.head.Commit && remainder.RemoteBranch == "" {
		remainder.Command = []string{"git", "reset", abbreviate(base)}
	}
	return remainder
}

func (c gitComparer) containsRevertedWork(commit git.Commit) bool {
	for relative, delta := range commit.Deltas {
		if version, _ := c.revertInDelta(relative, delta); version != delta.To {
			return true
		}
	}
	return false
}
