package journal

import (
	"context"

	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/snapshot/restore"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// FindProjectRoot returns the directory that a scan of the canonical directory project covers: the git
// work tree that contains it, unless that ignores project or is the home directory.
func FindProjectRoot(project string) string { return projects.FindRoot(project) }

// Scan saves the canonical directories as they are now, and records what has changed in them since the last scan.
func (j *Journal) Scan(ctx context.Context, dirs ...string) (types.ScanResult, error) {
	roots := make([]snapshot.Root, len(dirs))
	for i, dir := range dirs {
		roots[i].Path = dir
	}
	return capture.Scan(ctx, j.core, roots)
}

// ListUnsaved returns what the last scan did not save at and below a canonical directory.
func (j *Journal) ListUnsaved(ctx context.Context, dir string) ([]types.UnsavedPath, error) {
	return snapshot.NewReader(ctx, j.core.Viewer(ctx)).ListUnsaved(dir)
}

// StateAt returns the file or symlink at a canonical path as it was last seen at a revision. If there
// is none, the error is a [types.NotFileError], a [types.NotSavedError] or a [types.NotScannedError].
func (j *Journal) StateAt(ctx context.Context, path string, at types.Revision) (*types.PastState, error) {
	return snapshot.StateAt(ctx, j.core.Viewer(ctx), path, at)
}

// ListSavedVersions returns the states in which scans found the file at a canonical path, oldest first.
func (j *Journal) ListSavedVersions(ctx context.Context, path string) ([]types.SavedVersion, error) {
	return snapshot.NewReader(ctx, j.core.Viewer(ctx)).ListVersions(path)
}

// ListSavedFiles returns the files under a canonical directory that any scan has saved, deleted ones too.
func (j *Journal) ListSavedFiles(ctx context.Context, dir string) ([]string, error) {
	return snapshot.NewReader(ctx, j.core.Viewer(ctx)).ListFiles(dir)
}

// Restored is the result of [Journal.Restore].
type Restored struct {
	// Result is nil if there was nothing to change.
	*Result
	// Skipped lists what was not saved at the revision, or is not saved now, and is therefore unchanged.
	Skipped []types.UnsavedPath
	// Found is what the scan before the restore recorded.
	Found types.ScanResult
}

// Restore records the current state of a path, and then sets it to its state at a revision, as one change.
func (j *Journal) Restore(ctx context.Context, origin Origin, request types.Restore) (*Restored, error) {
	restored, err := restore.Run(ctx, j.core, origin, request)
	if err != nil {
		return nil, err
	}
	if restored.Change != nil {
		j.queueRevertNote(restored.Change.ID)
	}
	return &Restored{Result: j.newResult(restored.Change), Skipped: restored.Skipped, Found: restored.Found}, nil
}
