package restore

import (
	"cmp"
	"fmt"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// listMembers returns the members of the SQLite database to which path belongs, or belonged at the revision, or nil.
func (p *planner) listMembers(path string) []string {
	primary := filegroup.Primary(path)
	if p.past.Lookup(path).IsDirectory() || p.current.Lookup(path).IsDirectory() {
		return nil
	}
	if filegroup.IsDatabaseFile(primary) || p.wasDatabase(path) || primary != path && p.wasDatabase(primary) {
		return filegroup.Members(primary)
	}
	return nil
}

func (p *planner) wasDatabase(path string) bool {
	past := p.past.Lookup(path)
	if !past.IsSaved() {
		return false
	}
	body := plan.StoredBody(p.reader.Viewer, past.State.Content)
	isDatabase, err := filegroup.IsDatabase(path, body.Size, body.Read)
	return isDatabase && err == nil
}

// restoreDatabase restores all members of a database, or none if one is not saved.
func (p *planner) restoreDatabase(paths []string) error {
	members, isChanged := make([]snapshot.Pair, len(paths)), false
	for i, path := range paths {
		current, past := p.current.Lookup(path), p.past.Lookup(path)
		// A sidecar that no scan has covered did not exist beside the database, or it would have been scanned with it.
		if i > 0 && past.IsUnknown() {
			past = &snapshot.Node{}
		}
		members[i] = snapshot.Pair{Path: path, Before: current, After: past}
		isEqual := past.IsIdentical(current) || past.IsSaved() && past.State.Equal(current.State)
		isChanged = isChanged || !isEqual && !filegroup.IsDerived(path)
	}
	if !isChanged {
		return nil
	}
	for _, member := range members {
		reason := cmp.Or(member.After.Unsaved, member.Before.Unsaved)
		if !member.After.IsSaved() || reason != types.Saved && reason != types.NotScanned {
			p.skip(paths[0], members[0].After, reason)
			return nil
		}
		if fsops.WaitForWriters(member.Path, 0) { // that program would write stale pages to the restored members
			return fmt.Errorf("%s belongs to a SQLite database that a program has open; stop that program first. No files changed", member.Path)
		}
	}
	for _, member := range members {
		if err := p.restoreNode(member); err != nil {
			return err
		}
	}
	return nil
}
