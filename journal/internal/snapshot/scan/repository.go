package scan

import (
	"cmp"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/snapshot"
)

// checkRepository sets Removal in the item of the metadata directory dir, given its previous node.
//
// A scan can run halfway through `rm -rf`. That shows as files being removed while none is written, or as objects being
// removed while no pack replaces them. The last complete tree object is then carried forward until the repository is
// written to again or, if it has lost no objects, until a scan finds that the removal has stopped.
func checkRepository(dir string, previous *snapshot.Node, item *snapshot.Item) {
	complete, current := previous.WithTree(cmp.Or(previous.Removal.CompleteTree, previous.Tree)), previous.WithTree(item.Tree)
	sincePrevious := diffRepository(dir, previous.WithTree(previous.Tree), current)
	sinceComplete := diffRepository(dir, complete, current)
	hasLostRequired := len(current.ListRequiredPaths()) < len(complete.ListRequiredPaths())
	isUnusable := hasLostRequired || sinceComplete.hasLostObjects() && !vcs.HasObjects(dir)
	isShrinking := !sincePrevious.wroteFile && (sincePrevious.removedFile || sinceComplete.hasLostObjects())
	if isUnusable || isShrinking || sincePrevious.hasLostObjects() {
		item.Removal = snapshot.PartialRemoval{CompleteTree: complete.Tree, IsUnusable: isUnusable}
	}
}

// repositoryDiff summarizes the differences between two states of a metadata directory.
type repositoryDiff struct{ wroteFile, removedFile, wrotePack, removedObject bool }

func (d repositoryDiff) hasLostObjects() bool { return d.removedObject && !d.wrotePack }

func diffRepository(dir string, before, after *snapshot.Node) (d repositoryDiff) {
	snapshot.Pair{Path: dir, Before: before, After: after}.Walk(func(p snapshot.Pair) bool {
		switch relative := fsops.Relative(p.Path, dir); {
		case p.Before.IsDirectory() || p.After.IsDirectory():
			return true
		case vcs.IsLockFile(relative):
		case !p.After.State.Exists():
			d.removedFile, d.removedObject = true, d.removedObject || vcs.IsObject(relative)
		default:
			d.wroteFile, d.wrotePack = true, d.wrotePack || vcs.CanReplaceObjects(relative)
		}
		return false
	})
	return d
}
