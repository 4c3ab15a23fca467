package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// undoMessage is the reflog message of every branch update made here.
const undoMessage = "undofs: undo"

// SetRef changes the ref name from the object ID from to the ID to, where "" means that
// the ref does not exist. It fails if the ref is not at from. For [StashRef] it adds the
// entry to on top of the stash, or drops the entry from.
func (r *Repo) SetRef(ctx context.Context, name, from, to string) error {
	if name == StashRef {
		return r.setStashEntry(ctx, from, to)
	}
	_, err := r.run(ctx, "", "update-ref", "--no-deref", "-m", undoMessage, name, cmp.Or(to, r.getZeroID()), from)
	return err
}

// getZeroID returns the object ID that deletes a ref or an index entry.
func (r *Repo) getZeroID() string { return strings.Repeat("0", 2*r.config().idSize) }

func (r *Repo) setStashEntry(ctx context.Context, from, to string) error {
	if to != "" {
		subject, err := r.runLog(ctx, 1, "--format=%s", to)
		if err == nil {
			_, err = r.run(ctx, "", "update-ref", "--create-reflog", "-m", strings.TrimSuffix(subject, "\x00"), StashRef, to)
		}
		return err
	}
	refs, err := r.ReadRefs(ctx)
	if err != nil {
		return err
	}
	index := slices.Index(refs.Stash, from)
	if index < 0 {
		return fmt.Errorf("the stash of %s has no entry %.10s", r.Root, from)
	}
	_, err = r.run(ctx, "", "stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", index))
	return err
}

// SetIndexEntries sets the index entries of the given relative paths. The zero Version removes an entry.
func (r *Repo) SetIndexEntries(ctx context.Context, entries map[string]Version) error {
	if len(entries) == 0 {
		return nil
	}
	// Removals come first, since a file may replace a directory of the same name.
	var removals, additions strings.Builder
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		if version := entries[path]; version == (Version{}) {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", r.getZeroID(), path)
		} else {
			fmt.Fprintf(&additions, "%s\t%s\x00", version, path)
		}
	}
	_, err := r.run(ctx, removals.String()+additions.String(), "update-index", "-z", "--index-info")
	return err
}

// IsIndexLocked reports whether git's lock file for the index exists.
func (r *Repo) IsIndexLocked() bool { return exists(r.IndexFile() + ".lock") }

// WriteBlobs adds contents to the object database, unfiltered, and returns their IDs.
func (r *Repo) WriteBlobs(ctx context.Context, contents ...[]byte) ([]string, error) {
	var input strings.Builder
	for _, content := range contents {
		fmt.Fprintf(&input, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(content), content)
	}
	ids, err := r.run(ctx, input.String(), "fast-import", "--quiet")
	return strings.Fields(ids), err
}

// ImportObjects adds the objects that are reachable from ids, and from no ref. export copies a repository's objects directory into dir.
func (r *Repo) ImportObjects(ctx context.Context, ids []string, export func(dir string) error) error {
	// git gc removes a directory with this prefix if a crash leaves it behind.
	objectsDir, err := os.MkdirTemp(r.commonPath("objects"), "tmp_objdir-undofs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(objectsDir)
	tips, err := r.run(ctx, "", "for-each-ref", "--format=^%(objectname)")
	if err = cmp.Or(err, export(objectsDir)); err != nil {
		return err
	}
	// No timeout applies, since the work grows with the size of the objects.
	cmd := r.newCommand(ctx, "pack-objects", "--quiet", "--revs", filepath.Join(r.commonDir, "objects", "pack", "pack"))
	if strings.ContainsRune(objectsDir, os.PathListSeparator) {
		objectsDir = strconv.Quote(objectsDir)
	}
	cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objectsDir)
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n" + tips)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git pack-objects in %s: %w: %s", r.Root, err, bytes.TrimSpace(output))
	}
	return nil
}

// ListUpdatedDirs returns the directories in which git renames or removes a file to
// update the ref name or the index. git syncs the files that it writes, but not these.
func (r *Repo) ListUpdatedDirs(name string) []string {
	return []string{r.gitDir, r.commonDir, r.commonPath("reftable"), filepath.Dir(r.commonPath(name))}
}
