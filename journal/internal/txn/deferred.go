package txn

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/action"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// An action's base directory is its innermost ancestor that the commit does not create, move or remove.
// If it is absent during recovery, the action's outcome is unknown: the directory may have been moved,
// or be on a disk that is not mounted yet. So the action's recovery is deferred. The same applies
// where recovery was denied a write, as on a disk that was remounted read-only.

// baseDirFinder finds the base directories of one commit's paths.
type baseDirFinder struct{ changedDirectories map[string]bool }

func newBaseDirFinder(batches [][]store.Step) baseDirFinder {
	finder := baseDirFinder{changedDirectories: map[string]bool{}}
	for _, step := range slices.Concat(batches...) {
		isDirectory := step.Before.Kind == fsops.Directory || step.After.Kind == fsops.Directory
		if !isDirectory || step.Kind() == store.SetMeta {
			continue
		}
		for _, path := range step.Paths() {
			finder.changedDirectories[path] = true
		}
	}
	return finder
}

func (f baseDirFinder) find(path string) string {
	baseDir := fsops.Parent(path)
	for dir := range fsops.Ancestors(baseDir) {
		if f.changedDirectories[dir] {
			baseDir = fsops.Parent(dir)
		}
	}
	return baseDir
}

// baseDirUsage is what a commit's actions do in one base directory.
type baseDirUsage struct {
	names map[string]bool // the entries at or above the actions' paths
	// wasNonEmpty means that one of names existed before the commit.
	wasNonEmpty bool
	// written has the directories, and the files modified in place, to which a rollback may write.
	written map[string]bool
}

func collectBaseDirUsage(batches [][]store.Step) map[string]*baseDirUsage {
	finder, usageByDir := newBaseDirFinder(batches), map[string]*baseDirUsage{}
	for _, step := range slices.Concat(batches...) {
		if step.Kind() == store.NoOp {
			continue
		}
		for _, path := range step.Paths() {
			baseDir := finder.find(path)
			if usageByDir[baseDir] == nil {
				usageByDir[baseDir] = &baseDirUsage{names: map[string]bool{}, written: map[string]bool{}}
			}
			name, _, _ := strings.Cut(fsops.Relative(path, baseDir), "/")
			usageByDir[baseDir].names[name] = true
			usageByDir[baseDir].written[writtenPath(step, path)] = true
			if step.Before.Exists() && path == cmp.Or(step.From, step.Path) {
				usageByDir[baseDir].wasNonEmpty = true
			}
		}
	}
	return usageByDir
}

func writtenPath(step store.Step, path string) string {
	if action.IsInPlace(step) {
		return path
	}
	return fsops.Parent(path)
}

// isReadOnly reports whether any path in written is not writable.
func (f *baseDirUsage) isReadOnly() bool {
	for path := range f.written {
		dir, err := fsops.OpenDir(fsops.Parent(path))
		if err == nil {
			err = dir.CheckWritable(filepath.Base(path))
			dir.Close()
		}
		if fsops.IsReadOnly(err) {
			return true
		}
	}
	return false
}

// describeBaseDirs returns the inode and mount point of each base directory, by which recovery identifies it.
func describeBaseDirs(batches [][]store.Step, overlay *plan.Overlay) map[string]store.BaseDir {
	finder, described := newBaseDirFinder(batches), map[string]store.BaseDir{}
	for _, step := range slices.Concat(batches...) {
		for _, path := range step.Paths() {
			baseDir := finder.find(path)
			if _, done := described[baseDir]; !done {
				described[baseDir] = store.BaseDir{Inode: overlay.Info(baseDir).Inode, Mount: findMountPoint(baseDir, overlay)}
			}
		}
	}
	return described
}

// findMountPoint returns the mount point of the filesystem of directory, or "" for the root filesystem.
func findMountPoint(directory string, overlay *plan.Overlay) string {
	device := overlay.Info(directory).Device
	for dir := range fsops.Ancestors(directory) {
		if overlay.Info(fsops.Parent(dir)).Device != device {
			return dir
		}
	}
	return ""
}

// findUnavailableBaseDirs returns the base directories that recovery cannot use, sorted.
func findUnavailableBaseDirs(pending *store.Pending) (unavailable []string) {
	usageByDir := collectBaseDirUsage(pending.Batches)
	for _, path := range slices.Sorted(maps.Keys(usageByDir)) {
		if isUnavailable(path, pending, usageByDir[path]) || pending.WriteDenied && usageByDir[path].isReadOnly() {
			unavailable = append(unavailable, path)
		}
	}
	return unavailable
}

// isUnavailable checks the base directory at path. A different inode alone
// proves nothing, since some filesystems renumber their directories at each mount.
//
//	the directory at path                             result
//	does not open                                     unavailable
//	has a temporary file or a name of the commit      available
//	is no longer on a mounted filesystem              unavailable
//	has another inode, and is empty but was not       unavailable
//	any other                                         available
func isUnavailable(path string, pending *store.Pending, usage *baseDirUsage) bool {
	if !canOpenDir(path) {
		return true
	}
	dir, err := fsops.OpenDir(path)
	if err != nil {
		return true
	}
	defer dir.Close()
	entries, _ := dir.List()
	belongsToCommit := func(entry fsops.Entry) bool {
		return usage.names[entry.Name] || action.TempNames{Token: pending.Token}.Owns(entry.Name)
	}
	if slices.ContainsFunc(entries, belongsToCommit) {
		return false
	}
	baseDir := pending.BaseDirs[path]
	if baseDir.Mount != "" && readDevice(baseDir.Mount) == readDevice(fsops.Parent(baseDir.Mount)) {
		return true
	}
	info, _ := dir.Info()
	return baseDir.Inode != 0 && baseDir.Inode != info.Inode && len(entries) == 0 && usage.wasNonEmpty
}

// canOpenDir reports whether directory can be listed. It is called under the lock for any project's directory.
func canOpenDir(directory string) bool {
	isListed, _ := fsops.Probe(directory, func() bool {
		_, err := fsops.List(directory)
		return err == nil
	})
	return isListed
}

// recordAwaitedDirs lets later transactions skip decoding a commit whose directories
// may never return. It ignores errors, which only make those transactions slower.
func recordAwaitedDirs(tx *store.Tx, pending *store.Pending, unavailable []string) {
	if slices.ContainsFunc(unavailable, canOpenDir) {
		return
	}
	if tx.SetAwaitedDirs(pending, unavailable) == nil {
		_ = tx.CommitAsync()
	}
}

func readDevice(dir string) uint64 {
	info, _, _ := fsops.Lstat(dir)
	return info.Device
}

// ListDeferred returns the commits whose recovery is deferred.
func ListDeferred(tx *store.Tx) (deferred []types.DeferredRecovery, err error) {
	commits, err := tx.ListPending()
	for _, pending := range commits {
		if unavailable := findUnavailableBaseDirs(pending); len(unavailable) > 0 {
			deferred = append(deferred, types.DeferredRecovery{Change: pending.ID(), Directories: unavailable})
		}
	}
	return deferred, err
}

// splitPending splits a commit's actions into those that can be recovered now and those that are
// deferred, which include every action that a deferred one depends on. Each part has the batch
// layout of the whole, so that action numbers are unchanged, and is nil if it has no action.
func splitPending(pending *store.Pending, unavailable []string) (now, later *store.Pending) {
	finder, deferredPaths := newBaseDirFinder(pending.Batches), plan.NewRanks()
	isInUnavailable := func(path string) bool { return slices.Contains(unavailable, finder.find(path)) }
	for batchIndex, steps := range slices.Backward(pending.Batches) {
		for index, step := range steps {
			switch {
			case step.Kind() == store.NoOp:
			case slices.ContainsFunc(step.Paths(), isInUnavailable) || deferredPaths.Highest(step) > 0:
				deferredPaths.Set(step, 1)
				later = copyAction(later, pending, batchIndex, index)
			default:
				now = copyAction(now, pending, batchIndex, index)
			}
		}
	}
	return now, later
}

// copyAction copies one action of whole into part, which it allocates if nil.
func copyAction(part, whole *store.Pending, batchIndex, index int) *store.Pending {
	if part == nil {
		part = new(*whole)
		part.Retained = map[int]store.Step{}
		part.Batches = make([][]store.Step, len(whole.Batches))
		for i, steps := range whole.Batches {
			part.Batches[i] = make([]store.Step, len(steps))
		}
	}
	part.Batches[batchIndex][index] = whole.Batches[batchIndex][index]
	if step, kept := whole.Retained[actionNumber(batchIndex, index)]; kept {
		part.Retained[actionNumber(batchIndex, index)] = step
	}
	return part
}

// deferActions makes later, the deferred part of an uncommitted change, a pending commit of its own.
// Its entry lists the steps that may be in effect, so that the replaced contents are accessible meanwhile.
func (j *Journal) deferActions(tx *store.Tx, now, later *store.Pending, unavailable []string) error {
	if err := j.removeFromHistory(tx, now); err != nil {
		return err
	}
	change := plan.Change{Notices: []string{
		"This part of an interrupted change may be in effect. It is rolled back when its directory is available.",
	}}
	if later.Progress != store.NotStarted {
		startedBatches := later.Batches[:min(int(later.Progress), len(later.Batches))]
		change.Steps = slices.DeleteFunc(slices.Concat(startedBatches...), func(step store.Step) bool { return step.Kind() == store.NoOp })
	}
	if len(change.Steps) == 0 {
		change.Steps = []store.Step{{Path: unavailable[0]}}
	}
	entry, err := j.appendRecovery(tx, later, change)
	if err != nil {
		return err
	}
	later.Entries = []uint64{entry.ID}
	for _, part := range []*store.Pending{now, later} {
		if err := tx.SetPending(part); err != nil {
			return err
		}
	}
	if later.Progress != store.NotStarted {
		if err := tx.SetProgress(later, later.Progress); err != nil {
			return err
		}
	}
	return tx.Commit()
}
