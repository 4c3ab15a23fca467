package scan

import (
	"cmp"
	"errors"
	"io"
	"io/fs"

	"undofs/fsops"
	"undofs/internal/progress"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// maxBufferedBytes is the size of the largest file that is read into memory. A larger one is streamed.
const maxBufferedBytes = 1 << 20

// entryRead is the reading of one entry.
type entryRead struct {
	unreadEntry
	directory *directory
	// previous is the entry in the base snapshot.
	previous *snapshot.Node
	item     snapshot.Item
	// mustRetry means that the next scan must read the entry again, even with the same fingerprint.
	mustRetry bool
}

func (r *entryRead) getPath() string { return fsops.Join(r.directory.path, r.name) }

// markUnsaved keeps only the item's kind, and the size and time of a file.
func (r *entryRead) markUnsaved(reason types.UnsavedReason, info fsops.Info) {
	r.item.State = fsops.State{Kind: r.item.State.Kind}
	r.item.Unsaved = reason
	if info.Kind == fsops.File {
		r.item.Size, r.item.Modified = info.Size, info.Modified
	}
	r.mustRetry = r.mustRetry || reason == types.OverSavedBytes || reason == types.BusyDatabase
}

// markFailed makes the item absent or unreadable. An error in reading an entry never fails the scan.
func (r *entryRead) markFailed(err error, info fsops.Info) {
	if fsops.IsNotFound(err) {
		r.item = snapshot.Item{Name: r.name}
		return
	}
	r.markUnsaved(types.Unreadable, info)
	r.item.State.Kind = cmp.Or(r.item.State.Kind, fsops.File)
	r.mustRetry = !errors.Is(err, fs.ErrPermission)
}

// readBatch reads entries of one directory, and stores their contents.
func (s *scanner) readBatch(batch []*entryRead) (err error) {
	dir, openErr := fsops.OpenDir(batch[0].directory.path)
	if openErr == nil {
		defer dir.Close()
	}
	for _, read := range batch {
		read.item = snapshot.Item{Name: read.name}
		switch {
		case read.isDelisted:
		case openErr != nil:
			read.markFailed(openErr, fsops.Info{})
		default:
			err = s.readEntry(dir, read)
		}
		if err = cmp.Or(err, progress.Step(s.ctx)); err != nil {
			return err
		}
	}
	return nil
}

// readEntry fills in the item, and stores its content. It returns only the journal's errors.
func (s *scanner) readEntry(dir *fsops.Dir, read *entryRead) (err error) {
	reason := s.checkEntry(read)
	var found fsops.Snapshot
	if reason == types.Saved {
		found, err = dir.Load(s.ctx, read.name, maxBufferedBytes)
	} else {
		found.Info, err = dir.Stat(read.name)
		found.Kind = found.Info.Kind
	}
	read.item.State = found.State
	if found.Exists() {
		read.item.Identity = snapshot.Identity{Inode: found.Info.Inode, Created: dir.BirthTime(read.name)}
	}
	switch {
	case err != nil:
		read.markFailed(err, found.Info)
	case found.Kind == fsops.Special:
		read.markUnsaved(types.SpecialFile, fsops.Info{})
	case found.Kind == fsops.Directory:
		read.item.Unsaved = types.NotScanned // until completeItem adds the results of the walk
	case !found.Exists():
	case reason != types.Saved:
		read.markUnsaved(reason, found.Info)
	case found.Kind == fsops.File:
		read.mustRetry = !read.directory.inRepository && s.mayChangeSilently(dir, read.name, found.Info)
		return s.saveContent(dir, read, found)
	}
	return nil
}

// checkEntry returns why the entry must not be opened, or [types.Saved].
func (s *scanner) checkEntry(read *entryRead) types.UnsavedReason {
	switch reason := s.checkPolicy(read.getPath()); {
	case reason != types.Saved:
		return reason
	case read.isPlaceholder:
		return types.Placeholder
	case read.size > s.maxFileBytes:
		return s.largeFileReason
	case read.isDenied && read.size > 0:
		return types.OverSavedBytes
	default:
		return types.Saved
	}
}

// saveContent stores a file whose content has been hashed.
func (s *scanner) saveContent(dir *fsops.Dir, read *entryRead, found fsops.Snapshot) error {
	switch {
	case s.tombstones.Forbids(read.getPath(), &read.item):
		read.markUnsaved(types.ContentDropped, found.Info)
	case found.Content.Size == 0 || read.previous.IsSaved() && read.previous.State.Content == found.Content:
	case found.Info.Size > s.maxFileBytes: // it grew after the walk
		read.markUnsaved(s.largeFileReason, found.Info)
	case found.Data != nil:
		return s.saver.Put(store.Blob{Content: found.Content, Data: found.Data})
	default:
		return s.streamContent(dir, read)
	}
	return nil
}

// mayChangeSilently reports whether a file can be modified without a change to its fingerprint.
// That is so while it is mapped: only the first write to a clean page updates its times.
func (s *scanner) mayChangeSilently(dir *fsops.Dir, name string, info fsops.Info) bool {
	// Listing the mappings of all processes costs more than reading a small file again.
	return info.Size > 0 && dir.HasWriter(name) && (info.Size <= maxBufferedBytes || s.listMappedInodes()[info.Inode])
}

func (s *scanner) streamContent(dir *fsops.Dir, read *entryRead) error {
	file, info, err := dir.Open(read.name)
	if err != nil {
		read.markFailed(err, info)
		return nil
	}
	defer file.Close()
	size := min(info.Size, s.maxFileBytes)
	read.item.State.Content, err = s.saver.PutStream(progress.Reader(s.ctx, io.LimitReader(file, size)), size)
	if failure, isPathError := errors.AsType[*fs.PathError](err); isPathError && failure.Path == file.Name() {
		read.markFailed(err, info)
		return nil
	}
	return err
}
