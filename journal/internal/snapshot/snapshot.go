package snapshot

import (
	"cmp"
	"math"
	"slices"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/journal/internal/store"
)

// Snapshot is the state of a root in one scan. Its tags are part of the journal's format.
type Snapshot struct {
	Root string `cbor:"1,keyasint"`
	// After is the ID of the last change that the snapshot includes.
	After uint64 `cbor:"2,keyasint,omitzero"`
	Time  int64  `cbor:"3,keyasint"` // Unix nanoseconds
	Item  Item   `cbor:"4,keyasint,omitzero"`
	// Clock is [fsops.FileClock] at the start of the scan.
	Clock int64 `cbor:"5,keyasint,omitzero"`
	// HeadStates are the HEAD states of the work trees in and around the root.
	HeadStates []git.HeadState `cbor:"6,keyasint,omitempty"`
	Kind       RootKind        `cbor:"7,keyasint,omitzero"`
}

// Position orders snapshots: by the last change that they include, and then by time.
type Position struct {
	After uint64
	// Time is in Unix nanoseconds. 0 selects the first snapshot after the change.
	Time int64
}

// Latest is later than every snapshot.
var Latest = Position{After: math.MaxUint64, Time: math.MaxInt64}

// Position returns the snapshot's position, or zero for a nil snapshot.
func (s *Snapshot) Position() Position {
	if s == nil {
		return Position{}
	}
	return Position{After: s.After, Time: s.Time}
}

// Compare returns a negative number if p is earlier than other, and a positive one if it is later.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.After, other.After), cmp.Compare(p.Time, other.Time))
}

var snapshotTable = store.Table[Snapshot]{Bucket: store.Timeline}

func makeRootKey(root string) string { return root + "\x00" }

func makeKey(root string, at Position) string {
	return makeRootKey(root) + store.NumberKey(at.After) + store.NumberKey(uint64(at.Time))
}

// Add stores snapshot as the newest of its root, even if the clock has gone back.
func Add(tx *store.Tx, snapshot *Snapshot) error {
	last, err := FindLast(tx, snapshot.Root, Latest)
	if err != nil {
		return err
	}
	if last != nil && last.After == snapshot.After {
		snapshot.Time = max(snapshot.Time, last.Time+1)
	}
	return snapshotTable.Put(tx, makeKey(snapshot.Root, snapshot.Position()), *snapshot)
}

// Delete removes a snapshot. The next compaction frees the contents that only it refers to.
func Delete(tx *store.Tx, snapshot Snapshot) error {
	return snapshotTable.Delete(tx, makeKey(snapshot.Root, snapshot.Position()))
}

// FindLast returns the newest snapshot of exactly root that is no later than at, or nil.
func FindLast(tx *store.Tx, root string, at Position) (*Snapshot, error) {
	if at.Time == 0 {
		if rows, err := snapshotTable.All(tx, makeRootKey(root)+store.NumberKey(at.After)); err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return &rows[0].Record, nil
		}
	}
	return snapshotTable.Before(tx, makeRootKey(root), makeKey(root, at)+"\x00")
}

// FindCovering returns the last snapshot up to at of path and of each of its ancestors, newest first.
func FindCovering(tx *store.Tx, path string, at Position) ([]*Snapshot, error) {
	found, err := findLastOfEach(tx, slices.Collect(fsops.Ancestors(path)), at)
	slices.SortStableFunc(found, func(a, b *Snapshot) int { return b.Position().Compare(a.Position()) })
	return found, err
}

func findLastOfEach(tx *store.Tx, roots []string, at Position) (found []*Snapshot, err error) {
	for _, root := range roots {
		if last, err := FindLast(tx, root, at); err != nil {
			return nil, err
		} else if last != nil {
			found = append(found, last)
		}
	}
	return found, nil
}

// ListRoots returns the sorted paths that have snapshots of their own.
func ListRoots(tx *store.Tx) ([]string, error) { return listRoots(tx, "") }

// listRoots is [ListRoots] for the paths that start with prefix.
func listRoots(tx *store.Tx, prefix string) (roots []string, err error) {
	const pastEveryName = "\xff\xff\xff\xff"
	for limit := prefix + pastEveryName; ; {
		last, err := snapshotTable.Before(tx, prefix, limit)
		if last == nil || err != nil {
			slices.Reverse(roots)
			return roots, err
		}
		roots = append(roots, last.Root)
		limit = makeRootKey(last.Root)
	}
}

// RenameRoots moves the snapshots of a renamed directory, and of the roots below it, to its new path.
func RenameRoots(tx *store.Tx, rename store.Rename) error {
	for _, prefix := range []string{makeRootKey(rename.From), fsops.Join(rename.From, "")} {
		rows, err := snapshotTable.All(tx, prefix)
		if err != nil {
			return err
		}
		for _, row := range rows {
			moved := row.Record
			if moved.After > rename.Through {
				continue
			}
			rename.Rebase(&moved.Root)
			for i := range moved.HeadStates {
				rename.Rebase(&moved.HeadStates[i].Root)
			}
			if err := cmp.Or(Delete(tx, row.Record), snapshotTable.Put(tx, makeKey(moved.Root, moved.Position()), moved)); err != nil {
				return err
			}
		}
	}
	return nil
}
