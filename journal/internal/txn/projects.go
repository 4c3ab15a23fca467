package txn

import (
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/projects"
)

// NewTracker returns a tracker that detects renamed projects, and records them in tx.
func (j *Journal) NewTracker(tx *store.Tx) *projects.Tracker {
	return &projects.Tracker{Tx: tx, After: tx.LastID(), Renamed: j.Renamed}
}

// registerProjects registers the directories of the committed entries as projects.
// It ignores errors: the entries stay committed, and the next commit there retries.
func (j *Journal) registerProjects(tx *store.Tx, boundary *fsops.Boundary, entries []*store.Entry) {
	var dirs []string
	for _, entry := range entries {
		dirs = append(dirs, findProjectDirs(entry, boundary)...)
	}
	slices.Sort(dirs)
	tracker := j.NewTracker(tx)
	tracker.After = entries[0].ID - 1
	for _, dir := range slices.Compact(dirs) {
		if tracker.Register(dir) != nil {
			tx.Discard()
			return
		}
	}
	_ = tx.CommitAsync()
}

// findProjectDirs returns the work trees that entry touches, and the allowed directory that contains its first step.
// Without a work tree, the allowed directory may contain several projects, so its child on that path is included.
func findProjectDirs(entry *store.Entry, boundary *fsops.Boundary) (dirs []string) {
	for _, head := range entry.Heads {
		dirs = append(dirs, head.Root)
	}
	if boundary == nil || len(entry.Steps) == 0 {
		return dirs
	}
	path := entry.Steps[0].Path
	allowed := fsops.FindContaining(boundary.Allowed(), path)
	if allowed == "" {
		return dirs
	}
	child, _, deeper := strings.Cut(fsops.Relative(path, allowed), "/")
	if deeper && len(dirs) == 0 {
		dirs = append(dirs, fsops.Join(allowed, child))
	}
	return append(dirs, allowed)
}
