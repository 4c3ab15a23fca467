package git

import (
	"path/filepath"
	"strings"

	"undofs/fsops"
	"undofs/internal/vcs"
)

// Repo is one work tree of a repository.
type Repo struct {
	Root string
	// gitDir holds HEAD, its reflog and the index.
	gitDir string
	// commonDir holds what linked work trees share: branches, objects and configuration.
	commonDir string
}

// Find returns the innermost work tree that contains path, which need not exist, or nil.
func Find(path string) *Repo {
	for dir := range fsops.Ancestors(path) {
		if repo := Open(dir); repo != nil {
			return repo
		}
	}
	return nil
}

// Open returns the work tree at root, or nil if root is not the root of one.
func Open(root string) *Repo {
	dir := fsops.Join(root, vcs.GitName)
	switch info, _, _ := fsops.Lstat(dir); info.Kind {
	case fsops.Absent:
		return nil
	case fsops.Symlink:
		dir = fsops.Canonical(dir)
	case fsops.File:
		dir = ParseGitfile(root, readLine(dir))
	}
	if dir == "" || !exists(fsops.Join(dir, "HEAD")) {
		return nil
	}
	repo := &Repo{Root: root, gitDir: dir, commonDir: dir}
	if common := readLine(fsops.Join(dir, "commondir")); common != "" {
		repo.commonDir = resolvePath(dir, common)
	}
	return repo
}

// ParseGitfile returns the directory to which the content of the gitfile in root points, or "".
func ParseGitfile(root, content string) string {
	if target, found := strings.CutPrefix(strings.TrimRight(content, "\r\n"), "gitdir: "); found {
		return resolvePath(root, target)
	}
	return ""
}

// resolvePath returns the canonical form of a path that git stored relative to dir.
func resolvePath(dir, path string) string {
	return fsops.Canonical(fsops.MakeAbsolute(dir, path))
}

func (r *Repo) gitPath(name string) string    { return filepath.Join(r.gitDir, name) }
func (r *Repo) commonPath(name string) string { return filepath.Join(r.commonDir, name) }
