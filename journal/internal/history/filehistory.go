package history

import (
	"cmp"
	"iter"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// stepIndex has the indexes of one entry's steps other than moves.
type stepIndex struct {
	byPath        map[string][]int
	createdByHash map[fsops.Hash][]int // only new files that are not empty
	hasMoves      bool
}

func (r *Reader) indexSteps(entry *store.Entry) stepIndex {
	return r.stepIndexes.Get(entry.ID, func() stepIndex {
		r.CacheEntry(entry)
		index := stepIndex{byPath: map[string][]int{}, createdByHash: map[fsops.Hash][]int{}}
		for i, step := range entry.Steps {
			if step.IsMove() {
				index.hasMoves = true
				continue
			}
			index.byPath[step.Path] = append(index.byPath[step.Path], i)
			if content := step.After.Content; !step.Before.Exists() && content.Size > 0 {
				index.createdByHash[content.Hash] = append(index.createdByHash[content.Hash], i)
			}
		}
		return index
	})
}

// FileHistory yields each step that wrote or moved the file now at path, newest first.
func (r *Reader) FileHistory(path string) iter.Seq[*RecordedStep] {
	return func(yield func(*RecordedStep) bool) {
		for id := r.Previous(PlannedID, TermsAround(path)...); id != 0; id = r.Previous(id, TermsAround(path)...) {
			entry := cmp.Or(r.Entry(id), &store.Entry{})
			start, end := 0, len(entry.Steps)
			if index := r.indexSteps(entry); !index.hasMoves && len(index.byPath[path]) > 0 {
				start = slices.Min(index.byPath[path])
				end = slices.Max(index.byPath[path]) + 1
			}
			for i := end - 1; i >= start; i-- {
				step := &entry.Steps[i]
				if step.Path == path && !yield(r.StepAt(entry, i)) {
					return
				} else if step.IsMove() {
					path = fsops.Rebase(path, step.Path, step.From)
				}
			}
		}
	}
}

// TermsAround returns the index terms of the entries that touch path or move one of its ancestors.
func TermsAround(path string) []store.Term {
	terms := []store.Term{store.Under(path)}
	for dir := range fsops.Ancestors(fsops.Parent(path)) {
		terms = append(terms, store.MovedOrDeleted(dir))
	}
	return terms
}

// outsideIndex has, for each path, the newest outside entry with a step on it, among the entries from before on.
type outsideIndex struct {
	newestID map[string]uint64
	before   uint64
}

// HasOutsideStepAfter reports whether an outside entry with an ID above id has a step on path.
func (r *Reader) HasOutsideStepAfter(path string, id uint64) bool {
	for r.outside.before > id {
		r.outside.before = r.Previous(r.outside.before, store.InSession(types.OutsideSession))
		if entry := r.readEntry(r.outside.before); entry != nil {
			for _, step := range entry.Steps {
				r.outside.newestID[step.Path] = max(r.outside.newestID[step.Path], entry.ID)
			}
		}
	}
	return r.outside.newestID[path] > id
}
