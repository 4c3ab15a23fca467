package scan

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"undofs/internal/parallel"
	"undofs/journal/internal/snapshot"
	"undofs/journal/types"
)

// roundSize bounds the number of items that are in memory at a time.
const roundSize = 4096

// readDirectories reads the unread entries of directories, which are in postorder, and updates their tree objects.
func (s *scanner) readDirectories(directories []*directory) error {
	var round []*entryRead
	for _, d := range directories {
		base := s.base.Lookup(d.path)
		for _, entry := range d.unread {
			if len(round) == roundSize {
				if err := s.readRound(round); err != nil {
					return err
				}
				round = nil
			}
			round = append(round, &entryRead{unreadEntry: entry, directory: d, previous: base.Child(entry.name)})
		}
		d.unread = nil
	}
	return s.readRound(round)
}

func (s *scanner) readRound(reads []*entryRead) error {
	batches := splitReads(reads, maxBufferedBytes)
	err := parallel.Each(len(batches), parallel.CPU(), func(i int) error { return s.readBatch(batches[i]) })
	for _, batch := range splitReads(reads, math.MaxInt64) {
		if err == nil {
			err = s.updateTree(batch[0].directory, batch)
		}
	}
	return cmp.Or(s.reader.Err(), err)
}

// splitReads splits reads into batches that are in one directory, and stop growing at maxBytes.
func splitReads(reads []*entryRead, maxBytes int64) (batches [][]*entryRead) {
	const bytesPerRead = 4 << 10
	for len(reads) > 0 {
		count := 0
		for size := int64(0); count < len(reads) && size < maxBytes && reads[count].directory == reads[0].directory; count++ {
			size += min(reads[count].size, maxBufferedBytes) + bytesPerRead
		}
		batches, reads = append(batches, reads[:count]), reads[count:]
	}
	return batches
}

// updateTree applies completed reads to the tree object of d, or sets the item of the root.
func (s *scanner) updateTree(d *directory, reads []*entryRead) error {
	reads, err := s.rereadDatabases(d, reads)
	if err != nil {
		return err
	}
	edits := make([]snapshot.Edit, len(reads))
	var retried []string
	for i, read := range reads {
		s.completeItem(read)
		// The tree object of a partial directory lists absent names, since an unlisted name is unknown there.
		edits[i] = snapshot.Edit{Item: read.item, IsRemoval: read.isDelisted || read.item.IsAbsent() && !d.isPartial()}
		if read.mustRetry {
			retried = append(retried, read.name)
		}
	}
	if d == s.parent {
		s.Item, s.Item.Name = reads[0].item, ""
		return nil
	}
	d.invalidate(retried)
	d.Tree = s.reader.UpdateTree(d.Tree, edits, s.saver.Put)
	return nil
}

// completeItem adds the results of the walk to the item of a subdirectory, and reports a newly unsaved item.
func (s *scanner) completeItem(read *entryRead) {
	parent, item := read.directory, &read.item
	index, isWalked := slices.BinarySearchFunc(parent.subdirectories, read.name, func(d *directory, name string) int {
		return strings.Compare(d.name, name)
	})
	if isWalked {
		d := parent.subdirectories[index]
		if d.isRemoved {
			*item = snapshot.Item{Name: item.Name}
		}
		if !item.IsDirectory() || item.Unsaved == types.Unreadable && d.Unsaved != types.Unreadable {
			// It was removed or replaced after the walk, so the walk's results do not belong in the index.
			parent.subdirectories = slices.Delete(parent.subdirectories, index, index+1)
			return
		}
		item.Tree, item.Unsaved, item.Size = d.Tree, d.Unsaved, d.measuredBytes
		if item.IsRepository() && read.previous.IsRepository() && read.previous.Identity == item.Identity {
			checkRepository(d.path, read.previous, item)
			read.mustRetry = item.Removal.CompleteTree.Size > 0
		}
	}
	isReported := read.previous.Equal(item) || item.IsDirectory() && (read.previous.Unsaved == item.Unsaved || parent.isPartial())
	if !isReported && slices.Contains(reportedReasons, item.Unsaved) {
		s.Unsaved = append(s.Unsaved, types.UnsavedPath{Path: filepath.Clean(read.getPath()), Reason: item.Unsaved, Size: item.Size})
	}
}

// reportedReasons are those that result from a limit or an error, and not from a policy.
var reportedReasons = []types.UnsavedReason{
	types.Unreadable, types.LargeFile, types.OverSavedBytes, types.TooManyEntries,
	types.LargeIgnored, types.LargeRepository, types.BusyDatabase,
}
