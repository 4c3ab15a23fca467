package projects

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/home"
)

// FindRoot returns the directory that a scan of the canonical directory project covers: the git
// work tree that contains it, unless that ignores project or is shared, like the home directory.
// A turn is shown and undone throughout that directory. The root of "" is "".
func FindRoot(project string) string {
	repo := git.Find(project)
	if project == "" || repo == nil || repo.Root == project || IsSharedDirectory(repo.Root) || IsIgnoredBelow(repo.Root, project) {
		return project
	}
	return repo.Root
}

// IsIgnoredBelow reports whether the ignore rules match dir, or one of its ancestors below root.
func IsIgnoredBelow(root, dir string) bool {
	ignores := git.NewIgnores(root)
	ignores.StartAt(root)
	for ancestor := range fsops.Ancestors(dir) {
		if ancestor != root && fsops.Within(ancestor, root) && ignores.Matches(ancestor, fsops.Directory) {
			return true
		}
	}
	return false
}

// IsSharedDirectory reports whether dir is the home directory or a temporary directory, or contains one.
func IsSharedDirectory(dir string) bool {
	contains := func(shared string) bool { return shared != "" && fsops.Within(shared, dir) }
	return contains(home.Dir()) || slices.ContainsFunc(ListTempDirs(), contains)
}

// ListTempDirs returns the canonical temporary directories. On macOS, /tmp is not $TMPDIR.
func ListTempDirs() []string {
	dirs := []string{fsops.Canonical(filepath.Clean(os.TempDir()))}
	if runtime.GOOS != "windows" {
		dirs = append(dirs, fsops.Canonical("/tmp"))
	}
	return dirs
}
