package git

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
)

// Head is the commit and branch that a work tree has checked out.
type Head struct {
	Commit string // empty before the first commit
	Branch string // empty if HEAD is detached
}

// BranchPrefix starts the full name of every branch.
const BranchPrefix = "refs/heads/"

// Head returns the current HEAD.
func (r *Repo) Head() Head {
	if tables := r.listReftables(); tables != "" {
		return getCached(r.gitDir+tables, nil, r.queryHead)
	}
	line := readLine(r.gitPath("HEAD"))
	if IsObjectID(line) {
		return Head{Commit: line}
	}
	ref := strings.TrimPrefix(line, "ref: ")
	// A repository with another ref format has a HEAD file that names an invalid branch.
	if ref == BranchPrefix+".invalid" || !fs.ValidPath(ref) || !strings.HasPrefix(ref, "refs/") {
		return r.queryHead()
	}
	commit := readLine(r.commonPath(filepath.FromSlash(ref)))
	if commit == "" {
		commit = r.readPackedRef(ref)
	}
	if commit != "" && !IsObjectID(commit) {
		return r.queryHead()
	}
	return Head{Commit: commit, Branch: strings.TrimPrefix(ref, BranchPrefix)}
}

func (r *Repo) queryHead() Head {
	ctx := context.Background()
	return Head{
		Commit: r.runLine(ctx, "rev-parse", "--quiet", "--verify", "HEAD"),
		Branch: strings.TrimPrefix(r.runLine(ctx, "symbolic-ref", "--quiet", "HEAD"), BranchPrefix),
	}
}

func (r *Repo) readPackedRef(ref string) (commit string) {
	path := r.commonPath("packed-refs")
	refs := getCached("", []string{path}, func() string { return string(readFollowingSymlinks(path, maxListFile)) })
	before, _, found := strings.Cut(refs, " "+ref+"\n")
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// IsObjectID reports whether text is a full object ID. No other text from a file is passed to git.
func IsObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
