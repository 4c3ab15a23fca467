package gc

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/internal/vcs"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
)

// minSupersededSize exempts small ignored files, such as .env, from classSuperseded. Dropping them would free little.
const minSupersededSize = 64 << 10

// inventory reads the journal and the disk to produce the items for the [policy].
type inventory struct {
	lease  *store.Lease
	policy policy
	items  []*item
	// timelines has the items of each root's snapshots, oldest first.
	timelines [][]*item
	// lastWrite has the last change that wrote each ignored file. It is complete for a change once that is read.
	lastWrite map[string]uint64

	contents map[fsops.Hash]*node
	chunks   memo.Map[uint64, *node]
	// superseded has the contents of ignored files that a later version has replaced, and the trees that hold one.
	superseded map[*node]bool
}

// takeInventory returns the items of all snapshots, and of the changes after prunedThrough.
func takeInventory(lease *store.Lease, p policy, prunedThrough uint64) ([]*item, error) {
	inv := &inventory{
		lease: lease, policy: p, lastWrite: map[string]uint64{},
		contents: map[fsops.Hash]*node{}, superseded: map[*node]bool{},
	}
	if err := inv.addSnapshots(); err != nil {
		return nil, err
	}
	for c, err := range readChanges(lease.View, prunedThrough) {
		if err == nil {
			err = inv.addChange(c)
		}
		if err != nil {
			return nil, err
		}
	}
	return inv.items, inv.classifySnapshots()
}

func (inv *inventory) isOverLimit() bool { return inv.policy.maxBytes != noLimit }

// loadNode returns the node of content, whose children are its chunks.
func (inv *inventory) loadNode(content fsops.Content) (*node, error) {
	if n := inv.contents[content.Hash]; n != nil {
		return n, nil
	}
	n := new(node)
	inv.contents[content.Hash] = n
	return n, store.ForEachChunk(inv.lease.View, content, func(number uint64, size int64) {
		withOverhead := size + size/8 // of the database
		n.children = append(n.children, inv.chunks.Get(number, func() *node { return &node{size: withOverhead} }))
	})
}

// addSnapshots adds an item for each snapshot, and links the node of each tree object to those of its items.
func (inv *inventory) addSnapshots() error {
	stored, err := readTimelines(inv.lease.View, nil)
	walker := snapshot.NewWalker(inv.lease.View)
	for _, snapshots := range stored {
		timeline := make([]*item, len(snapshots))
		for i, s := range snapshots {
			root := new(node)
			err := walker.Walk(s, func(ref snapshot.Reference) error {
				n, err := inv.loadNode(ref.Content)
				parent := cmp.Or(inv.contents[ref.Parent.Hash], root) // a tree object is visited before its items
				parent.children = append(parent.children, n)
				return err
			})
			if err != nil {
				return err
			}
			timeline[i] = &item{position: s.Position(), clock: s.Time, contents: root.children, snapshot: &snapshots[i]}
			if i > 0 {
				timeline[i-1].validUntil = s.Position()
			}
		}
		inv.timelines = append(inv.timelines, timeline)
		inv.items = append(inv.items, timeline...)
	}
	return err
}

// addChange adds up to three items: one for each class of the change's steps.
func (inv *inventory) addChange(c change) error {
	byClass := map[class]*item{}
	getItem := func(class class) *item {
		if byClass[class] == nil {
			byClass[class] = &item{class: class, position: snapshot.Position{After: c.ID}, clock: c.Time}
			inv.items = append(inv.items, byClass[class])
		}
		return byClass[class]
	}
	essential := getItem(classChange)
	for i, step := range c.Steps {
		if inv.isOverLimit() && step.Ignored && step.After.Kind == fsops.File {
			inv.lastWrite[step.Path] = max(inv.lastWrite[step.Path], c.ID)
		}
		if c.dropped[i] {
			continue
		}
		superseded := inv.findSuperseded(step, c.ID)
		it := essential
		switch {
		case len(superseded) > 0:
			it = getItem(classSuperseded)
		case inv.isOverLimit() && len(step.Contents()) > 0 && (step.FollowedHead || inv.isUnmodifiedNewFile(step)):
			it = getItem(classReproducible)
		}
		it.steps = append(it.steps, i)
		for _, content := range step.Contents() {
			n, err := inv.loadNode(content)
			if err != nil {
				return err
			}
			it.contents = append(it.contents, n)
			if slices.Contains(superseded, content) {
				inv.superseded[n] = true
			}
		}
		if repository := findNeededRepository(step, c.Project); repository != "" {
			essential.pinned = append(essential.pinned, inv.findSnapshotsBefore(repository, c.ID)...)
		}
	}
	for _, pinned := range essential.pinned {
		essential.contents = append(essential.contents, pinned.contents...)
	}
	return nil
}

// findSuperseded returns the large contents in step id of an ignored file that a later write has since replaced.
// The last overwrite stays undoable if it takes a negligible share of the size limit.
func (inv *inventory) findSuperseded(step store.Step, id uint64) (contents []fsops.Content) {
	lastWrite := inv.lastWrite[step.Path]
	if !step.Ignored || lastWrite == id && step.Before.Content.Size < inv.policy.maxBytes/100 {
		return nil
	}
	if step.Before.Content.Size >= minSupersededSize && lastWrite >= id {
		contents = append(contents, step.Before.Content)
	}
	if step.After.Content.Size >= minSupersededSize && lastWrite > id {
		contents = append(contents, step.After.Content)
	}
	return contents
}

// isUnmodifiedNewFile reports whether step created a file that still has the same bytes.
func (inv *inventory) isUnmodifiedNewFile(step store.Step) bool {
	if step.Kind() != store.Create || lstat(step.Path).Size != step.After.Content.Size {
		return false
	}
	found, err := fsops.Load(inv.lease.Context, step.Path, 0)
	return err == nil && found.SameContent(step.After)
}

// findNeededRepository returns the metadata directory, or else the work tree, whose saved copy an undo of step reads, or "".
func findNeededRepository(step store.Step, project string) string {
	workTree := step.Path
	switch {
	case step.Repository:
		return step.RepositoryPath()
	case step.IsDelete() && filepath.Base(step.Path) == vcs.GitName: // a linked work tree was removed
		workTree = cmp.Or(project, step.Path)
	case !step.IsRef() || !step.Git.IsRevertible(): // otherwise git may have pruned the ref's objects
		return ""
	}
	if repo, _ := fsops.Probe(workTree, func() *git.Repo { return git.Find(workTree) }); repo != nil {
		return repo.CommonDir()
	}
	return workTree
}

// findSnapshotsBefore returns the last snapshot before change id of each root that contains path.
func (inv *inventory) findSnapshotsBefore(path string, id uint64) (found []*item) {
	for _, timeline := range inv.timelines {
		if fsops.Within(path, timeline[0].snapshot.Root) {
			next, _ := slices.BinarySearchFunc(timeline, id, func(it *item, id uint64) int { return cmp.Compare(it.position.After, id) })
			found = append(found, timeline[max(next-1, 0)])
		}
	}
	return found
}

// classifySnapshots sets the class of each snapshot's item. A root is active
// if it has an open call, or if it exists and has a snapshot within the grace period.
func (inv *inventory) classifySnapshots() error {
	expired, recent := inv.policy.findHorizons(inv.items)
	cutoff := computeRecordCutoff(inv.items, expired, inv.policy.now)
	busy, err := store.Get(inv.lease.View, func(tx *store.Tx) ([]string, error) { return listOpenRoots(tx, cutoff) })
	if err != nil {
		return err
	}
	for _, timeline := range inv.timelines {
		latest := timeline[len(timeline)-1]
		root := latest.snapshot.Root
		earlierClass := classEarlierSnapshot
		if !slices.Contains(busy, root) && (!latest.isValidAfter(recent) || lstat(root).Kind == fsops.Absent) {
			latest.class, err = inv.classifyIdleRoot(latest.snapshot)
			if err != nil {
				return err
			}
			earlierClass = latest.class
		}
		for _, it := range timeline[:len(timeline)-1] {
			it.class = earlierClass
			if slices.ContainsFunc(it.contents, inv.holdsSuperseded) {
				it.class = classSuperseded
			}
		}
	}
	return nil
}

// holdsSuperseded reports whether a superseded content is reachable from n, and caches the result.
func (inv *inventory) holdsSuperseded(n *node) bool {
	holds, isKnown := inv.superseded[n]
	if !isKnown && len(n.children) > 0 {
		holds = slices.ContainsFunc(n.children, inv.holdsSuperseded)
		inv.superseded[n] = holds
	}
	return holds
}

// classifyIdleRoot compares the sizes and times of the files on the disk with the root's latest snapshot.
func (inv *inventory) classifyIdleRoot(latest *snapshot.Snapshot) (class, error) {
	result := classUnmodifiedRoot
	if !inv.isOverLimit() {
		return result, nil
	}
	err := snapshot.NewWalker(inv.lease.View).Walk(*latest, func(ref snapshot.Reference) error {
		if result == classUnmodifiedRoot && !ref.IsTree {
			if info := lstat(ref.Path); info.Size != ref.Size || info.Modified > latest.Time {
				result = classModifiedRoot
			}
		}
		return nil
	})
	return result, err
}

// listOpenRoots returns the roots of the open calls that began at or after since.
func listOpenRoots(tx *store.Tx, since time.Time) (roots []string, err error) {
	open, err := capture.ListCalls(tx)
	for _, call := range open {
		if time.Unix(0, call.StartTime).Before(since) {
			continue
		}
		for _, root := range call.Roots {
			roots = append(roots, root.Path)
		}
	}
	return roots, err
}

// lstat reports a path on a hung mount as a special file, which is neither absent nor equal to a saved file.
func lstat(path string) fsops.Info {
	info, isResponsive := fsops.Probe(path, func() fsops.Info {
		info, _, _ := fsops.Lstat(path)
		return info
	})
	if !isResponsive {
		return fsops.Info{Kind: fsops.Special}
	}
	return info
}
