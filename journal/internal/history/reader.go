package history

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"undofs/fsops"
	"undofs/internal/memo"
	"undofs/internal/progress"
	"undofs/journal/internal/renames"
	"undofs/journal/internal/store"
	"undofs/journal/internal/turns"
)

// PlannedID is the ID of the entry that an undo or a scan is about to record. It is greater than all other IDs.
const PlannedID = math.MaxUint64

// Reader reads the history up to LastID, and caches what it reads.
// It keeps its first error in Err; after that its methods return zero values.
type Reader struct {
	Context context.Context
	View    store.Viewer
	LastID  uint64 // the last ID assigned when the reader was created
	Err     error
	Renames *renames.Index
	// Rewound caches, by a file's current path, the steps that rewinds have cancelled. Package changes fills it.
	Rewound memo.Map[string, map[store.Ref]bool]

	prunedThrough uint64 // the changes up to this ID have lost all their contents
	undos         UndoState
	outside       outsideIndex
	turns         memo.Map[uint64, *turns.Turn]

	// By entry ID.
	entries      memo.Map[uint64, *store.Entry]
	reverters    memo.Map[uint64, map[int][]store.Ref]
	stepIndexes  memo.Map[uint64, stepIndex]
	droppedSteps memo.Map[uint64, []int]

	shortcuts        map[position]position         // the furthest position that moves are known to lead to
	copies           memo.Map[store.Ref, position] // by deletion
	plannedReverters map[store.Ref]store.Ref       // by the reverted step
}

// NewReader returns a reader that is valid while tx is open.
func NewReader(ctx context.Context, tx *store.Tx) *Reader {
	r := newEmptyReader(ctx)
	r.View, r.LastID, r.prunedThrough = tx.View, tx.LastID(), tx.Retention().PrunedThrough
	return r
}

// newEmptyReader returns a reader without a journal. Its View calls nothing, so every lookup gives the zero value.
func newEmptyReader(ctx context.Context) *Reader {
	r := &Reader{
		Context:          ctx,
		View:             func(func(*store.Tx) error) error { return nil },
		outside:          outsideIndex{newestID: map[string]uint64{}, before: PlannedID},
		entries:          map[uint64]*store.Entry{PlannedID: {ID: PlannedID}},
		shortcuts:        map[position]position{},
		plannedReverters: map[store.Ref]store.Ref{},
	}
	r.Renames, r.undos.Reader = renames.NewIndex(r), r
	return r
}

// RecordError sets r.Err to err unless it is already set, and reports whether r.Err is nil.
func (r *Reader) RecordError(err error) bool {
	if r.Err == nil {
		r.Err = err
	}
	return r.Err == nil
}

// queryStore returns the result of get, or the zero value after an error.
func queryStore[T any](r *Reader, get func(*store.Tx) (T, error)) (value T) {
	if r.Err != nil {
		return value
	}
	found, err := store.Get(r.View, get)
	if !r.RecordError(err) {
		return value
	}
	return found
}

// ReadContent returns the bytes of a saved content.
func (r *Reader) ReadContent(content fsops.Content) ([]byte, error) {
	return store.ReadAll(r.View, content)
}

// Entry returns the entry with the given ID, or nil.
func (r *Reader) Entry(id uint64) *store.Entry {
	return r.entries.Get(id, func() *store.Entry { return r.readEntry(id) })
}

// readEntry is Entry without adding to the cache, for long scans.
func (r *Reader) readEntry(id uint64) *store.Entry {
	if entry := r.entries[id]; entry != nil || !r.RecordError(progress.Step(r.Context)) {
		return entry
	}
	entry := queryStore(r, func(tx *store.Tx) (*store.Entry, error) { return tx.Entry(id) })
	if entry != nil && entry.Uncertain {
		r.applyVerdict(entry)
	}
	return entry
}

// CacheEntry adds entry to the cache of [Reader.Entry].
func (r *Reader) CacheEntry(entry *store.Entry) { r.entries[entry.ID] = entry }

// Step returns the step that ref names.
func (r *Reader) Step(ref store.Ref) store.Step {
	if entry := r.Entry(ref.ID); entry != nil && ref.Step < len(entry.Steps) {
		return entry.Steps[ref.Step]
	}
	r.RecordError(fmt.Errorf("the journal is corrupt: it refers to change %d, which is missing", ref.ID))
	return store.Step{}
}

// StepAt returns the step of entry at index.
func (r *Reader) StepAt(entry *store.Entry, index int) *RecordedStep {
	ref := store.Ref{ID: entry.ID, Step: index}
	return &RecordedStep{Step: entry.Steps[index], Entry: entry, Ref: ref, Dropped: r.IsDropped(ref)}
}

// Backward yields the entries below before that any of terms finds, newest first.
func (r *Reader) Backward(before uint64, terms ...store.Term) iter.Seq[*store.Entry] {
	return r.scan(before, func(id uint64) uint64 { return r.Previous(id, terms...) })
}

// Forward yields the entries above after that any of terms finds, oldest first.
func (r *Reader) Forward(after uint64, terms ...store.Term) iter.Seq[*store.Entry] {
	return r.scan(after, func(id uint64) uint64 {
		return queryStore(r, func(tx *store.Tx) (uint64, error) { return tx.Next(id, terms...) })
	})
}

func (r *Reader) scan(from uint64, advance func(id uint64) uint64) iter.Seq[*store.Entry] {
	return func(yield func(*store.Entry) bool) {
		for id := advance(from); id != 0 && id <= r.LastID; id = advance(id) {
			if entry := r.readEntry(id); entry != nil && !yield(entry) {
				return
			}
		}
	}
}

// Previous returns the highest entry ID below before that any of terms finds, or 0.
func (r *Reader) Previous(before uint64, terms ...store.Term) uint64 {
	return queryStore(r, func(tx *store.Tx) (uint64, error) { return tx.Previous(min(before, r.LastID+1), terms...) })
}

// IsDropped reports whether the contents of the step ref were pruned or forgotten.
func (r *Reader) IsDropped(ref store.Ref) bool {
	_, isListed := slices.BinarySearch(r.droppedSteps.Get(ref.ID, func() []int {
		return queryStore(r, func(tx *store.Tx) ([]int, error) { return tx.DroppedSteps(ref.ID) })
	}), ref.Step)
	return isListed || ref.ID <= r.prunedThrough
}
