package gc

import (
	"math"
	"slices"
	"time"

	"undofs/journal/internal/snapshot"
)

// findHorizons returns the position up to which items have expired, and the one after which they are in the grace period.
func (p policy) findHorizons(items []*item) (expired, recent snapshot.Position) {
	items = slices.SortedFunc(slices.Values(items), func(a, b *item) int { return a.position.Compare(b.position) })
	if p.isExplicitAge {
		expired = findLastOlder(items, p.now, p.maxAge, math.MaxInt64)
		return expired, expired
	}
	recent = findLastOlder(items, p.now, gracePeriod, gracePeriod/2)
	expired = findLastOlder(items, p.now, p.maxAge, p.maxAge/2)
	return slices.MinFunc([]snapshot.Position{expired, recent}, snapshot.Position.Compare), recent
}

// findLastOlder returns the position of the last of items that is at least age old, or zero. items are in recording order.
//
// Time advances only when the clock exceeds its previous maximum, so an item recorded while the clock was behind
// does not count as old. A timestamp after now is ignored. A forward jump of the clock is indistinguishable
// from a long idle period, so one interval counts for at most maxPause:
//
//	age 90 days, maxPause 45 days    work ... work   (the clock jumps by a year)   work, now
//	counted                          <- 45 days ->   <-------- 45 days -------->
func findLastOlder(items []*item, now time.Time, age, maxPause time.Duration) snapshot.Position {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.clock > now.UnixNano() })
	maxClocks := make([]int64, len(items)+1) // maxClocks[i] is the highest clock of items[:i]
	for i, it := range items {
		maxClocks[i+1] = max(maxClocks[i], it.clock)
	}
	later := now.UnixNano()
	for i, it := range slices.Backward(items) {
		if age -= min(time.Duration(later-maxClocks[i+1]), maxPause); age <= 0 {
			return it.position
		}
		later = maxClocks[i+1]
	}
	return snapshot.Position{}
}
