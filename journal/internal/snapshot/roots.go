package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/txn/projects"
)

// Root is a file or directory that a scan covers, and that has snapshots of its own. Its fields are part of the journal's format.
type Root struct {
	_    struct{} `cbor:",toarray"`
	Path string
	Kind RootKind
}

// RootKind is why a root is scanned, which determines how much of it is saved.
type RootKind uint8

// The kinds of root. The numbers are part of the journal's format.
const (
	// Tree is a project or a work tree.
	Tree RootKind = iota
	// ExternalRoot is a directory in which a command only runs. It is saved if it is within the quota of an ignored directory.
	ExternalRoot
	// NamedFile is a file that a tool names or, if its directory is missing, the outermost missing ancestor.
	NamedFile
	// NamedPath is a path that a command creates, moves or extends. It has the quota of an ignored directory.
	NamedPath
	// DestroyedPath is a path that a command deletes or overwrites. It is saved even if it is large or ignored.
	DestroyedPath
	// ProtectedPath is saved like a DestroyedPath, around every opaque command.
	ProtectedPath
)

// IsNamedByCommand reports whether the root is scanned only around a command that names it.
func (k RootKind) IsNamedByCommand() bool { return k == NamedPath || k == DestroyedPath }

// IsSavedWhole reports whether the only limit on the root's size is the limit for one scan.
func (k RootKind) IsSavedWhole() bool { return k == DestroyedPath || k == ProtectedPath }

// FindTreeRoots returns the roots that cover a project, and the directories in which a command of that project runs.
// Without a project, the first directory stands for it. Empty directories are skipped.
func FindTreeRoots(project string, dirs ...string) []Root {
	dirs = slices.DeleteFunc(append([]string{project}, dirs...), func(dir string) bool { return dir == "" })
	if len(dirs) == 0 {
		return nil
	}
	projectRoot := projects.FindRoot(dirs[0])
	roots := []Root{{Path: widenToMetadata(projectRoot)}}
	for _, dir := range dirs[1:] {
		root := Root{Path: projects.FindRoot(dir), Kind: ExternalRoot}
		if git.Open(root.Path) != nil {
			root.Kind = Tree
		}
		isCovered := fsops.Within(root.Path, projectRoot) && !projects.IsIgnoredBelow(projectRoot, root.Path)
		if !isCovered && !projects.IsSharedDirectory(root.Path) {
			roots = append(roots, Root{Path: widenToMetadata(root.Path), Kind: root.Kind})
		}
	}
	return roots
}

// DeduplicateRoots returns each path once, outer before inner, with the kind that saves the most.
func DeduplicateRoots(roots []Root) []Root {
	precedence := []RootKind{DestroyedPath, ProtectedPath, Tree, ExternalRoot, NamedFile, NamedPath}
	roots = slices.Clone(roots)
	slices.SortFunc(roots, func(a, b Root) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), slices.Index(precedence, a.Kind)-slices.Index(precedence, b.Kind))
	})
	return slices.CompactFunc(roots, func(a, b Root) bool { return a.Path == b.Path })
}

// HasRoot reports whether roots, which are from [DeduplicateRoots], include path.
func HasRoot(roots []Root, path string) bool {
	_, found := slices.BinarySearchFunc(roots, path, func(root Root, path string) int { return strings.Compare(root.Path, path) })
	return found
}
