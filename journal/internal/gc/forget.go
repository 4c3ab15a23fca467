package gc

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/internal/spool"
	"undofs/journal/internal/capture"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
	"undofs/journal/internal/txn"
	"undofs/journal/reviewed"
	"undofs/journal/types"
)

// Forget erases every saved version of the files at or under the canonical path, under their earlier and later
// names too, and the saved git objects with those contents. The changes that touched the files stay, without their
// command lines and prompts. No scan saves those versions, or the current ones, again.
func Forget(ctx context.Context, j *txn.Journal, path string, confirm func(types.Removal) bool) error {
	e, err := planErasure(ctx, j, path)
	if err != nil || !confirm(e.removal) {
		return txn.IgnoreNoJournal(err)
	}
	// The files and the journal may have changed during confirm.
	if e, err = planErasure(ctx, j, path); err != nil {
		return err
	}
	if err := cmp.Or(applyDrops(ctx, j, e.listUpdates(j.Now())), spool.New(j.Dir).Erase(e.isMentionedIn)); err != nil {
		return err
	}
	return compact(ctx, j)
}

// erasure is the plan of one Forget.
type erasure struct {
	view    store.Viewer // valid only during planning
	path    string
	removal types.Removal

	erased   []version
	retained []version // the saved versions of other files

	tombstones memo.Map[fsops.Hash, *snapshot.Tombstone]
	names      map[string]bool
	changes    map[uint64][]int  // the changes that touched the files, each with its steps that lose their contents
	turns      map[uint64]uint64 // the turn of each of those changes
}

func planErasure(ctx context.Context, j *txn.Journal, path string) (*erasure, error) {
	e := &erasure{path: path, names: map[string]bool{}, changes: map[uint64][]int{}, turns: map[uint64]uint64{}}
	return e, j.Lease(ctx, func(lease *store.Lease) error {
		e.view = lease.View
		versions, listErr := listVersions(e.view)
		current, err := listDiskVersions(ctx, path)
		if err := cmp.Or(listErr, err); err != nil {
			return err
		}
		for i, isSelected := range selectVersions(path, versions) {
			if isSelected {
				e.add(versions[i])
			} else if versions[i].isSaved {
				e.retained = append(e.retained, versions[i])
			}
		}
		for _, v := range current {
			e.add(v)
		}
		e.addBlobIDs()
		e.addGitObjects()
		return cmp.Or(ctx.Err(), e.describeContents(), e.describeChanges())
	})
}

func (e *erasure) add(v version) {
	e.erased = append(e.erased, v)
	e.names[v.path] = true
	if id := v.step.ID; id != 0 {
		steps := e.changes[id]
		if v.isSaved {
			steps = append(steps, v.step.Step)
		}
		e.changes[id] = steps
	}
	if v.content.Size == 0 {
		return
	}
	tombstone := e.tombstones.Get(v.content.Hash, func() *snapshot.Tombstone { return new(snapshot.Tombstone) })
	tombstone.Paths = append(tombstone.Paths, v.path) // AddTombstone removes duplicates
	tombstone.Identities = append(tombstone.Identities, v.identity)
}

// addBlobIDs sets the git IDs of the contents that leave the journal. A content that
// another file keeps there gets none, since erasing its object would only break the saved repository.
func (e *erasure) addBlobIDs() {
	shared := map[fsops.Hash]bool{}
	for _, v := range e.retained {
		shared[v.content.Hash] = true
	}
	for _, v := range e.erased {
		tombstone := e.tombstones[v.content.Hash]
		if tombstone == nil || shared[v.content.Hash] || git.IsObjectFile(v.path) {
			continue
		}
		if repo := git.Find(fsops.Parent(v.path)); repo != nil {
			tombstone.GitDirs = append(tombstone.GitDirs, repo.CommonDir())
		}
		if tombstone.BlobIDs == nil {
			tombstone.BlobIDs = e.computeBlobIDs(v)
		}
	}
}

// computeBlobIDs returns nil if the bytes of v are neither in the journal nor on the disk.
func (e *erasure) computeBlobIDs(v version) []string {
	var reader io.Reader = store.NewReader(e.view, v.content)
	if !v.isSaved {
		file, _, err := fsops.Open(v.path)
		if err != nil {
			return nil
		}
		defer file.Close()
		reader = file
	}
	// With core.autocrlf or a text attribute, the blob has LF where the file has CRLF.
	const maxNormalizedSize = 1 << 20
	var text bytes.Buffer
	if v.content.Size <= maxNormalizedSize {
		reader = io.TeeReader(reader, &text)
	}
	digest := fsops.NewDigest()
	ids, err := git.ComputeBlobIDs(io.TeeReader(reader, digest), v.content.Size)
	if err != nil || digest.Content().Hash != v.content.Hash {
		return nil
	}
	if normalized := bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n")); len(normalized) < text.Len() {
		normalizedIDs, _ := git.ComputeBlobIDs(bytes.NewReader(normalized), int64(len(normalized)))
		ids = append(ids, normalizedIDs...)
	}
	return ids
}

// addGitObjects erases the saved loose objects and packs that have one of the blobs.
func (e *erasure) addGitObjects() {
	contentByPath := map[string]fsops.Content{}
	for _, v := range e.retained {
		contentByPath[v.path] = v.content
	}
	readIndex := func(path string) ([]byte, error) { return store.ReadAll(e.view, contentByPath[path]) }
	blobs, gitDirs := snapshot.NewTombstones(maps.Clone(e.tombstones)), map[string]bool{}
	e.retained = slices.DeleteFunc(e.retained, func(v version) bool {
		if !blobs.CoverObjectFile(v.path, readIndex) {
			return false
		}
		e.add(v)
		gitDirs[fsops.Parent(fsops.Parent(fsops.Parent(v.path)))] = true
		return true
	})
	e.removal.Repositories = slices.Sorted(maps.Keys(gitDirs))
}

// describeContents lists the files that lose contents, and the other files that keep equal ones.
func (e *erasure) describeContents() (err error) {
	paths, copies, isCopied := map[string]bool{}, map[string]bool{}, map[fsops.Hash]bool{}
	for _, v := range e.retained {
		if e.tombstones[v.content.Hash] != nil {
			copies[v.path], isCopied[v.content.Hash] = true, true
		}
	}
	freed := store.NewContentSet()
	for _, v := range e.erased {
		if v.isSaved {
			paths[v.path] = true
		}
		if v.isSaved && !isCopied[v.content.Hash] && err == nil {
			err = freed.Add(e.view, v.content)
		}
	}
	e.removal.Bytes, e.removal.Paths, e.removal.Copies = freed.Bytes, slices.Sorted(maps.Keys(paths)), slices.Sorted(maps.Keys(copies))
	return err
}

// describeChanges counts the changes that lose contents or text, and finds their turns.
func (e *erasure) describeChanges() (err error) {
	for id, steps := range e.changes {
		if len(steps) > 0 {
			e.removal.Changes++
		}
		err := e.view(func(tx *store.Tx) error {
			entry, err := tx.Entry(id)
			if entry == nil {
				return err
			}
			e.turns[id] = entry.Turn
			turn, err := turns.Get(tx, entry.Turn)
			if entry.Command != "" || turn != nil && turn.Prompt != "" {
				e.removal.Commands++
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	isErased := func(content fsops.Content) bool { return e.tombstones[content.Hash] != nil }
	e.removal.Deferred, err = findDeferred(e.view, func(p *store.Pending) bool { return slices.ContainsFunc(p.Contents(), isErased) })
	return err
}

// listUpdates puts the tombstones first, so that no concurrent scan records a change with the erased contents.
func (e *erasure) listUpdates(now time.Time) (updates []func(*store.Tx) error) {
	for hash, tombstone := range e.tombstones {
		updates = append(updates, func(tx *store.Tx) error { return snapshot.AddTombstone(tx, hash, *tombstone) })
	}
	updates = append(updates, func(tx *store.Tx) error { return abandonDeferred(tx, e.removal.Deferred) })
	for id, steps := range e.changes {
		updates = append(updates, func(tx *store.Tx) error { return cmp.Or(tx.DropSteps(id, steps), turns.ErasePrompt(tx, e.turns[id])) })
	}
	return append(updates,
		func(tx *store.Tx) error { return tx.EraseCommands(slices.Sorted(maps.Keys(e.changes)), now) },
		func(tx *store.Tx) error { return reviewed.Forget(tx, func(path string) bool { return e.names[path] }) },
		func(tx *store.Tx) error { return turns.EraseCommands(tx, e.path) },
		func(tx *store.Tx) error { return capture.EraseCommands(tx, e.path) })
}

// isMentionedIn reports whether text contains the base name of an erased file.
func (e *erasure) isMentionedIn(text string) bool {
	for name := range e.names {
		if strings.Contains(text, filepath.Base(name)) {
			return true
		}
	}
	return false
}
