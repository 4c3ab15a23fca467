package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"
)

// bucketID also identifies a bucket in the WAL, so a new one goes at the end.
// Its name goes in bucketNames, and in the latest step of package migrations.
type bucketID int

// The buckets. The packages above the store access the exported ones through a [Table].
const (
	stateBucket bucketID = iota
	entriesBucket
	indexBucket
	revertsBucket
	forgottenBucket
	checkpointsBucket
	snapshotsBucket
	chunksBucket
	contentsBucket

	Erased
	Timeline
	Calls
	Turns
	Sessions
	Projects
	Reviewed
	Confirmed
	Refs
	Commands
	Tombstones
	Decisions
	Comments

	bucketCount
)

var bucketNames = [bucketCount]string{
	"state", "entries", "index", "reverts", "forgotten", "checkpoints", "snapshots", "chunks", "contents",
	"erased", "timeline", "calls", "turns", "sessions", "projects", "reviewed", "confirmed",
	"refs", "commands", "tombstones", "decisions", "comments",
}

func numberKey(n uint64) []byte { return appendNumber(nil, n) }

func appendNumber(prefix []byte, n uint64) []byte {
	return binary.BigEndian.AppendUint64(slices.Clip(prefix), n)
}

// parseKeyID returns the number that follows prefix in key, or 0 if key has another form.
func parseKeyID(key, prefix []byte) uint64 {
	if number, found := bytes.CutPrefix(key, prefix); found && len(number) == 8 {
		return binary.BigEndian.Uint64(number)
	}
	return 0
}

// Strings are stored as bytes, since a file's name need not be UTF-8. The options are valid, so there is no error.
var (
	encoding = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{String: cbor.StringToByteString, Sort: cbor.SortBytewiseLexical}.EncMode()
		return mode
	})
	decoding = sync.OnceValue(func() cbor.DecMode {
		mode, _ := cbor.DecOptions{
			ByteStringToString: cbor.ByteStringToStringAllowed, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		}.DecMode()
		return mode
	})
)

// Encode returns the CBOR encoding that records use.
func Encode(value any) ([]byte, error) { return encoding().Marshal(value) }

// Decode reverses [Encode].
func Decode(data []byte, value any) error { return decoding().Unmarshal(data, value) }

const checksumSize = crc32.Size

func checksum(key, payload []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // built once, by the library
	return crc32.Update(crc32.Checksum(key, table), table, payload)
}

// appendChecksum appends a checksum to payload, since bbolt has none.
// It also covers the key, so that a value under the wrong key is invalid.
func appendChecksum(key, payload []byte) []byte {
	return binary.BigEndian.AppendUint32(payload, checksum(key, payload))
}

// verifyChecksum returns value without its checksum, or nil if that is invalid.
func verifyChecksum(key, value []byte) (payload []byte, valid bool) {
	size := len(value) - checksumSize
	if size < 0 || checksum(key, value[:size]) != binary.BigEndian.Uint32(value[size:]) {
		return nil, false
	}
	return value[:size], true
}

// save rejects a record that bbolt would reject, since in the WAL it would make every checkpoint fail.
func (tx *Tx) save(id bucketID, key []byte, record any) error {
	payload, err := Encode(record)
	if err != nil {
		return err
	}
	if len(key) == 0 || len(key) > bolt.MaxKeySize || len(payload) > bolt.MaxValueSize-checksumSize {
		return fmt.Errorf("%s cannot hold a key of %d bytes with a value of %d", bucketNames[id], len(key), len(payload))
	}
	tx.set(mutation{id, key, appendChecksum(key, payload)})
	return nil
}

func (tx *Tx) remove(id bucketID, key []byte) {
	if tx.has(id, key) {
		tx.set(mutation{id, key, nil})
	}
}

// load returns the record under key, or nil.
func (tx *Tx) load[T any](id bucketID, key []byte) (*T, error) {
	if value := tx.get(id, key); value != nil {
		return tx.parse[T](id, key, value)
	}
	return nil, nil
}

// loadOr returns the record under key, or fallback.
func (tx *Tx) loadOr[T any](id bucketID, key []byte, fallback T) (T, error) {
	record, err := tx.load[T](id, key)
	return *cmp.Or(record, &fallback), err
}

func (tx *Tx) parse[T any](id bucketID, key, value []byte) (*T, error) {
	record := new(T)
	if payload, valid := verifyChecksum(key, value); !valid || Decode(payload, record) != nil {
		return nil, tx.store.newCorruptRecordError(id, key)
	}
	return record, nil
}

func (s *Store) newCorruptRecordError(id bucketID, key []byte) error {
	if id == entriesBucket && len(key) == 8 {
		return s.newCorruptionError("the entry of change %d fails its checksum", parseKeyID(key, nil))
	}
	return s.newCorruptionError("record %.80q in %s fails its checksum", key, bucketNames[id])
}
