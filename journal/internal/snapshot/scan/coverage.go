package scan

import (
	"cmp"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/internal/git"
	"undofs/internal/home"
	"undofs/internal/vcs"
	"undofs/journal/internal/snapshot"
	"undofs/journal/types"
)

// isNamed reports whether a command or the configuration names the root, so that ignore rules do not limit what is saved.
func (s *scanner) isNamed() bool { return s.Kind.IsNamedByCommand() || s.Kind.IsSavedWhole() }

// isPartial reports whether only selected entries of the directory are saved.
func (d *directory) isPartial() bool {
	return d.Unsaved != types.Saved && d.Unsaved != types.RepositoryMetadata
}

// checkPolicy returns why path must never be read, or [types.Saved].
func (s *scanner) checkPolicy(path string) types.UnsavedReason {
	switch primary := filegroup.Primary(path); {
	case s.credentials.Contains(path):
		return types.Credentials
	case s.journal.Exclude.Match(path), primary != path && s.journal.Exclude.Match(primary): // a sidecar has its database's pages
		return types.Excluded
	default:
		return types.Saved
	}
}

func (s *scanner) classifyRoot(root *directory) {
	if root.Unsaved = cmp.Or(root.Unsaved, s.checkPolicy(root.path)); root.isPartial() {
		return
	}
	switch {
	case s.isNamed():
		root.isIgnored, root.quota = true, s.newNamedQuota(root)
	case s.Kind == snapshot.ExternalRoot:
		root.isIgnored = true
		s.assignQuota(root, types.LargeIgnored)
	}
	if vcs.IsMetadataName(root.name) {
		s.markRepository(root)
	}
}

// classifyDirectory decides from its name and location how much of d is saved.
func (s *scanner) classifyDirectory(d *directory) {
	if d.Unsaved = cmp.Or(d.Unsaved, s.checkPolicy(d.path)); d.isPartial() {
		return
	}
	parent := d.parent
	d.quota, d.isIgnored, d.inRepository = parent.quota, parent.isIgnored, parent.inRepository
	isMatched := func() bool { return s.Ignores.Matches(d.path, fsops.Directory) }
	switch {
	case parent.inRepository || parent.containsWorkTree(d.name):
	case parent.isPartial():
		d.Unsaved = parent.Unsaved
	case parent.path == s.home && home.IsSettingsName(d.name) && !s.isNamed():
		d.Unsaved, d.quota = types.HomeSettings, nil
	case vcs.IsMetadataName(d.name):
		s.markRepository(d)
	case !parent.isIgnored && !isMatched():
	case snapshot.IsDependencyName(d.name, func() bool { return !s.isNamed() || isMatched() }):
		d.Unsaved, d.quota = types.Dependencies, nil
	case !parent.isIgnored:
		d.isIgnored = true
		s.assignQuota(d, types.LargeIgnored)
	}
}

func (s *scanner) markRepository(d *directory) {
	d.Unsaved, d.inRepository = types.RepositoryMetadata, true
	s.assignQuota(d, types.LargeRepository)
}

// containsWorkTree reports whether d is an ignored directory over its quota, whose entry name is a work tree.
func (d *directory) containsWorkTree(name string) bool {
	return d.Unsaved == types.LargeIgnored && d.MeasuredAt != 0 && git.Open(fsops.Join(d.path, name)) != nil
}

// classifyByEntries revises the decision of classifyDirectory once the entries of d are known.
func (s *scanner) classifyByEntries(d *directory, entries []fsops.Entry) {
	if d.inRepository {
		return
	}
	getKind := func(name string) fsops.Kind { return findEntry(entries, name).Kind }
	if vcs.HasGitLayout(getKind) {
		s.markRepository(d)
		return
	}
	hasGit := getKind(vcs.GitName) != fsops.Absent
	// The ignore rules are needed only for subdirectories, and most directories have none.
	if hasGit || slices.ContainsFunc(entries, func(entry fsops.Entry) bool { return entry.Kind == fsops.Directory }) {
		s.Ignores.AddListing(d.path, entries)
	}
	if d.isIgnored && hasGit && git.Open(d.path) != nil {
		// A nested work tree has its own ignore rules, and counts toward no ignored directory.
		if d.isIgnored = false; !s.isNamed() {
			d.quota = nil
		}
		return
	}
	for _, marker := range snapshot.DependencyMarkers {
		// Such a directory is often ignored only by a .gitignore inside it.
		hasMarker := d.parent != nil && getKind(marker) != fsops.Absent
		if hasMarker && (d.isIgnored || s.Ignores.Matches(fsops.Join(d.path, marker), fsops.File)) {
			d.Unsaved, d.quota = types.Dependencies, nil
		}
	}
}

// findEntry returns the entry with the given name, or one of kind Absent. entries are sorted.
func findEntry(entries []fsops.Entry, name string) fsops.Entry {
	if index, found := searchEntries(entries, name); found {
		return entries[index]
	}
	return fsops.Entry{Name: name}
}

// savesNothing reports whether nothing in d is saved, not even what git tracks.
func (d *directory) savesNothing() bool {
	return d.inRepository || d.Unsaved == types.Excluded || d.Unsaved == types.Credentials || d.Unsaved == types.Placeholder
}

// mayContainSaved reports whether an unsaved directory must be listed nonetheless.
func (s *scanner) mayContainSaved(d *directory) bool {
	if d.savesNothing() {
		return false
	}
	if d.previous.Names != "" || d.parent == nil || d.MeasuredAt == s.clock {
		return true
	}
	repo := s.Ignores.Repo(d.parent.path)
	if repo == nil {
		return false
	}
	// Parsing git's index takes a tenth of a scan, so it is parsed again only if it has changed.
	gitIndex, _, _ := fsops.Lstat(repo.IndexFile())
	current := s.computeFingerprint(&gitIndex)
	if (current == 0 || current != d.previous.GitIndexFingerprint || gitIndex.Kind != fsops.File) && s.Ignores.Tracked(d.path) {
		return true
	}
	d.GitIndexFingerprint = current
	return false
}

// selectSavedEntries returns the entries of an unsaved directory that are saved nonetheless: tracked paths and work
// trees. An entry that the previous scan saved is included once more, so that its removal or last edit is recorded.
func (s *scanner) selectSavedEntries(d *directory, listed []fsops.Entry) (saved []fsops.Entry) {
	if d.savesNothing() {
		return nil
	}
	s.Ignores.AddListing(d.path, listed)
	isTracked := func(name string) bool { return s.Ignores.Tracked(fsops.Join(d.path, name)) }
	for _, entry := range listed {
		if isTracked(entry.Name) || entry.Kind == fsops.Directory && d.containsWorkTree(entry.Name) {
			saved = append(saved, entry)
		}
	}
	for _, previous := range d.previous.Names.appendTo(nil) {
		current := findEntry(listed, previous.Name)
		wasRemoved := current.Kind == fsops.Absent && previous.Kind != fsops.Absent
		containedSaved := s.Index.find(fsops.Join(d.path, previous.Name)).Names != ""
		if wasRemoved || d.previous.Unsaved == types.Saved || containedSaved || isTracked(previous.Name) {
			saved = append(saved, current)
		}
	}
	slices.SortStableFunc(saved, func(a, b fsops.Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(saved, func(a, b fsops.Entry) bool { return a.Name == b.Name })
}

// isHidden reports whether an entry is the state directory, or a temporary file of a commit.
func (s *scanner) isHidden(dir, name string) bool {
	isTemporary := strings.HasPrefix(name, ".undofs-") && strings.HasSuffix(name, "~") || strings.HasPrefix(name, "..undofs-")
	return isTemporary || strings.HasSuffix(s.journal.Dir, name) && fsops.Join(dir, name) == s.journal.Dir
}

// containsLooseObjects reports whether d is a directory in which git adds and removes files, but never modifies one.
func (d *directory) containsLooseObjects() bool {
	return d.inRepository && len(d.name) == 2 && d.parent != nil && d.parent.name == "objects"
}
