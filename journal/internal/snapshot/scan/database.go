package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/journal/types"
)

// rereadDatabases returns reads, which are in name order, with a consistent read of every SQLite database
// of which a member has changed. If d is s.parent it adds no other member, since each is a root of its own.
func (s *scanner) rereadDatabases(d *directory, reads []*entryRead) (updated []*entryRead, err error) {
	updated = slices.Clone(reads)
	isReread := map[string]bool{}
	for _, read := range reads {
		primary := filegroup.Primary(read.name)
		if !filegroup.MayBeMember(read.name, read.size) || isReread[primary] || d != s.parent && read.previous.Equal(&read.item) {
			continue
		}
		path := fsops.Join(d.path, primary)
		if s.checkPolicy(path) != types.Saved || !filegroup.IsDatabaseFile(path) {
			continue
		}
		isReread[primary] = true
		members := s.databases[path]
		if members == nil || d != s.parent {
			if members, err = s.readDatabase(d, primary, reads); err != nil {
				return nil, err
			}
		}
		if d == s.parent {
			s.databases[path] = members
		}
		for _, member := range members {
			if index, found := searchReads(updated, member.name); found {
				updated[index] = member
			} else if d != s.parent && (member.item.State.Exists() || member.previous.State.Exists()) {
				updated = slices.Insert(updated, index, member)
			}
		}
	}
	return updated, nil
}

func searchReads(reads []*entryRead, name string) (index int, found bool) {
	return slices.BinarySearchFunc(reads, name, func(read *entryRead, name string) int { return strings.Compare(read.name, name) })
}

// readDatabase reads all members of a database as of one instant. If it cannot save one of them, it saves none.
func (s *scanner) readDatabase(d *directory, primary string, earlier []*entryRead) (members []*entryRead, err error) {
	const maxAttempts, clockTick = 5, 10 * time.Millisecond
	path, base, reason := fsops.Join(d.path, primary), s.base.Lookup(d.path), types.BusyDatabase
	for attempt := 0; attempt < maxAttempts && reason == types.BusyDatabase; attempt++ {
		// The primary must not change, nor the write-ahead log restart, which changes its header.
		// Appending to the log is harmless, since SQLite ignores the frames after the last valid commit.
		before, _, _ := fsops.Lstat(path)
		walHeader := filegroup.ReadHeader(path + "-wal")
		// A second write within one tick would leave the times equal.
		if age := time.Duration(fsops.FileClock() - before.Changed); age.Abs() < clockTick {
			time.Sleep(clockTick)
		}
		members = nil
		for _, name := range filegroup.Members(primary) {
			info, _, _ := fsops.Lstat(fsops.Join(d.path, name))
			member := &entryRead{unreadEntry: newUnreadEntry(name, &info), directory: d, previous: base.Child(name)}
			index, found := searchReads(earlier, name)
			member.isDenied = found && earlier[index].isDenied
			members = append(members, member)
		}
		if err := s.readBatch(members); err != nil {
			return nil, err
		}
		after, _, _ := fsops.Lstat(path)
		if after.Accessed = before.Accessed; after == before && bytes.Equal(walHeader, filegroup.ReadHeader(path+"-wal")) {
			reason = types.Saved
		}
	}
	for _, member := range members {
		reason = cmp.Or(reason, member.item.Unsaved)
	}
	for _, member := range members {
		if reason != types.Saved && member.item.IsSaved() && member.item.State.Kind == fsops.File {
			info, _, _ := fsops.Lstat(member.getPath())
			member.markUnsaved(reason, info)
		}
		// The walk may not have listed a new member.
		member.mustRetry = member.mustRetry || member.item.State.Exists() && (!member.previous.State.Exists() || d.isPartial())
	}
	return members, nil
}
