package renames

import (
	"iter"
	"math"
	"slices"
	"sort"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Source gives an [Index] access to the entries. It keeps its own errors, and returns zero values after one.
type Source interface {
	// Previous returns the highest entry ID below before that any of terms finds, or 0.
	Previous(before uint64, terms ...store.Term) uint64
	// Entry returns the entry with the given ID, or nil.
	Entry(id uint64) *store.Entry
}

// Removal is a step that vacates a path: a deletion, or a move from it.
type Removal struct {
	*store.Step
	Ref store.Ref
}

// Index finds the removals of paths. It reads entries on demand, newest first, and caches what it has read.
type Index struct {
	source   Source
	removals map[string][]Removal // by the vacated path, oldest first
	// searchedAbove has, for each path, the entry ID above which all its removals are in removals.
	searchedAbove map[string]uint64
	isIndexed     map[uint64]bool
	isIgnored     map[store.Ref]bool
}

// NewIndex returns an index of the entries in source.
func NewIndex(source Source) *Index {
	return &Index{
		source: source, removals: map[string][]Removal{}, searchedAbove: map[string]uint64{},
		isIndexed: map[uint64]bool{}, isIgnored: map[store.Ref]bool{},
	}
}

// Add indexes the steps of entry from firstStep on. The caller needs it only for an entry that source cannot find.
func (x *Index) Add(entry *store.Entry, firstStep int) {
	for i := firstStep; i < len(entry.Steps); i++ {
		removal := Removal{Step: &entry.Steps[i], Ref: store.Ref{ID: entry.ID, Step: i}}
		path := removal.From
		if removal.IsDelete() {
			path = removal.Path
		}
		if path != "" {
			x.removals[path] = slices.Insert(x.removals[path], countUpTo(x.removals[path], removal.Ref), removal)
		}
	}
}

// Ignore makes [Index.Next] and [Index.Follow] skip the step ref.
func (x *Index) Ignore(ref store.Ref) { x.isIgnored[ref] = true }

// Next returns the first step after since that deletes path, or moves it or one of its ancestors.
func (x *Index) Next(path string, since store.Ref) (first Removal, found bool) {
	for dir := range fsops.Ancestors(path) {
		removals := x.load(dir, max(since.ID, 1)-1)
		for _, removal := range removals[countUpTo(removals, since):] {
			happenedEarlier := removal.PrecedesID != 0 && removal.PrecedesID <= since.ID && since.ID < removal.Ref.ID
			if dir != path && !removal.IsMove() || happenedEarlier || x.isIgnored[removal.Ref] {
				continue
			}
			if !found || first.Ref.After(removal.Ref) {
				first, found = removal, true
			}
			break
		}
	}
	return first, found
}

// Follow yields each removal of the file that is at path after the step since, with its path after that removal.
// After a deletion it continues with whatever is next at that path.
func (x *Index) Follow(path string, since store.Ref) iter.Seq2[Removal, string] {
	return func(yield func(Removal, string) bool) {
		for removal, found := x.Next(path, since); found; removal, found = x.Next(path, removal.Ref) {
			if removal.IsMove() {
				path = fsops.Rebase(path, removal.From, removal.Path)
			}
			if !yield(removal, path) {
				return
			}
		}
	}
}

// Last returns the newest step that deleted exactly path or moved it away, or the zero step.
func (x *Index) Last(path string) store.Step {
	if removals := x.load(path, 0); len(removals) > 0 {
		return *removals[len(removals)-1].Step
	}
	return store.Step{}
}

// countUpTo returns the number of removals at or before ref.
func countUpTo(removals []Removal, ref store.Ref) int {
	return sort.Search(len(removals), func(i int) bool { return removals[i].Ref.After(ref) })
}

// load returns the removals of path, including at least all those in entries above afterID.
func (x *Index) load(path string, afterID uint64) []Removal {
	id, isSearched := x.searchedAbove[path]
	if !isSearched {
		id = x.source.Previous(math.MaxUint64, store.MovedOrDeleted(path))
	}
	// The search stops at the next older entry, not at afterID, so that lookups for the IDs in between need no search.
	for ; id > afterID; id = x.source.Previous(id, store.MovedOrDeleted(path)) {
		if entry := x.source.Entry(id); entry != nil && !x.isIndexed[id] {
			x.isIndexed[id] = true
			x.Add(entry, 0)
		}
	}
	x.searchedAbove[path] = id
	return x.removals[path]
}
