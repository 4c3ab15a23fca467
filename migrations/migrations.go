// Package migrations creates the journal's format and brings older ones up to date.
//
// A new format is one more step at the end of steps, and one more sample
// journal in testdata, which every later version must open whole.
package migrations

import (
	"encoding/binary"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// A step turns the format before it into the next: steps[0] makes format 1 from an empty file.
type step func(*bolt.Tx) error

// No step changes an entry, so IDs and the hash chain are preserved.
var steps = [...]step{
	createBuckets("state", "entries", "index", "reverts", "forgotten", "checkpoints", "snapshots", "chunks", "contents"),
	convertFormat1,
	createBuckets("refs", "commands", "tombstones", "decisions", "comments"),
}

func createBuckets(names ...string) step {
	return func(tx *bolt.Tx) error {
		for _, name := range names {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	}
}

// Latest is the format that this version writes.
const Latest = len(steps)

// The version has a bucket of its own, so that every release can find it.
var formatBucket, versionKey = []byte("format"), []byte("version")

// ErrCorrupt means that the format version, or a record that a step has to convert, is missing or corrupt.
var ErrCorrupt = errors.New("is missing or corrupt")

// NewerError means that a later release wrote the journal.
type NewerError struct{ Found int }

func (e *NewerError) Error() string {
	return fmt.Sprintf("the journal has format %d, but this undofs knows formats up to %d", e.Found, Latest)
}

// IsOutdated reports whether a journal needs [Upgrade]. It fails for a newer format, or a database without one.
func IsOutdated(tx *bolt.Tx) (bool, error) {
	version := readVersion(tx)
	switch {
	case version == 0:
		return false, fmt.Errorf("its database's format version %w", ErrCorrupt)
	case version > Latest:
		return false, &NewerError{version}
	}
	return version < Latest, nil
}

// Upgrade brings an empty database or an outdated journal to the latest format. It changes nothing
// but tx, so a journal that cannot be written to is read through a tx that is never committed.
func Upgrade(tx *bolt.Tx) error { return runSteps(tx, steps[:]) }

func readVersion(tx *bolt.Tx) int {
	if bucket := tx.Bucket(formatBucket); bucket != nil && len(bucket.Get(versionKey)) == 4 {
		return int(binary.BigEndian.Uint32(bucket.Get(versionKey)))
	}
	return 0
}

func runSteps(tx *bolt.Tx, steps []step) error {
	bucket, err := tx.CreateBucketIfNotExists(formatBucket)
	for version := readVersion(tx); err == nil && version < len(steps); version++ {
		if err := steps[version](tx); err != nil {
			return fmt.Errorf("migrating to format %d: %w", version+1, err)
		}
		err = bucket.Put(versionKey, binary.BigEndian.AppendUint32(nil, uint32(version+1)))
	}
	return err
}
