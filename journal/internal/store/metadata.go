package store

import (
	"math"
	"slices"
	"time"

	"undofs/fsops"
)

// Checkpoint is a user's name for a point in the history. It is unrelated to [Tx.CheckpointWAL].
type Checkpoint struct {
	Name    string   `cbor:"1,keyasint"`
	After   uint64   `cbor:"2,keyasint"` // the last ID assigned before it
	Time    int64    `cbor:"3,keyasint"`
	Session string   `cbor:"4,keyasint"`
	Dirs    []string `cbor:"5,keyasint"` // where it was set
}

// AddCheckpoint stores a checkpoint.
func (tx *Tx) AddCheckpoint(checkpoint Checkpoint) error {
	return tx.run(func() error {
		last := tx.findIDBefore(checkpointsBucket, nil, math.MaxUint64)
		return tx.save(checkpointsBucket, numberKey(last+1), checkpoint)
	})
}

// Checkpoints returns every checkpoint, oldest first.
func (tx *Tx) Checkpoints() ([]Checkpoint, error) {
	checkpoints, err := Table[Checkpoint]{Bucket: checkpointsBucket}.Values(tx)
	for _, checkpoint := range checkpoints {
		for i, dir := range checkpoint.Dirs {
			checkpoint.Dirs[i] = tx.renames.currentPath(dir, checkpoint.After)
		}
	}
	return checkpoints, err
}

// LegacySnapshot is format 1's pointer to the tree object of a baseline or of an open call.
type LegacySnapshot struct {
	Key   string        `cbor:"1,keyasint"`
	Root  string        `cbor:"2,keyasint"`
	Tree  fsops.Content `cbor:"3,keyasint"`
	After uint64        `cbor:"4,keyasint"` // the last ID assigned before it
	Time  int64         `cbor:"5,keyasint"`
}

// LegacySnapshots has format 1's snapshots by [LegacySnapshot.Key], until they are converted.
var LegacySnapshots = Table[LegacySnapshot]{Bucket: snapshotsBucket}

// Retention is the state of garbage collection.
type Retention struct {
	PrunedThrough   uint64 `cbor:"1,keyasint,omitzero"` // the entries up to this ID have lost their contents
	LastAttempt     int64  `cbor:"2,keyasint,omitzero"` // when automatic retention last started, in Unix nanoseconds
	NeedsCompaction bool   `cbor:"3,keyasint,omitzero"` // the file holds contents that nothing refers to
	DropCount       uint64 `cbor:"4,keyasint,omitzero"` // incremented whenever something is marked as dropped
	LastSize        int64  `cbor:"5,keyasint,omitzero"` // the journal's size when retention last started or ended
	ExceededLimit   int64  `cbor:"6,keyasint,omitzero"` // the size limit that the last prune could not meet, or 0
	LastWarning     int64  `cbor:"7,keyasint,omitzero"` // when ExceededLimit was last reported, in Unix nanoseconds

	Override RetentionOverride `cbor:"8,keyasint,omitzero"`
}

// RetentionOverride has the largest retention limits that any process was given by flags.
type RetentionOverride struct {
	KeepFor   time.Duration `cbor:"1,keyasint,omitzero"`
	KeepBytes int64         `cbor:"2,keyasint,omitzero"`
	Expiry    int64         `cbor:"3,keyasint,omitzero"` // in Unix seconds
}

// IsActive reports whether the override applies at now.
func (o RetentionOverride) IsActive(now time.Time) bool { return now.Unix() < o.Expiry }

// Retention returns the state of garbage collection.
func (tx *Tx) Retention() Retention { return tx.head.Retention }

// UpdateRetention calls update to modify the state of garbage collection.
func (tx *Tx) UpdateRetention(update func(*Retention)) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	update(&tx.head.Retention)
	tx.wroteRecords = true
}

// DroppedSteps returns the steps of an entry whose contents were erased, in order.
func (tx *Tx) DroppedSteps(id uint64) ([]int, error) {
	return tx.read(func() ([]int, error) { return tx.loadOr(forgottenBucket, numberKey(id), []int(nil)) })
}

// DropSteps adds steps to those of entry id whose contents are erased.
func (tx *Tx) DropSteps(id uint64, steps []int) error {
	all, err := tx.DroppedSteps(id)
	if err != nil || len(steps) == 0 {
		return err
	}
	all = append(all, steps...)
	slices.Sort(all)
	return Table[[]int]{Bucket: forgottenBucket}.Put(tx, NumberKey(id), slices.Compact(all))
}

// Size returns the journal's size in bytes at the start of the transaction.
func (tx *Tx) Size() int64 { return tx.size }
