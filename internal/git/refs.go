package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// StashRef is the ref whose reflog lists the stash entries.
const StashRef = "refs/stash"

// Refs are the branches, tags and stash entries of a repository.
type Refs struct {
	// IDs has the object ID of each branch and tag, by its full name.
	IDs map[string]string
	// Stash has the commits of the stash entries, newest first.
	Stash []string
	// WorkTrees has the root of the work tree in which a branch is checked out, by the branch's full name.
	WorkTrees map[string]string
}

// CommonDir returns the directory with the refs and objects, which linked work trees share.
func (r *Repo) CommonDir() string { return r.commonDir }

// FingerprintRefs returns a value that changes whenever the result of [Repo.ReadRefs] does. It does not start git.
func (r *Repo) FingerprintRefs() []byte {
	hash := sha256.New()
	fmt.Fprint(hash, r.listReftables())
	for _, name := range []string{"packed-refs", StashRef, "logs/" + StashRef, "refs/heads", "refs/tags"} {
		_ = filepath.WalkDir(r.commonPath(name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				fmt.Fprint(hash, path, readFingerprint(path))
			}
			return nil
		})
	}
	return hash.Sum(nil)
}

// listReftables returns the names of the current tables, which change with every
// update of a ref. It returns "" unless the repository uses the reftable format.
func (r *Repo) listReftables() string {
	const name = "reftable/tables.list"
	tables := readFollowingSymlinks(r.commonPath(name), maxLineFile)
	if len(tables) > 0 && r.gitDir != r.commonDir {
		tables = append(tables, readFollowingSymlinks(r.gitPath(name), maxLineFile)...)
	}
	return string(tables)
}

// ReadRefs returns the current refs, without symbolic ones.
func (r *Repo) ReadRefs(ctx context.Context) (Refs, error) {
	const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)%00"
	output, err := r.run(ctx, "", "for-each-ref", format, "refs/heads", "refs/tags", StashRef)
	refs := Refs{IDs: map[string]string{}, WorkTrees: map[string]string{}}
	for record := range strings.SplitSeq(output, "\x00\n") {
		fields := strings.Split(record, "\x00")
		switch {
		case err != nil || len(fields) != 4 || fields[2] != "":
		case fields[0] == StashRef:
			var commits string
			commits, err = r.run(ctx, "", "rev-list", "--walk-reflogs", StashRef, "--")
			refs.Stash = strings.Fields(commits)
		default:
			refs.IDs[fields[0]] = fields[1]
			if fields[3] != "" {
				refs.WorkTrees[fields[0]] = resolvePath(r.Root, fields[3])
			}
		}
	}
	return refs, err
}

// Lookup returns the ID that the branch or tag name has. For [StashRef] it returns
// stashCommit if that is an entry of the stash. The result is "" if there is no such ref or entry.
func (r Refs) Lookup(name, stashCommit string) string {
	if name == StashRef && slices.Contains(r.Stash, stashCommit) {
		return stashCommit
	}
	return r.IDs[name]
}
