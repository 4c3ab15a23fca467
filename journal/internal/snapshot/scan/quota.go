package scan

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"undofs/journal/internal/snapshot"
	"undofs/journal/types"
)

// The largest directories that are saved without being named.
const (
	MaxIgnoredEntries  = 5000
	MaxIgnoredBytes    = 100 << 20
	MaxRepositoryBytes = 256 << 20
)

// quotaRecheckInterval is how long a directory that exceeded its quota is assumed to still exceed it.
const quotaRecheckInterval = 10 * time.Minute

// A root that is saved whole counts as too large if measurementTimeout passes with more than minEntriesForTimeout
// entries counted. The minimum keeps a slow disk from making an ordinary directory unsavable.
const (
	measurementTimeout   = 1200 * time.Millisecond
	minEntriesForTimeout = 50_000
)

// quota limits the size of one directory, with everything below it. A nil quota is unlimited.
type quota struct {
	root                 *directory
	reason               types.UnsavedReason // of root, if the quota is exceeded
	maxEntries, maxBytes int64
	// countsUnreadOnly means that what the journal has already is free.
	countsUnreadOnly bool
	deadline         time.Time // zero if there is none
	entries, bytes   atomic.Int64
}

func (q *quota) isExceeded() bool {
	if q == nil {
		return false
	}
	entries := q.entries.Load()
	isLate := entries > minEntriesForTimeout && !q.deadline.IsZero() && time.Now().After(q.deadline)
	return isLate || entries > q.maxEntries || q.bytes.Load() > q.maxBytes
}

// consume counts entries and their bytes. isUnread means that they would have to be read.
func (q *quota) consume(entries int, bytes int64, isUnread bool) {
	if q != nil && (isUnread || !q.countsUnreadOnly) {
		q.entries.Add(int64(entries))
		q.bytes.Add(bytes)
	}
}

// assignQuota gives d the quota for reason, or marks d as unsaved if it exceeded that recently.
// In a root that a command names, only the root has a quota.
func (s *scanner) assignQuota(d *directory, reason types.UnsavedReason) {
	if s.isNamed() {
		return
	}
	isRecent := time.Duration(s.clock-d.previous.MeasuredAt).Abs() < quotaRecheckInterval
	// Nearly every git command changes the fingerprint of .git, and hardly any makes it smaller.
	isUnchanged := d.Fingerprint == d.previous.Fingerprint && d.Fingerprint != 0 || reason == types.LargeRepository
	switch {
	case d.previous.Unsaved == reason && isRecent && isUnchanged:
		d.Unsaved, d.MeasuredAt, d.quota = reason, d.previous.MeasuredAt, nil
	case reason == types.LargeRepository:
		d.quota = &quota{root: d, reason: reason, maxEntries: math.MaxInt64, maxBytes: MaxRepositoryBytes}
	default:
		d.quota = &quota{root: d, reason: reason, maxEntries: MaxIgnoredEntries, maxBytes: MaxIgnoredBytes}
	}
}

func (s *scanner) newNamedQuota(root *directory) *quota {
	q := &quota{root: root, reason: types.OverSavedBytes, countsUnreadOnly: true}
	q.maxEntries, q.maxBytes = MaxIgnoredEntries, min(MaxIgnoredBytes, s.journal.Limits.SavedBytes)
	if s.Kind.IsSavedWhole() {
		q.maxEntries, q.maxBytes, q.deadline = int64(s.journal.Limits.WalkEntries), s.journal.Limits.SavedBytes, s.deadline
	}
	return q
}

// dropExceeded marks the directories that have exceeded their quota as unsaved. It returns the rest of
// the level, and those directories, which are visited again for the entries that are saved nonetheless.
func (s *scanner) dropExceeded(level []*directory) (kept, revisited []*directory) {
	dropped := map[*directory]bool{}
	for _, d := range level {
		if dropped[d] || !d.quota.isExceeded() {
			continue
		}
		q := d.quota
		for _, below := range q.root.appendAll(nil) {
			dropped[below] = true
		}
		if q.countsUnreadOnly {
			q.root.measuredBytes = q.bytes.Load()
			if q.entries.Load() > min(q.maxEntries, minEntriesForTimeout) && q.bytes.Load() <= q.maxBytes {
				q.reason = types.TooManyEntries
			}
		}
		q.root.markUnsaved(q.reason)
		q.root.MeasuredAt = s.clock
		revisited = append(revisited, q.root)
	}
	return slices.DeleteFunc(level, func(d *directory) bool { return dropped[d] }), revisited
}

// sumSavableBytes returns the size of the unread files in directories, apart from those that are too large to save.
func (s *scanner) sumSavableBytes(directories []*directory) (total int64) {
	for _, d := range directories {
		for _, entry := range d.unread {
			if entry.size <= s.maxFileBytes {
				total += entry.size
			}
		}
	}
	return total
}

// applySharedLimit applies maxBytes to the sum of the roots that a command destroys. If they exceed it, the
// command will be held up for confirmation, so only the smallest are saved: as many as an ignored directory could be.
func applySharedLimit(scanners []*scanner, maxBytes int64) {
	destroyed := slices.DeleteFunc(slices.Clone(scanners), func(s *scanner) bool { return s.Kind != snapshot.DestroyedPath })
	sizes, total := map[*scanner]int64{}, int64(0)
	for _, s := range destroyed {
		sizes[s] = s.sumSavableBytes(s.parent.appendAll(nil))
		total += sizes[s]
	}
	if total <= maxBytes {
		return
	}
	slices.SortStableFunc(destroyed, func(a, b *scanner) int { return cmp.Compare(sizes[a], sizes[b]) })
	remainingBytes := min(maxBytes, MaxIgnoredBytes)
	for _, s := range destroyed {
		if remainingBytes -= sizes[s]; remainingBytes >= 0 {
			continue
		}
		s.parent.unread[0].isDenied = true
		for _, root := range s.parent.subdirectories {
			root.markUnsaved(types.OverSavedBytes)
			root.MeasuredAt, root.measuredBytes = s.clock, sizes[s]
			s.walk(root)
		}
	}
}

// allocateSavedBytes distributes Limits.SavedBytes among the unread files, smallest first, and denies the rest.
// The files that an earlier scan denied get what is left, so each scan saves more of them.
// A saved file of unchanged size is exempt, since it may only have been touched.
func (s *scanner) allocateSavedBytes(directories []*directory) {
	remainingBytes := s.journal.Limits.SavedBytes
	if s.sumSavableBytes(directories) <= remainingBytes {
		return
	}
	var changed, retried []*unreadEntry
	for _, d := range directories {
		base := s.base.Lookup(d.path)
		for i, entry := range d.unread {
			switch previous := base.Child(entry.name); {
			case entry.size > s.maxFileBytes || entry.size == previous.State.Content.Size:
			case previous.Unsaved == types.OverSavedBytes:
				retried = append(retried, &d.unread[i])
			default:
				changed = append(changed, &d.unread[i])
			}
		}
	}
	for _, entries := range [][]*unreadEntry{changed, retried} {
		slices.SortStableFunc(entries, func(a, b *unreadEntry) int { return cmp.Compare(a.size, b.size) })
		for _, entry := range entries {
			if entry.size > remainingBytes {
				entry.isDenied = true
			} else {
				remainingBytes -= entry.size
			}
		}
	}
}
