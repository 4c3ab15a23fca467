package snapshot

import (
	"context"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Reader reads snapshots, tree objects, tombstones and steps, and caches them. It is not safe for concurrent use.
// It keeps its first error, after which all results, also those of its views and nodes, are incomplete.
type Reader struct {
	// Viewer gives access to the journal. It may be replaced between reads.
	Viewer store.Viewer

	ctx          context.Context
	err          error
	decoded      map[fsops.Hash][]Item
	decodedCount int // of items
	// created has the tree objects that the journal may not have yet. Encoded, they take under half the memory.
	created map[fsops.Hash][]byte
	// largeEntries are decoded only once, since each of their paths may be a root.
	largeEntries map[uint64]*store.Entry
	tombstones   *Tombstones // nil until they are needed
}

// NewReader returns a reader that reads the journal through viewer.
func NewReader(ctx context.Context, viewer store.Viewer) *Reader {
	return &Reader{
		Viewer: viewer, ctx: ctx,
		decoded: map[fsops.Hash][]Item{}, created: map[fsops.Hash][]byte{}, largeEntries: map[uint64]*store.Entry{},
	}
}

// Err returns the reader's first error.
func (r *Reader) Err() error { return r.err }

// query returns the result of get, or the zero value if the reader has failed before.
func query[T any](r *Reader, get func(*store.Tx) (T, error)) (value T) {
	if r.err == nil {
		value, r.err = store.Get(r.Viewer, get)
	}
	return value
}

// ReadList decodes a content that is a list of records.
func ReadList[T any](viewer store.Viewer, content fsops.Content) (list []T, err error) {
	data, err := store.ReadAll(viewer, content)
	if err == nil && len(data) > 0 {
		err = store.Decode(data, &list)
	}
	return list, err
}
