package snapshot

import (
	"os"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/internal/git"
	"undofs/internal/home"
	"undofs/internal/vcs"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// FileRoots returns the roots that cover the canonical files that a tool names.
func FileRoots(files []string) (roots []Root) {
	for _, file := range files {
		roots = appendRoots(roots, file, NamedFile)
	}
	return roots
}

// NamedRoots returns the sorted roots that cover the targets of a command in project, which may be "".
// It omits dependencies, caches, devices, the journal, and entries directly in the temporary directory.
func NamedRoots(j *txn.Journal, project string, targets []types.Target) (roots []Root) {
	filter := newTargetFilter(project)
	for _, target := range targets {
		switch {
		case fsops.Within(target.Path, j.Dir) || filter.isDisposable(target.Path):
		case target.Destroys:
			roots = appendRoots(roots, target.Path, DestroyedPath)
		default:
			roots = appendRoots(roots, target.Path, NamedPath)
		}
	}
	// A setting is not recorded by itself if the command also changes the rest of its repository, as `find -delete` does.
	roots = DeduplicateRoots(roots)
	isInNamedRepository := func(root Root) bool { return HasRoot(roots, vcs.FindMetadata(fsops.Parent(root.Path))) }
	return slices.DeleteFunc(slices.Clone(roots), isInNamedRepository)
}

// ListDestroyed returns the targets that a command would destroy, that hold data, and that [NamedRoots] would cover.
// It needs no journal. The size of a large directory is a lower bound.
func ListDestroyed(project string, targets []types.Target) (destroyed []types.UnsavedPath) {
	const maxMeasuredEntries = 10_000
	filter := newTargetFilter(project)
	for _, target := range targets {
		if !target.Destroys || filter.isDisposable(target.Path) {
			continue
		}
		path, entryCount := types.UnsavedPath{Path: target.Path, Reason: types.JournalUnavailable}, 0
		_ = filepath.Walk(target.Path, func(_ string, info os.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				path.Size += info.Size()
			}
			if entryCount++; entryCount > maxMeasuredEntries && path.Size > 0 {
				return filepath.SkipAll
			}
			return nil
		})
		if path.Size > 0 {
			destroyed = append(destroyed, path)
		}
	}
	return destroyed
}

// ProtectedRoots returns the roots that are scanned around every opaque command:
// the user's shell profiles, git's configuration, and the paths in j.Protect.
func ProtectedRoots(j *txn.Journal) (roots []Root) {
	for _, path := range slices.Concat(home.ListProfiles(), j.Protect) {
		// The outermost missing ancestor could later contain anything, so a path without a parent is skipped.
		if _, err := os.Stat(fsops.Parent(path)); err != nil {
			continue
		}
		// A command can replace a symlink, or write through it.
		link := fsops.Join(fsops.Canonical(fsops.Parent(path)), filepath.Base(path))
		for _, path := range slices.Compact([]string{link, fsops.Canonical(link)}) {
			if !fsops.Within(path, j.Dir) {
				roots = append(roots, Root{Path: path, Kind: ProtectedPath})
			}
		}
	}
	return roots
}

// appendRoots appends the roots that cover path, together with whatever must be saved as one unit with it.
func appendRoots(roots []Root, path string, kind RootKind) []Root {
	path = widenToMetadata(findOutermostMissing(path))
	members := []string{path}
	if filegroup.IsDatabaseFile(filegroup.Primary(path)) {
		members = filegroup.Members(filegroup.Primary(path))
	}
	for _, member := range members {
		roots = append(roots, Root{Path: member, Kind: kind})
	}
	return roots
}

func findOutermostMissing(path string) string {
	for dir := range fsops.Ancestors(fsops.Parent(path)) {
		if info, _, err := fsops.Lstat(dir); info.Kind != fsops.Absent || err != nil {
			break
		}
		path = dir
	}
	return path
}

// widenToMetadata returns the repository metadata that contains path, unless path is a setting. Otherwise it returns path.
func widenToMetadata(path string) string {
	if metadata := vcs.FindMetadata(path); metadata != "" && !vcs.IsSetting(path, metadata) {
		return metadata
	}
	return path
}

// targetFilter recognizes the targets of a command that are neither saved nor reported.
type targetFilter struct {
	project, home string
	tempDirs      []string
	ignores       *git.Ignores
}

func newTargetFilter(project string) targetFilter {
	return targetFilter{project: project, home: home.Dir(), tempDirs: projects.ListTempDirs(), ignores: git.NewIgnores("")}
}

func (f targetFilter) isDisposable(path string) bool {
	if info, _, _ := fsops.Lstat(path); info.Kind == fsops.Special || fsops.FindContaining([]string{"/proc", "/sys"}, path) != "" {
		return true
	}
	if slices.Contains(f.tempDirs, fsops.Parent(path)) && !f.containsUserRoot(path) && !slices.Contains(f.tempDirs, f.project) {
		return true
	}
	for dir := range fsops.Ancestors(path) {
		if f.containsUserRoot(dir) {
			break
		}
		if f.isDependencyDirectory(dir) {
			return !f.ignores.Tracked(path)
		}
	}
	return false
}

// containsUserRoot reports whether dir contains the project or the home directory, which are never disposable.
func (f targetFilter) containsUserRoot(dir string) bool {
	return fsops.Within(f.project, dir) || fsops.Within(f.home, dir)
}

func (f targetFilter) isDependencyDirectory(dir string) bool {
	if info, _, _ := fsops.Lstat(dir); info.Kind == fsops.File || info.Kind == fsops.Symlink {
		return false
	}
	isIgnored := func() bool { return f.ignores.Matches(dir, fsops.Directory) }
	if IsDependencyName(filepath.Base(dir), isIgnored) || dir == filepath.Join(f.home, "Library", "Caches") {
		return true
	}
	return slices.ContainsFunc(DependencyMarkers, func(marker string) bool {
		info, _, _ := fsops.Lstat(fsops.Join(dir, marker))
		return info.Kind != fsops.Absent
	})
}

// dependencyNames are the directories that a package manager or a compiler can regenerate.
var dependencyNames = []string{
	"node_modules", "bower_components", "jspm_packages", ".pnpm-store", "_cacache", "elm-stuff",
	"__pycache__", "site-packages", "__pypackages__", ".eggs", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache",
	".cache", ".gradle", ".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache",
	".dart_tool", ".stack-work", ".zig-cache",
}

// IsDependencyName reports whether a directory with this name contains dependencies or a cache.
// A name that people also give to their own directories counts only if git ignores it.
func IsDependencyName(name string, isIgnored func() bool) bool {
	return slices.Contains(dependencyNames, name) || (name == "vendor" || name == "Pods") && isIgnored()
}

// DependencyMarkers are the entries that identify a directory of dependencies or a cache, whatever its name.
var DependencyMarkers = []string{"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"}
