package gc

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/renames"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
)

// listVersions returns the versions of files in all steps and snapshots, oldest first.
// A pruned change has no contents, but its moves still give the files' names.
func listVersions(view store.Viewer) (versions []version, err error) {
	err = newWalker().walk(view, func(v version) error {
		if !v.isTree {
			versions = append(versions, v)
		}
		return nil
	})
	// A snapshot follows the change of the same revision.
	getOrder := func(v version) uint64 { return cmp.Or(v.step.ID, math.MaxUint64) }
	slices.SortStableFunc(versions, func(a, b version) int {
		return cmp.Or(cmp.Compare(a.revision, b.revision), cmp.Compare(getOrder(a), getOrder(b)))
	})
	return versions, err
}

// listDiskVersions returns the readable files that are at or under root now.
func listDiskVersions(ctx context.Context, root string) (versions []version, err error) {
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		dir, err := fsops.OpenDir(fsops.Parent(path))
		if err != nil {
			return nil // a scan cannot read it either
		}
		defer dir.Close()
		name := filepath.Base(path)
		if found, err := dir.Load(ctx, name, 0); err == nil && found.Content.Size > 0 {
			identity := snapshot.Identity{Inode: found.Info.Inode, Created: dir.BirthTime(name)}
			versions = append(versions, version{path: path, content: found.Content, identity: identity})
		}
		return ctx.Err()
	})
	return versions, err
}

// selectVersions reports, for each version, whether its file was ever at or under root, by an earlier or a later name.
func selectVersions(root string, versions []version) (selected []bool) {
	selected = make([]bool, len(versions))
	var laterNames, earlierNames renames.Map[bool]
	laterNames.Set(root, true)
	earlierNames.Set(root, true)
	// follow reports whether names covers v. For a move, it then transfers the names from one end to the other.
	follow := func(names *renames.Map[bool], v version, from, to string) bool {
		if v.movedFrom == "" {
			return names.Covers(v.path)
		}
		isCovered := names.Covers(from)
		names.Move(from, to)
		if isCovered {
			names.Set(to, true)
		}
		names.Set(root, true)
		return isCovered
	}
	for i, v := range versions {
		selected[i] = follow(&laterNames, v, v.movedFrom, v.path)
	}
	for i, v := range slices.Backward(versions) {
		selected[i] = follow(&earlierNames, v, v.path, v.movedFrom) || selected[i]
	}
	return selected
}
