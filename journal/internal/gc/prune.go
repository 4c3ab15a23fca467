package gc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"undofs/internal/spool"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/scan"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// Prune drops the contents of the changes older than age, and compacts the journal. The entries stay.
// A negative age applies the retention limits instead. confirm is called first, with the lock released.
func Prune(ctx context.Context, j *txn.Journal, age time.Duration, confirm func(types.Removal) bool) error {
	return prune(ctx, j, policy{maxAge: age, isExplicitAge: age >= 0}, func(p *prunePlan) bool { return confirm(p.Removal) })
}

// Retain applies the retention limits without confirmation. It skips a compaction that would free nothing.
func Retain(ctx context.Context, j *txn.Journal) error {
	return prune(ctx, j, policy{isAutomatic: true}, func(p *prunePlan) bool { return p.hasGarbage || !p.IsEmpty() })
}

func prune(ctx context.Context, j *txn.Journal, p policy, confirm func(*prunePlan) bool) error {
	var plan *prunePlan
	err := j.Lease(ctx, func(lease *store.Lease) (err error) {
		plan, err = planPrune(j, lease, p)
		return err
	})
	if err != nil {
		return txn.IgnoreNoJournal(err)
	}
	if confirm(plan) {
		err = plan.apply(ctx, j)
	} else if !p.isAutomatic {
		return nil
	}
	if err != nil || p.isExplicitAge {
		return err
	}
	return recordOutcome(ctx, j, p.isAutomatic)
}

// prunePlan is what a prune is about to drop.
type prunePlan struct {
	types.Removal
	through   uint64           // the changes up to this ID lose all their contents
	steps     map[uint64][]int // later changes lose the contents of these steps
	snapshots []snapshot.Snapshot
	cutoff    time.Time // the calls and turns that began before this are deleted
	// hasGarbage means that a compaction is worthwhile even if nothing more is dropped.
	hasGarbage bool
}

func planPrune(j *txn.Journal, lease *store.Lease, p policy) (*prunePlan, error) {
	size, sizeErr := store.Get(lease.View, func(tx *store.Tx) (int64, error) { return tx.Size(), nil })
	retention, err := readRetention(lease.View)
	if err := cmp.Or(sizeErr, err); err != nil {
		return nil, err
	}
	p.now, p.maxBytes = j.Now(), noLimit
	if !p.isExplicitAge {
		limits := resolveLimits(j, retention)
		p.maxAge = limits.KeepFor
		if size > limits.KeepBytes {
			p.maxBytes = limits.KeepBytes
		}
	}
	items, err := takeInventory(lease, p, retention.PrunedThrough)
	if err != nil {
		return nil, err
	}
	plan, liveBytes := newPrunePlan(items, p.selectKept(items))
	expired, _ := p.findHorizons(items)
	plan.cutoff = computeRecordCutoff(items, expired, p.now)
	plan.hasGarbage = retention.NeedsCompaction || liveBytes < size/2
	plan.Deferred, err = findDeferred(lease.View, func(pending *store.Pending) bool { return pending.ID() <= plan.through })
	return plan, err
}

// newPrunePlan lists the items that are not kept. liveBytes is the size of all items.
func newPrunePlan(items []*item, kept map[*item]bool) (plan *prunePlan, liveBytes int64) {
	plan = &prunePlan{steps: map[uint64][]int{}}
	live, keptRoots := newNodeSet(), map[string]bool{}
	for it := range kept {
		live.add(it, noLimit)
		if it.snapshot != nil {
			keptRoots[it.snapshot.Root] = true
		}
	}
	keptBytes := live.bytes
	for _, it := range items {
		if kept[it] {
			continue
		}
		live.add(it, noLimit)
		id := it.position.After
		if it.class == classChange {
			plan.through = max(plan.through, id)
		}
		if len(it.steps) > 0 {
			plan.steps[id] = append(plan.steps[id], it.steps...)
		}
		if s := it.snapshot; s != nil {
			plan.snapshots = append(plan.snapshots, *s)
			if it.validUntil == (snapshot.Position{}) && s.Item.IsDirectory() && !keptRoots[s.Root] {
				plan.Directories = append(plan.Directories, s.Root)
			}
		}
	}
	plan.Changes, plan.Bytes = len(plan.steps), live.bytes-keptBytes
	maps.DeleteFunc(plan.steps, func(id uint64, _ []int) bool { return id <= plan.through })
	return plan, live.bytes
}

// computeRecordCutoff returns the time before which calls and turns are deleted, or the Unix epoch if no item has expired.
// Those records are ordered by the clock alone, so the cutoff is one grace period before any item that has not expired.
func computeRecordCutoff(items []*item, expired snapshot.Position, now time.Time) time.Time {
	if expired == (snapshot.Position{}) {
		return time.Unix(0, 0)
	}
	earliest := now.UnixNano()
	for _, it := range items {
		if it.position.Compare(expired) >= 0 {
			earliest = min(earliest, it.clock)
		}
	}
	return time.Unix(0, earliest).Add(-gracePeriod)
}

func (p *prunePlan) apply(ctx context.Context, j *txn.Journal) error {
	updates := []func(*store.Tx) error{p.dropExpired}
	for id, steps := range p.steps {
		updates = append(updates, func(tx *store.Tx) error { return tx.DropSteps(id, steps) })
	}
	for _, s := range p.snapshots {
		updates = append(updates, func(tx *store.Tx) error { return dropSnapshot(tx, s) })
	}
	if err := applyDrops(ctx, j, updates); err != nil {
		return err
	}
	spool.New(j.Dir).Expire(j.Now())
	roots, err := store.Get(j.Viewer(ctx), snapshot.ListRoots)
	if err != nil {
		return err
	}
	if err := scan.DeleteIndexes(j.Dir, roots); err != nil {
		return err
	}
	return compact(ctx, j)
}

// dropExpired drops the oldest changes' contents with their reviews and recoveries, and the oldest calls and turns.
func (p *prunePlan) dropExpired(tx *store.Tx) error {
	tx.UpdateRetention(func(retention *store.Retention) { retention.PrunedThrough = max(retention.PrunedThrough, p.through) })
	return errors.Join(abandonDeferred(tx, p.Deferred), reviewed.Prune(tx, p.through),
		capture.DropCalls(tx, p.cutoff), turns.DropBefore(tx, p.cutoff))
}

// dropSnapshot deletes s, unless it is the baseline of a call that began after the prune was planned.
func dropSnapshot(tx *store.Tx, s snapshot.Snapshot) error {
	latest, err := snapshot.FindLast(tx, s.Root, snapshot.Latest)
	var busy []string
	if err == nil && latest.Position() == s.Position() {
		busy, err = listOpenRoots(tx, time.Time{})
	}
	if err != nil || slices.Contains(busy, s.Root) {
		return err
	}
	return snapshot.Delete(tx, s)
}
