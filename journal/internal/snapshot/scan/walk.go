package scan

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"undofs/fsops"
	"undofs/internal/parallel"
	"undofs/internal/progress"
	"undofs/journal/types"
)

// directory is the state of one directory during a scan.
type directory struct {
	record
	previous       *record // from the index
	path, name     string
	parent         *directory
	subdirectories []*directory // in name order
	// unread are the entries whose items must be updated, in name order.
	unread []unreadEntry
	// quota is that of the nearest directory at or above this one that has one.
	quota *quota
	// measuredBytes is the size that was counted before the quota was exceeded.
	measuredBytes int64
	// isIgnored means that git ignores the directory, or that it is treated as if git did.
	isIgnored bool
	// inRepository means that the directory is, or is inside, repository metadata.
	inRepository bool
	// isRemoved means that the directory was removed during the scan.
	isRemoved bool
}

// unreadEntry is an entry whose fingerprint differs from the index.
type unreadEntry struct {
	name string
	size int64 // 0 unless it is a file
	// isDelisted means that the entry is in the index, but no longer in the directory's names.
	isDelisted    bool
	isPlaceholder bool
	// isDenied means that the file does not fit in Limits.SavedBytes.
	isDenied bool
}

func newUnreadEntry(name string, info *fsops.Info) unreadEntry {
	return unreadEntry{name: name, size: getFileSize(info), isPlaceholder: info.IsPlaceholder}
}

func getFileSize(info *fsops.Info) int64 {
	if info.Kind != fsops.File || info.IsPlaceholder {
		return 0
	}
	return info.Size
}

// appendAll appends d and the directories below it, in preorder.
func (d *directory) appendAll(all []*directory) []*directory {
	all = append(all, d)
	for _, subdirectory := range d.subdirectories {
		all = subdirectory.appendAll(all)
	}
	return all
}

func (s *scanner) newDirectory(parent *directory, path, name string, info *fsops.Info) *directory {
	d := &directory{Fingerprint: s.computeFingerprint(info), previous: s.Index.find(path), path: path, name: name, parent: parent}
	if info.IsPlaceholder {
		d.Unsaved = types.Placeholder
	}
	return d
}

// walk stats every entry, until s.ctx is done. It is breadth-first, so that the limits skip the same directories in every scan.
func (s *scanner) walk(root *directory) {
	capacity := s.journal.Limits.WalkEntries
	for level := []*directory{root}; len(level) > 0; {
		// A level may exceed the limit by this much, so that its largest directories can be identified.
		const maxOvershoot = 1 << 20
		var visitedCount atomic.Int64
		// Taking the largest directories first balances the workers.
		slices.SortStableFunc(level, func(a, b *directory) int { return b.previous.entryCount() - a.previous.entryCount() })
		err := parallel.Each(len(level), parallel.CPU(), func(i int) error {
			if d := level[i]; visitedCount.Load() > int64(capacity)+maxOvershoot {
				d.markUnsaved(types.TooManyEntries)
			} else if err := s.visit(d); err != nil {
				d.markUnsaved(types.Unreadable)
				d.isRemoved = fsops.IsNotFound(err)
			}
			visitedCount.Add(int64(level[i].entryCount()))
			return progress.Step(s.ctx)
		})
		if err != nil {
			return // Run reports the cancellation
		}
		kept, next := s.dropExceeded(level)
		capacity -= applyEntryLimit(kept, capacity)
		for _, d := range kept {
			next = append(next, d.subdirectories...)
		}
		level = next
	}
}

// markUnsaved discards everything that the walk has found in d.
func (d *directory) markUnsaved(reason types.UnsavedReason) {
	d.record = record{Fingerprint: d.Fingerprint, Unsaved: reason}
	d.subdirectories, d.unread, d.quota = nil, nil, nil
}

// applyEntryLimit marks the largest directories of a level as unsaved until the rest fit. It returns the entry count of the rest.
func applyEntryLimit(level []*directory, capacity int) (count int) {
	for _, d := range level {
		count += d.entryCount()
	}
	slices.SortStableFunc(level, func(a, b *directory) int { return b.entryCount() - a.entryCount() })
	for _, d := range level {
		if count > capacity && d.parent != nil && d.entryCount() > 0 {
			count -= d.entryCount()
			d.markUnsaved(types.TooManyEntries)
		}
	}
	return count
}

// visit lists d, unless the index has its names, and stats the entries that are saved.
func (s *scanner) visit(d *directory) error {
	if d.quota.isExceeded() || d.isPartial() && !s.mayContainSaved(d) {
		return nil
	}
	hasSameNames := d.Fingerprint == d.previous.Fingerprint && d.previous.NamesCacheable && !d.isPartial()
	if hasSameNames && d.containsLooseObjects() {
		d.record = *d.previous
		d.quota.consume(d.entryCount(), d.Bytes, false)
		return nil
	}
	dir, err := fsops.OpenDir(d.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	buffer := bufferPool.Get().(*buffers)
	defer bufferPool.Put(buffer)
	buffer.previous = d.previous.Names.appendTo(buffer.previous[:0])
	entries := buffer.previous
	d.Names, d.NamesCacheable = d.previous.Names, true
	if !hasSameNames {
		if entries, err = dir.List(); err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry fsops.Entry) bool { return s.isHidden(d.path, entry.Name) })
		d.Names, d.NamesCacheable = encodeNames(entries), d.Fingerprint != 0 && dir.IsLocal()
	}
	if !d.isPartial() {
		s.classifyByEntries(d, entries)
	}
	if d.isPartial() {
		entries = s.selectSavedEntries(d, entries)
		d.Names, d.NamesCacheable = encodeNames(entries), false
	}
	s.statEntries(d, dir, entries, buffer)
	return nil
}

// statBatchSize bounds the memory for a large directory, and the work after its quota is exceeded.
const statBatchSize, statJobSize = 8192, 1024

// buffers are reused across directories, since most are unchanged and need no allocation of their own.
type buffers struct {
	previous     []fsops.Entry // the directory's entries in the index
	infos        [statBatchSize]fsops.Info
	fingerprints []byte
}

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// statEntries sets d.Fingerprints, and adds the entries to be read or entered to d.
func (s *scanner) statEntries(d *directory, dir *fsops.Dir, entries []fsops.Entry, buffer *buffers) {
	previous, infos := buffer.previous, &buffer.infos
	buffer.fingerprints = slices.Grow(buffer.fingerprints[:0], len(entries)*fingerprintSize)
	position := 0 // of the first of previous that has not been compared yet
	for batch := range slices.Chunk(entries, statBatchSize) {
		if d.quota.isExceeded() {
			return
		}
		_ = parallel.Each((len(batch)+statJobSize-1)/statJobSize, parallel.CPU(), func(job int) error {
			for i := job * statJobSize; i < min((job+1)*statJobSize, len(batch)); i++ {
				infos[i], _ = dir.Stat(batch[i].Name) // after an error, reading the entry finds the cause
			}
			return nil
		})
		for i, entry := range batch {
			current := s.computeFingerprint(&infos[i])
			if infos[i].Kind == fsops.Absent && entry.Kind != fsops.Absent {
				current = 0 // it was just removed, or stat failed
			}
			buffer.fingerprints = binary.LittleEndian.AppendUint64(buffer.fingerprints, uint64(current))
			isUnread := true
			for ; position < len(previous) && previous[position].Name <= entry.Name; position++ {
				if previous[position].Name == entry.Name {
					isUnread = current == 0 || current != d.previous.getFingerprint(position)
				} else {
					d.unread = append(d.unread, unreadEntry{name: previous[position].Name, isDelisted: true})
				}
			}
			s.addEntry(d, entry.Name, &infos[i], isUnread)
		}
	}
	for _, entry := range previous[position:] {
		d.unread = append(d.unread, unreadEntry{name: entry.Name, isDelisted: true})
	}
	d.Fingerprints = d.previous.Fingerprints
	if d.Fingerprints != string(buffer.fingerprints) {
		d.Fingerprints = string(buffer.fingerprints)
	}
}

func (s *scanner) addEntry(d *directory, name string, info *fsops.Info, isUnread bool) {
	size := getFileSize(info)
	d.Bytes += size
	if isUnread {
		d.unread = append(d.unread, newUnreadEntry(name, info))
	}
	if s.isNamed() && size > s.maxFileBytes {
		size = 0 // the file is reported by itself
	}
	d.quota.consume(1, size, isUnread)
	if info.Kind == fsops.Directory {
		subdirectory := s.newDirectory(d, fsops.Join(d.path, name), name, info)
		s.classifyDirectory(subdirectory)
		d.subdirectories = append(d.subdirectories, subdirectory)
	}
}

// appendChanged appends the directories at and below d whose items must be updated, in postorder.
// It adds the changed subdirectories of each to its unread entries.
func (d *directory) appendChanged(changed []*directory) []*directory {
	if d.Names != "" {
		d.Tree = d.previous.Tree
	}
	for _, subdirectory := range d.subdirectories {
		count := len(changed)
		if changed = subdirectory.appendChanged(changed); len(changed) > count {
			d.unread = append(d.unread, unreadEntry{name: subdirectory.name})
		}
	}
	slices.SortStableFunc(d.unread, func(a, b unreadEntry) int { return strings.Compare(a.name, b.name) })
	d.unread = slices.CompactFunc(d.unread, func(a, b unreadEntry) bool { return a.name == b.name })
	if len(d.unread) > 0 || d.Tree != d.previous.Tree || d.Unsaved != d.previous.Unsaved || d.previous == &noRecord {
		changed = append(changed, d)
	}
	return changed
}
