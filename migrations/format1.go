package migrations

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"
)

// Format 1 stored the progress of its newest commit in this file beside the database.
const progressName = "progress"

// The progress values that are not a number of batches.
const (
	progressComplete   = math.MaxUint32
	progressApplied    = math.MaxUint32 - 1
	progressNotStarted = math.MaxUint32 - 2
	progressLost       = math.MaxUint32 - 3 // the file of progress is missing or corrupt
)

// RemoveOldFiles removes the files in dir that only older formats used. Call it once the upgrade is durable.
func RemoveOldFiles(dir string) { _ = os.Remove(filepath.Join(dir, progressName)) }

// convertFormat1 adds format 2's buckets, and moves into records what its WAL must be able to modify: the progress of
// an unfinished commit, which was in a file, and the last chunk number, which was bbolt's sequence.
// Format 1's snapshots are stored as contents, so the journal converts them itself.
func convertFormat1(tx *bolt.Tx) error {
	const pendingIDField, lastChunkField = 5, 8
	err := createBuckets("erased", "timeline", "calls", "turns", "sessions", "projects", "reviewed", "confirmed")(tx)
	state := tx.Bucket([]byte("state"))
	if err != nil || state.Get([]byte("head")) == nil {
		return err
	}
	head, err := loadFields(state, "head")
	if err != nil {
		return err
	}
	if id, isPending := head[pendingIDField].(uint64); isPending {
		err = convertPending(state, id)
	}
	delete(head, pendingIDField)
	head[lastChunkField] = tx.Bucket([]byte("chunks")).Sequence()
	return errors.Join(err, saveRecord(state, []byte("head"), head))
}

// convertPending deletes the pending record of commit id if it is complete, and otherwise stores it with its progress.
func convertPending(state *bolt.Bucket, id uint64) error {
	const batchesField, retainedField = 3, 5
	markedID, progress, err := readProgress(filepath.Dir(state.Tx().DB().Path()))
	if err != nil || markedID > id || markedID == id && progress == progressComplete {
		return errors.Join(err, state.Delete([]byte("pending")))
	}
	pending, err := loadFields(state, "pending")
	switch {
	case progress == progressLost && pending[retainedField] == nil:
		progress = progressApplied // since the commit may have been acknowledged
	case progress == progressLost: // its rollback had started
		batches, _ := pending[batchesField].([]any)
		progress = uint32(len(batches))
	case markedID < id:
		progress = progressNotStarted
	}
	return errors.Join(err,
		state.Delete([]byte("pending")),
		saveRecord(state, binary.BigEndian.AppendUint64([]byte("pending "), id), pending),
		saveRecord(state, binary.BigEndian.AppendUint64([]byte("stage "), id), progress))
}

func readProgress(dir string) (id uint64, progress uint32, err error) {
	data, err := os.ReadFile(filepath.Join(dir, progressName))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, progressLost, nil
	}
	if len(data) != 16 || !slices.Equal(data, appendChecksum(nil, data[:12])) {
		return 0, progressLost, err
	}
	return binary.BigEndian.Uint64(data), binary.BigEndian.Uint32(data[8:]), nil
}

// loadFields decodes a record without knowing its type.
func loadFields(bucket *bolt.Bucket, key string) (fields map[int]any, err error) {
	value := bucket.Get([]byte(key))
	payload := value[:max(len(value)-crc32.Size, 0)]
	decoding, _ := cbor.DecOptions{MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32}.DecMode() // they are valid
	if !slices.Equal(value, appendChecksum([]byte(key), payload)) || decoding.Unmarshal(payload, &fields) != nil {
		return nil, fmt.Errorf("record %q %w", key, ErrCorrupt)
	}
	return fields, nil
}

func saveRecord(bucket *bolt.Bucket, key []byte, record any) error {
	payload, err := cbor.Marshal(record)
	if err != nil {
		return err
	}
	return bucket.Put(key, appendChecksum(key, payload))
}

func appendChecksum(key, payload []byte) []byte {
	sum := crc32.Checksum(slices.Concat(key, payload), crc32.MakeTable(crc32.Castagnoli))
	return binary.BigEndian.AppendUint32(slices.Clone(payload), sum)
}
