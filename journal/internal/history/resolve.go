package history

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"

	"undofs/fsops"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// ResolvePath returns the canonical path under which the history records path, which need not exist.
// It follows a symlink only if no change is recorded under the symlink's own path.
func ResolvePath(ctx context.Context, j *txn.Journal, boundary *fsops.Boundary, path string) (string, error) {
	recorded := func(name string) bool {
		for _, err := range Changes(ctx, j, types.Query{Boundary: boundary, Paths: []string{name}, Limit: 1}) {
			return err == nil
		}
		return false
	}
	now, err := boundary.Resolve(fsops.Live{}, path, fsops.Read)
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path && !errors.Is(err, syscall.ENAMETOOLONG) {
		dir, dirErr := ResolvePath(ctx, j, boundary, parent)
		name := filepath.Join(dir, filepath.Base(path))
		if dirErr == nil && (name != now || err != nil) && (errors.Is(err, syscall.ENOTDIR) || recorded(name)) {
			return name, nil
		}
	}
	if fsops.IsNotFound(err) {
		return now, nil
	}
	return now, err
}
