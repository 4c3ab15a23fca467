package undo

import (
	"cmp"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/vcs"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// loadRepository returns the metadata directory dir as it was before a change, or nil if it is not saved.
func (p *planner) loadRepository(dir string, changeID uint64) (*snapshot.Repository, error) {
	n, err := snapshot.LoadBefore(p.reader.Context, p.reader.View, dir, changeID)
	return n.GetRepository(), err
}

// restoreRepositories restores the metadata directories whose loss steps mark, and those of the gitfiles that the plan
// restores. It runs after all other steps, which determine whether the directories around them exist.
func (p *planner) restoreRepositories(steps []*history.RecordedStep) error {
	isRestored := map[string]bool{} // several steps can mark the loss of one
	for _, step := range steps {
		root, _ := p.reader.Locate(step.Path, step.Ref)
		path := fsops.Rebase(step.RepositoryPath(), step.Path, root)
		if reason, err := p.restoreRepository(step, path, isRestored); err != nil {
			return err
		} else if reason != "" {
			p.skipAt(step, path, reason)
		}
	}
	for _, step := range p.builder.Steps() {
		if filepath.Base(step.Path) == vcs.GitName && step.After.Kind == fsops.File && !step.Before.Exists() && len(step.Reverts) > 0 {
			if err := p.restoreGitfileTarget(step); err != nil {
				return err
			}
		}
	}
	return nil
}

// restoreRepository restores the repository that step removed at path, or returns why it is skipped.
func (p *planner) restoreRepository(step *history.RecordedStep, path string, isRestored map[string]bool) (types.SkipReason, error) {
	parent, err := p.builder.Node(fsops.Parent(path))
	switch {
	case !p.builder.IsVisible(path):
		return "", &types.OutOfBoundsError{ID: step.Ref.ID}
	case err != nil || p.reader.UndoneBy(step.Ref) != 0:
		return "", err
	case !p.request.MatchesDir(path):
		return types.SkipBeyond, nil
	case parent.Kind != fsops.Directory:
		return "", nil // the selection also created the work tree
	}
	repository, err := p.loadRepository(step.RepositoryPath(), step.Ref.ID)
	if repository == nil {
		return types.SkipDropped, err
	}
	canRestore, err := repository.CanRestoreAt(p.builder, path)
	switch {
	case err != nil || isRestored[path]:
	case canRestore:
		p.builder.AddNotice("This undo restores the repository metadata %s.", path)
		isRestored[path] = true
		err = repository.PlanRestore(p.builder, path)
	case len(p.reader.Reverters(step.Ref)) > 0: // a redo keeps the repository
		p.builder.AddNotice("%s was already restored by an earlier undo.", path)
	default:
		return types.SkipOccupied, nil
	}
	p.builder.RecordNoOp(fsops.Parent(path))
	p.markReverted(changes.Run{step}, "")
	return "", err
}

// restoreGitfileTarget restores the directory to which the gitfile that step restores points, unless it exists.
// `git worktree remove` deletes that directory, with the work tree's HEAD and index, from the repository.
func (p *planner) restoreGitfileTarget(step store.Step) error {
	gitfile, err := p.reader.ReadContent(step.After.Content)
	dir := git.ParseGitfile(fsops.Parent(step.Path), string(gitfile))
	if dir == "" {
		return err
	}
	if node, err := p.builder.Node(dir); err != nil || node.Exists() {
		return err
	}
	var saved *snapshot.Repository
	metadata := cmp.Or(vcs.FindMetadata(dir), dir)
	repository, err := p.loadRepository(metadata, step.Reverts[len(step.Reverts)-1].ID)
	if repository != nil && metadata != dir {
		saved, err = repository.Find(fsops.Relative(dir, metadata))
	}
	if saved == nil || p.request.Boundary.Check(dir, fsops.Write) != nil {
		p.builder.MarkIncomplete("%s cannot be restored, so git does not recognize the restored work tree.", dir)
		return err
	}
	return saved.PlanRestore(p.builder, dir)
}

// warnAboutKeptRepository adds a notice if step is the no-op with which an undo or a restore marks the repository that it wrote.
// The step's path is the parent of the metadata directory, or a copy of that directory.
func (p *planner) warnAboutKeptRepository(step *history.RecordedStep) {
	isMarker := step.Entry.Tool == types.RestoreTool || len(step.Reverts) > 0 && p.reader.Step(step.Reverts[0]).Repository
	if p.request.isRange() || step.Kind() != store.NoOp || !isMarker {
		return
	}
	if node, err := p.builder.Node(step.Path); err == nil && node.Kind == fsops.Directory {
		names, _ := node.Names() // an unreadable directory only omits the notice
		if metadata := findRepository(step.Path, names); metadata != "" {
			p.builder.AddNotice("%s %sthat directory.", metadata, keptRepositoryReason)
		}
	}
}

// keptRepositoryReason completes a notice that starts with a path, and is followed by the directory to delete.
const keptRepositoryReason = "was kept, since undo never deletes a repository. To discard it with its commits, delete "

// findRepository returns dir if it is a metadata directory, or the metadata among its entries names, or "".
func findRepository(dir string, names []string) string {
	if index := slices.IndexFunc(names, vcs.IsMetadataName); index >= 0 {
		return fsops.Join(dir, names[index])
	} else if vcs.IsMetadata(dir) {
		return dir
	}
	return ""
}
