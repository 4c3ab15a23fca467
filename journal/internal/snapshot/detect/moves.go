package detect

import (
	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// findMoves records the moves and applies them to the expected state.
// Any other change to a moved file then becomes a step at its new path.
func (c *comparison) findMoves(roots []*scannedRoot) {
	sources := map[snapshot.Identity]snapshot.Pair{} // the paths that no longer exist
	var targets []snapshot.Pair                      // the paths that did not exist before, in preorder
	for _, r := range roots {
		c.getPair(r.Path).Walk(func(p snapshot.Pair) bool {
			if !mayDiffer(p) || p.After.Unsaved == types.Unreadable {
				return false
			}
			if identity := p.Before.Identity; identity.Inode != 0 && identity != p.After.Identity && p.After.Unsaved != types.NotScanned {
				c.removed[identity] = true
				if p.After.IsAbsent() {
					sources[identity] = p
				}
			}
			if p.Before.IsAbsent() && p.After.State.Exists() {
				targets = append(targets, p)
			}
			return true
		})
	}
	movedTo := map[string]string{} // by original path
	for _, target := range targets {
		source, found := sources[target.After.Identity]
		if !found || !isSameFile(source.Before, target.After) {
			continue
		}
		delete(sources, target.After.Identity)
		from := source.Path
		for dir := range fsops.Ancestors(source.Path) {
			if to, isMoved := movedTo[dir]; isMoved {
				from = fsops.Rebase(from, dir, to)
				break
			}
		}
		isOccupied := c.expected.Lookup(target.Path).State.Exists()
		if !isOccupied && !fsops.Overlap(from, target.Path) && c.makeDirectory(fsops.Parent(target.Path)) {
			kind := fsops.State{Kind: target.After.State.Kind}
			c.applyStep(store.Step{Path: target.Path, From: from, Before: kind, After: kind})
			movedTo[source.Path] = target.Path
		}
	}
}

// isSameFile reports whether two nodes with equal identities are one file. Without a creation time, the inode may have been reused.
func isSameFile(before, after *snapshot.Node) bool {
	if before.State.Kind != after.State.Kind || before.Unsaved == types.SpecialFile {
		return false
	}
	isEqualFile := before.State.Kind == fsops.File && before.IsSaved() && before.State.Equal(after.State)
	return before.Identity.Created != 0 || isEqualFile
}

// makeDirectory records the creation of dir and its missing ancestors. It returns false if one of them is not a directory.
func (c *comparison) makeDirectory(dir string) bool {
	p := c.getPair(dir)
	// The directory above a root has not been scanned.
	if p.Before.IsDirectory() || p.Before.Unsaved == types.NotScanned && p.After.Unsaved == types.NotScanned {
		return true
	}
	if !p.Before.IsAbsent() || !c.makeDirectory(fsops.Parent(dir)) {
		return false
	}
	c.applyStep(store.Step{Path: dir, After: p.After.State})
	return true
}

func (c *comparison) applyStep(step store.Step) {
	c.steps = append(c.steps, step)
	c.expected.Apply(step, false)
}

// isMovedIn reports whether a file that is new at path is older than the last scan, but was outside what that covered.
func (c *comparison) isMovedIn(path string, before, after *snapshot.Node) bool {
	isNewHere := !before.State.Exists() || before.Identity.Inode != 0 && before.Identity.Inode != after.Identity.Inode
	if created := after.Identity.Created; !isNewHere || created == 0 || created >= c.since || c.removed[after.Identity] {
		return false
	}
	info, _, _ := fsops.Lstat(path)
	return info.Links <= 1 // a hard link is not the only copy
}
