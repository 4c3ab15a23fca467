package stage

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/git"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// index is the plan for the index of one work tree.
type index struct {
	repo *git.Repo

	entries  map[string]git.Version // as read, by relative path
	contents map[string][]byte      // of the entries that files may need
	ignores  *git.Ignores

	updates map[string]git.Version // the zero Version removes an entry
	writes  []git.File

	result *types.Staged
}

// toRelative returns path as the index names it, or "" if it is outside the work tree.
func (x *index) toRelative(path string) string {
	if !fsops.Within(path, x.repo.Root) {
		return ""
	}
	return fsops.Relative(path, x.repo.Root)
}

// plan computes the new entries. With isHistoric, the selection includes work that was committed or replaced
// long ago, so work that is no longer in the work tree is not worth reporting.
func (x *index) plan(ctx context.Context, j *txn.Journal, files []*file, isHistoric bool) (err error) {
	if x.entries, err = x.repo.ReadIndexEntries(ctx); err != nil {
		return err
	}
	if isHistoric {
		files = slices.DeleteFunc(files, x.isUnmodified)
	}
	// A created file may take the path of a moved or deleted one, whose entry has to be removed first.
	isCreated := func(f *file) bool { return len(f.parts) > 0 && !f.parts[0].Steps[0].Before.Exists() }
	created := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !isCreated(f) })
	files = append(slices.DeleteFunc(files, isCreated), created...)

	needed := map[string]bool{}
	for _, f := range files {
		for _, name := range f.names {
			if mode := x.entries[x.toRelative(name)].Mode; mode == git.Plain || mode == git.Executable || mode == git.Symlink {
				needed[x.toRelative(name)] = true
			}
		}
	}
	if x.contents, err = x.repo.ReadStagedFiles(ctx, slices.Collect(maps.Keys(needed))); err != nil {
		return err
	}
	x.updates, x.ignores = map[string]git.Version{}, git.NewIgnores(x.repo.Root)
	read := func(content fsops.Content) ([]byte, error) { return store.ReadAll(j.Viewer(ctx), content) }
	var conflicts []types.UnstagedFile
	for _, f := range files {
		switch skipReason, conflict, err := x.planFile(read, f); {
		case err != nil:
			return err
		case conflict != "":
			conflicts = append(conflicts, types.UnstagedFile{Path: f.getCurrentPath(), Reason: conflict})
		case skipReason != "" && (!isHistoric || skipReason != reasonIgnored && skipReason != reasonGone):
			x.result.Skipped = append(x.result.Skipped, types.UnstagedFile{Path: f.getCurrentPath(), Reason: skipReason})
		}
	}
	if len(conflicts) > 0 {
		return &types.StageConflictError{Conflicts: conflicts}
	}
	return nil
}

// isUnmodified reports whether git's own record shows that f has nothing to stage.
func (x *index) isUnmodified(f *file) bool {
	info, _, err := fsops.Lstat(f.names[0])
	return len(f.names) == 1 && err == nil && x.repo.Index().LookupUnmodifiedBlob(x.toRelative(f.names[0]), info) != ""
}

// getVersion returns the entry at path, unless the plan has already used it for another file.
func (x *index) getVersion(path string) version {
	relative := x.toRelative(path)
	if _, isReplaced := x.updates[relative]; isReplaced {
		return version{}
	}
	return version{x.entries[relative].Mode, x.contents[relative]}
}

// findSource returns the index in f.names of the name under which the index has f, or -1. Several names have entries
// if f replaced another file, or another file took its path. Then it is the newest of those that are most like onDisk.
func (x *index) findSource(f *file, onDisk version) int {
	source, highest := -1, -1
	for i, name := range f.names {
		entry := x.getVersion(name)
		if !entry.exists() {
			continue
		}
		sharedLineCount := math.MaxInt
		if len(f.names) > 1 && !entry.hasContent(onDisk) {
			_, removed := diff.Lines(entry.content, onDisk.content).Stat()
			sharedLineCount = diff.CountLines(entry.content) - removed
		}
		if sharedLineCount >= highest {
			source, highest = i, sharedLineCount
		}
	}
	return source
}

// planFile plans the entry of f. It returns the reason why some of its work is skipped, or in conflict, if any is.
func (x *index) planFile(read changes.ContentReader, f *file) (skipReason, conflict string, err error) {
	path := f.getCurrentPath()
	if repo := git.Find(fsops.Parent(path)); repo == nil || repo.Root != x.repo.Root {
		return reasonElsewhere, "", nil
	}
	isTracked := slices.ContainsFunc(f.names, func(name string) bool { return x.getVersion(name).exists() })
	if !isTracked && (f.isIgnored || x.ignores.Ignored(path, fsops.File)) {
		return reasonIgnored, "", nil
	}
	onDisk, err := readFromDisk(path)
	if err != nil {
		return "", "", err
	}
	source := x.findSource(f, onDisk)
	var old version
	if source >= 0 {
		old = x.getVersion(f.names[source])
	}
	if old.mode == git.Unmerged || old.mode == git.Submodule {
		return "", reasonUnmerged, nil
	}
	oldPath, newPath := f.names[max(source, 0)], f.names[max(source, f.movedTo)]
	isMoved := old.exists() && oldPath != newPath
	if isMoved && !onDisk.exists() {
		if atOldPath, _ := readFromDisk(oldPath); atOldPath.hasContent(old) { // it was moved back
			return reasonGone, "", nil
		}
	}
	r := replay{read: read, parts: f.parts, original: old, onDisk: onDisk}
	if err := r.run(); err != nil || r.conflict != "" {
		return "", r.conflict, err
	}
	switch {
	case len(f.parts) == 0 && source < 0 && onDisk.exists():
		skipReason = reasonUntracked
	case isMoved && !x.getVersion(newPath).exists() && x.ignores.Ignored(newPath, fsops.File):
		skipReason = reasonIgnored
		r.result = version{} // as with `git add -A`, only the old path's removal is staged
	case r.isPartlyGone:
		skipReason = reasonGone
	}
	if r.result.isRegular() && x.repo.IgnoresFileMode() {
		r.result.mode = git.Plain
		if old.isRegular() {
			r.result.mode = old.mode
		}
	}
	x.setEntry(oldPath, newPath, old, r.result)
	return skipReason, "", nil
}

// setEntry plans to replace the entry old at oldPath with the entry updated at path.
func (x *index) setEntry(oldPath, path string, old, updated version) {
	if old.equal(updated) && (oldPath == path || !old.exists()) {
		return
	}
	staged := types.FileChange{Path: path, Action: types.Modified}
	switch {
	case !old.exists():
		staged.Action = types.Created
	case !updated.exists():
		staged.Path, staged.Action = oldPath, types.Deleted
	case oldPath != path:
		staged.From, staged.Action = oldPath, types.Moved
	}
	if lines := changes.CompareLines(old.content, updated.content); lines != nil {
		staged.Added, staged.Removed = diff.Lines(lines.Old, lines.New).Stat()
	}
	x.result.Files = append(x.result.Files, staged)
	if old.exists() {
		x.updates[x.toRelative(oldPath)] = git.Version{}
	}
	if updated.exists() {
		replaced := x.entries[x.toRelative(oldPath)].Blob
		x.writes = append(x.writes, git.File{Path: x.toRelative(path), Mode: updated.mode, Content: updated.content, Replaces: replaced})
	}
}

// write applies the plan. It fails if an entry has changed since it was read.
func (x *index) write(ctx context.Context) error {
	written, err := x.repo.WriteFiles(ctx, x.writes)
	if err != nil {
		return err
	}
	maps.Copy(x.updates, written)
	current, err := x.repo.ReadIndexEntries(ctx)
	if err != nil {
		return err
	}
	for path := range x.updates {
		if current[path] != x.entries[path] {
			return fmt.Errorf("another program staged %s meanwhile; nothing was staged", fsops.Join(x.repo.Root, path))
		}
	}
	return x.repo.SetIndexEntries(ctx, x.updates)
}

func readFromDisk(path string) (version, error) {
	info, target, err := fsops.Lstat(path)
	if err != nil || info.Kind != fsops.File {
		return version{toMode(info.Kind, info.Mode), []byte(target)}, fsops.IgnoreNotFound(err)
	}
	content, err := fsops.ReadFile(path, math.MaxInt32)
	return version{toMode(info.Kind, info.Mode), content}, err
}
