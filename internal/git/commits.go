package git

import (
	"context"
	"strings"
)

// Commit is a commit with the files that it changes.
type Commit struct {
	ID, Subject string
	// Deltas has its differences from its parent, by relative path.
	Deltas map[string]Delta
}

// IsAncestor reports whether the commit ancestor is descendant or one of its ancestors.
// It reports false if the repository no longer has one of them, or if git cannot be run.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, descendant string) bool {
	if ancestor == descendant || ancestor == "" {
		return true
	}
	if !IsObjectID(ancestor) || !IsObjectID(descendant) {
		return false
	}
	_, err := r.run(ctx, "", "merge-base", "--is-ancestor", ancestor, descendant)
	return err == nil
}

// IsComplete reports whether the repository has the object id and everything reachable from it.
func (r *Repo) IsComplete(ctx context.Context, id string) bool {
	// With --missing, which a partial clone needs, rev-list accepts a missing id itself.
	_, err := r.run(ctx, "", "cat-file", "-e", id)
	if err == nil {
		_, err = r.run(ctx, "", "rev-list", "--quiet", "--objects", "--missing=allow-promisor", id, "--not", "--all")
	}
	return err == nil
}

// ListCommits returns up to limit commits that to contains and from does not, newest
// first, without merges. from may be empty.
func (r *Repo) ListCommits(ctx context.Context, from, to string, limit int) (commits []Commit, err error) {
	revisions := strings.TrimPrefix(from+".."+to, "..")
	output, err := r.runLog(ctx, limit, "--no-merges", "--no-renames", "--root", "--raw", "--no-abbrev", "--format=/%H %s", revisions)
	// Only a commit's header starts with a slash: neither a raw record nor a relative path does.
	for _, record := range strings.Split("\x00"+output, "\x00/")[1:] {
		header, raw, _ := strings.Cut(record, "\x00")
		id, subject, _ := strings.Cut(header, " ")
		commits = append(commits, Commit{ID: id, Subject: subject, Deltas: parseRawDiff(raw)})
	}
	return commits, err
}

// FindRemoteBranch returns a remote-tracking branch that contains commit, such as "origin/main", or "".
func (r *Repo) FindRemoteBranch(ctx context.Context, commit string) string {
	const format = "--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)"
	first, _, _ := strings.Cut(r.runLine(ctx, "for-each-ref", format, "--contains", commit, "refs/remotes"), "\n")
	return first
}

// FindPushedBranch returns a remote-tracking branch named branch whose last update was a push of commit, or "".
func (r *Repo) FindPushedBranch(ctx context.Context, branch, commit string) string {
	for name := range strings.FieldsSeq(r.runLine(ctx, "for-each-ref", "--format=%(refname)", "refs/remotes/*/"+branch)) {
		if moves := r.queryReflog(ctx, name, "", 1); len(moves) == 1 && moves[0].To == commit && moves[0].Message == "update by push" {
			return strings.TrimPrefix(name, "refs/remotes/")
		}
	}
	return ""
}
