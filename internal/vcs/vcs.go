// Package vcs defines repository metadata: the files in which a version control system keeps its own state.
//
// Metadata is consistent only as a whole, so it is never recorded or reverted file by file.
package vcs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
)

// GitName is the metadata directory, or the gitfile that points to one, at the root of a git work tree.
const GitName = ".git"

var metadataNames = []string{GitName, ".jj", ".hg", ".sl", ".svn"}

// IsMetadataName reports whether an entry with this name is metadata, whatever it contains.
// It ignores case, since a case-insensitive filesystem resolves .GIT to .git.
func IsMetadataName(name string) bool {
	return strings.HasPrefix(name, ".") &&
		slices.ContainsFunc(metadataNames, func(known string) bool { return strings.EqualFold(name, known) })
}

// HasGitLayout reports whether a directory of any name is a git directory: a bare repository, or
// a gitfile's target. getKind returns the kind of the directory's entry with the given name.
func HasGitLayout(getKind func(name string) fsops.Kind) bool {
	if head := getKind("HEAD"); head != fsops.File && head != fsops.Symlink {
		return false
	}
	return getKind("objects") != fsops.Absent && getKind("refs") != fsops.Absent || getKind("commondir") == fsops.File
}

// IsMetadata reports whether the canonical path itself is metadata. It reads the disk unless the name decides.
func IsMetadata(path string) bool {
	return IsMetadataName(filepath.Base(path)) || HasGitLayout(func(name string) fsops.Kind {
		info, _, _ := fsops.Lstat(fsops.Join(path, name))
		return info.Kind
	})
}

// FindMetadata returns the outermost metadata at or above the canonical path, which need not exist, or "".
// The search ends at the root of a git work tree, since a linked one can lie inside its repository.
func FindMetadata(path string) (outermost string) {
	for ancestor := range fsops.Ancestors(path) {
		if IsMetadata(ancestor) {
			outermost = ancestor
		} else if gitfile, _, _ := fsops.Lstat(fsops.Join(ancestor, GitName)); gitfile.Kind != fsops.Absent {
			break
		}
	}
	return outermost
}

// IsInsideMetadata reports whether the canonical path lies below a metadata directory.
func IsInsideMetadata(path string) bool { return FindMetadata(fsops.Parent(path)) != "" }

// IsSetting reports whether path, which is inside the metadata directory dir, is one that people edit by hand.
// A setting holds no repository state, so a tool's edit of one can be reverted alone: a planted hook must be undoable.
func IsSetting(path, dir string) bool {
	name, _, _ := strings.Cut(fsops.Relative(path, dir), "/")
	return slices.Contains([]string{"config", "description", "hooks", "info", "hgrc"}, name)
}

// IsDerived reports whether git itself writes the file at a slash-separated path among the settings, as `git gc` does.
func IsDerived(relative string) bool { return relative == "info/refs" || IsLockFile(relative) }

// StripUpstreams returns a git configuration without the branches' upstreams, which git
// maintains as a side effect of commands such as `git push -u`, `git switch` and `git branch -d`.
func StripUpstreams(config string) string {
	var kept strings.Builder
	var section string
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		isUpstream := strings.HasPrefix(line, "remote =") || strings.HasPrefix(line, "merge =")
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			section = line
		} else if !isUpstream || !strings.HasPrefix(section, "[branch ") {
			kept.WriteString(section + line + "\n")
		}
	}
	return kept.String()
}

// RequiredPaths are the slash-separated paths in a metadata directory without which one of the systems cannot open it.
// A repository that had one of them and has lost it is corrupt.
var RequiredPaths = []string{
	"HEAD", "objects", "refs", // git
	"repo/store/type", "working_copy/type", // Jujutsu
	"requires", // Mercurial and Sapling
	"wc.db",    // Subversion
}

// objectDirectories are the slash-separated paths in a metadata directory below which the systems store history.
var objectDirectories = []string{"objects", "repo/store", "store", "pristine"}

// IsObject reports whether the file at a slash-separated path in a metadata directory stores history.
func IsObject(relative string) bool {
	isBelow := func(dir string) bool { return strings.HasPrefix(relative, dir+"/") }
	return slices.ContainsFunc(objectDirectories, isBelow) && !isBelow("objects/info")
}

// HasObjects reports whether the metadata directory dir has any file that stores history.
func HasObjects(dir string) (found bool) {
	for _, relative := range objectDirectories {
		_ = fs.WalkDir(os.DirFS(dir), relative, func(path string, entry fs.DirEntry, err error) error {
			if found = found || err == nil && !entry.IsDir() && IsObject(path); found {
				return fs.SkipAll
			}
			return nil
		})
	}
	return found
}

// CanReplaceObjects reports whether writing the file at a slash-separated path in a metadata
// directory can make other objects redundant, as a pack does. A loose git object cannot.
func CanReplaceObjects(relative string) bool {
	return IsObject(relative) && (!strings.HasPrefix(relative, "objects/") || strings.HasPrefix(relative, "objects/pack/"))
}

// IsLockFile reports whether the file at a slash-separated path in a metadata directory exists only while a command runs.
// Restoring one would block every later command.
func IsLockFile(relative string) bool { return strings.HasSuffix(relative, ".lock") }
