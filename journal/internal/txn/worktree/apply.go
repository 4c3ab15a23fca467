package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

var errRefChanged = errors.New("another program has changed it")

// ApplyUpdates makes the git updates of steps durable, in order, and writes them to the saved
// refs in tx. It fails at a ref that has neither its old nor its new value.
func ApplyUpdates(ctx context.Context, tx *store.Tx, disk fsops.Disk, steps []store.Step) error {
	for _, step := range steps {
		repo := git.Open(step.Path)
		if repo == nil {
			return fmt.Errorf("%s is no longer a git work tree", step.Path)
		}
		err := applyUpdate(ctx, disk, repo, *step.Git)
		if err == nil && step.Git.Action != types.GitIndexed {
			err = recordUpdate(tx, repo, *step.Git)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(step.Git.Name, "the index"), err)
		}
	}
	return nil
}

// RollBackUpdates reverts those git updates of steps that are in effect, last first. It can be
// repeated, and skips refs that others have changed. It returns the roots at which it failed.
func RollBackUpdates(ctx context.Context, disk fsops.Disk, steps []store.Step) (failedRoots []string) {
	for _, step := range slices.Backward(steps) {
		if repo := git.Open(step.Path); repo != nil {
			if err := applyUpdate(ctx, disk, repo, step.Git.Inverse()); err != nil && !errors.Is(err, errRefChanged) {
				failedRoots = append(failedRoots, step.Path)
			}
		}
	}
	return failedRoots
}

func applyUpdate(ctx context.Context, disk fsops.Disk, repo *git.Repo, update types.GitUpdate) error {
	err := disk.Do("update repository", repo.Root, func() error {
		if update.Action == types.GitIndexed {
			return applyIndexUpdate(ctx, repo, update.Index)
		}
		return applyRefUpdate(ctx, repo, update)
	})
	for _, dir := range repo.ListUpdatedDirs(update.Name) {
		if err == nil {
			err = fsops.IgnoreNotFound(disk.SyncDir(dir))
		}
	}
	return err
}

func applyRefUpdate(ctx context.Context, repo *git.Repo, update types.GitUpdate) error {
	refs, err := repo.ReadRefs(ctx)
	if err != nil {
		return err
	}
	switch refs.Lookup(update.Name, cmp.Or(update.Old, update.New)) {
	case update.New:
		return nil
	case update.Old:
		return repo.SetRef(ctx, update.Name, update.Old, update.New)
	}
	return errRefChanged
}

// applyIndexUpdate skips the entries that do not have their old value.
func applyIndexUpdate(ctx context.Context, repo *git.Repo, updates []types.IndexUpdate) error {
	current, err := repo.ReadIndexEntries(ctx)
	if err != nil {
		return err
	}
	entries := map[string]git.Version{}
	for _, update := range updates {
		if current[update.Path].String() == update.Old {
			entries[update.Path] = git.ParseVersion(update.New)
		}
	}
	return repo.SetIndexEntries(ctx, entries)
}
