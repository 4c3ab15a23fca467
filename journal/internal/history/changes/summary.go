package changes

import (
	"iter"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/projects"
	"undofs/journal/types"
)

// Changeset is the changes of one session or turn, with their net effect.
type Changeset struct {
	Key    types.GroupKey
	Scope  types.Scope
	Counts types.ChangeCounts
	types.ChangesetStats

	entries []*store.Entry
	diff    *Diff
}

// ListChangesets yields the changesets of the groups that list finds in scope. It records its error in reader.
// A turn's changeset covers the whole git work tree that contains scope.Dir.
func ListChangesets(j *txn.Journal, reader *history.Reader, scope types.Scope, list history.GroupLister) iter.Seq[*Changeset] {
	return func(yield func(*Changeset) bool) {
		treeRoot := projects.FindRoot(scope.Dir)
		for key := range list(reader, scope) {
			query := key.Narrow(types.Query{Scope: scope})
			if key.Turn != 0 {
				query.Dir = treeRoot
			}
			changeset, err := readChangeset(j, reader, key, query)
			if !reader.RecordError(err) || changeset.Changes > 0 && !yield(changeset) {
				return
			}
		}
	}
}

// readChangeset computes the net effect of query, which selects the group key. It reads no contents of ignored or large files.
func readChangeset(j *txn.Journal, reader *history.Reader, key types.GroupKey, query types.Query) (c *Changeset, err error) {
	c = &Changeset{Key: key, Scope: query.Scope, entries: slices.Collect(SelectEntries(reader, query))}
	countedScope := query.Scope
	if key.Turn != 0 {
		countedScope.Dir = "" // a turn's changes beyond the directory are part of it
	}
	for _, entry := range c.entries {
		if change := reader.Change(entry, countedScope); change != nil {
			c.Counts.Add(change)
		}
	}
	if c.diff, err = buildNetDiff(j, reader, query, slices.Values(c.entries)); err != nil {
		return nil, err
	}
	c.ChangesetStats = types.ChangesetStats{
		Changes: c.Counts.Count, Undone: c.Counts.UndoneCount, SideEffects: c.diff.SideEffects, HasUndone: c.diff.HasUndone,
		Beyond: types.CountSkipped(c.diff.Skipped, types.SkipBeyond), Followed: types.CountSkipped(c.diff.Skipped, types.SkipFollowed),
	}
	ignored := slices.DeleteFunc(slices.Clone(c.diff.Files), func(file *types.FileDiff) bool { return !file.Ignored })
	others := slices.DeleteFunc(c.diff.Files, func(file *types.FileDiff) bool { return file.Ignored })
	others, err = c.diff.countLines(reader.ReadContent, others)
	c.diff.Files = slices.Concat(others, ignored)
	c.Totals, c.Ignored = types.SumFiles(others), types.SumFiles(ignored).Files
	return c, err
}

// IsActive reports whether the net effect includes anything that a call changed or destroyed.
// Undos do not count. Background changes count only in files that git does not ignore, and only until the first undo.
func (c *Changeset) IsActive() bool {
	isForeground, isBackground := map[uint64]bool{}, map[uint64]bool{}
	for _, entry := range c.entries {
		if entry.Kind() == store.KindChange && !entry.Outside {
			isForeground[entry.ID], isBackground[entry.ID] = !entry.Background, entry.Background && !c.HasUndone
		}
	}
	isWork := func(id uint64) bool { return isForeground[id] || isBackground[id] }
	return slices.ContainsFunc(c.diff.Files, func(file *types.FileDiff) bool {
		counts := !file.Ignored && file.Kind != fsops.Directory
		return slices.ContainsFunc(file.Changes, func(id uint64) bool { return isForeground[id] || counts && isBackground[id] })
	}) ||
		slices.ContainsFunc(c.diff.Skipped, func(skipped types.Skipped) bool { return isWork(skipped.Change) }) ||
		slices.ContainsFunc(c.diff.unlisted, func(step *history.RecordedStep) bool { return isWork(step.Ref.ID) })
}
