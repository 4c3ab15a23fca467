package gc

import (
	"cmp"
	"math"
	"slices"
	"time"

	"undofs/journal/internal/snapshot"
)

// gracePeriod is how long changes keep their contents whatever their size, except for superseded versions of ignored files.
const gracePeriod = 24 * time.Hour

const noLimit = math.MaxInt64

// class is the kind of an item. When the journal is too large, the classes are dropped from the last to the first.
type class int

const (
	// classBaseline is the latest snapshot of an active root, which the next scan would save again.
	classBaseline class = iota
	// classChange is the steps of a change that may hold the only copy of a content.
	classChange
	// classReproducible is the steps of a change whose contents are in git or still on the disk.
	classReproducible
	// classEarlierSnapshot is an earlier snapshot of an active root. The changes hold its differences too.
	classEarlierSnapshot
	// classModifiedRoot is a snapshot of an idle root that was deleted or modified after its last scan.
	classModifiedRoot
	// classUnmodifiedRoot is a snapshot of an idle root whose files still match its last scan.
	classUnmodifiedRoot
	// classSuperseded is a step, or an earlier snapshot, that holds a superseded version of an ignored file.
	classSuperseded
)

// item is the unit that the policy keeps or drops: some steps of one change, or one snapshot.
type item struct {
	class    class
	position snapshot.Position // in the order of recording; Time is 0 for a change
	clock    int64             // the wall clock at recording, in Unix nanoseconds
	// validUntil is the position of the root's next snapshot. Until then this one gives the root's state.
	validUntil snapshot.Position
	contents   []*node
	// pinned has the snapshots that undoing these steps needs. contents includes theirs.
	pinned []*item

	steps    []int              // of the change position.After
	snapshot *snapshot.Snapshot // nil for a change
}

// node is a chunk, a content or a tree object. Items share nodes, and a shared node counts once.
type node struct {
	size     int64
	children []*node
}

// policy has the parameters of one prune.
type policy struct {
	now time.Time
	// maxAge is the age at which items expire.
	maxAge time.Duration
	// maxBytes is the size limit, or noLimit if the journal is within it.
	maxBytes int64
	// isExplicitAge means that the user gave maxAge for this prune. No grace period applies, and every pause counts in full.
	isExplicitAge bool
	// isAutomatic means that no user confirms the prune, so the snapshots of a root that was just deleted get the grace period too.
	isAutomatic bool
}

// selectKept returns the set of items to keep. It performs no I/O, and does not modify items.
//
// Expired items are dropped. If the rest exceed maxBytes, they are kept by class and newest first, up to four
// fifths of maxBytes, so that the next prune is not due at once. Changes get at least half of maxBytes on
// top of the baselines and the recent changes, so that a large baseline or a busy day does not evict all history.
func (p policy) selectKept(items []*item) map[*item]bool {
	expired, recent := p.findHorizons(items)
	items = slices.SortedStableFunc(slices.Values(items), func(a, b *item) int {
		return cmp.Or(cmp.Compare(a.class, b.class), b.position.Compare(a.position))
	})
	kept, nodes := map[*item]bool{}, newNodeSet()
	target, changeTarget := p.maxBytes/5*4, p.maxBytes/5*4
	lastDropped := expired.After // changes lose their contents as a prefix of the history
	for _, it := range items {
		switch {
		case it.class == classBaseline || p.isInGracePeriod(it, recent):
			nodes.add(it, noLimit)
			changeTarget = max(changeTarget, nodes.bytes+p.maxBytes/2)
		case it.snapshot == nil && it.position.After <= lastDropped, it.snapshot != nil && !it.isValidAfter(expired):
			continue
		case it.class == classChange:
			if !nodes.add(it, changeTarget) {
				lastDropped = it.position.After
				target = 0 // no lower class takes the space of an only copy
				continue
			}
		case !nodes.add(it, target):
			continue
		}
		kept[it] = true
		for _, pinned := range it.pinned {
			kept[pinned] = true
		}
	}
	return kept
}

func (p policy) isInGracePeriod(it *item, recent snapshot.Position) bool {
	hasGracePeriod := it.class <= classEarlierSnapshot || it.class == classModifiedRoot && p.isAutomatic
	return hasGracePeriod && it.isValidAfter(recent)
}

// isValidAfter reports whether the item was recorded after position, or gives its root's state just after it.
func (it *item) isValidAfter(position snapshot.Position) bool {
	return it.position.Compare(position) > 0 || it.validUntil.Compare(position) > 0
}

// nodeSet is the nodes that are reachable from some items.
type nodeSet struct {
	nodes map[*node]bool
	bytes int64
}

func newNodeSet() *nodeSet { return &nodeSet{nodes: map[*node]bool{}} }

// add adds the nodes of it, unless they would raise the set's size above capacity. It reports whether it added them.
func (set *nodeSet) add(it *item, capacity int64) bool {
	var added []*node
	size := set.bytes
	for queue := slices.Clone(it.contents); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if set.nodes[n] {
			continue
		}
		set.nodes[n], added = true, append(added, n)
		size += n.size
		if size > capacity && size > set.bytes {
			for _, n := range added {
				delete(set.nodes, n)
			}
			return false
		}
		queue = append(queue, n.children...)
	}
	set.bytes = size
	return true
}
