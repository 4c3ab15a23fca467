package store

import (
	"github.com/tidwall/btree"
	bolt "go.etcd.io/bbolt"

	"bytes"
	"encoding/binary"
	"iter"
)

// memtable has each bucket's modified records. A nil value is a deletion.
type memtable [bucketCount]btree.Map[string, []byte]

// moveTo empties m into tx. It writes in key order, since bbolt inserts unsorted keys in quadratic time.
func (m *memtable) moveTo(tx *bolt.Tx) (err error) {
	for id := bucketID(0); id < bucketCount && err == nil; id++ {
		m[id].Scan(func(key string, value []byte) bool {
			bucket := tx.Bucket([]byte(bucketNames[id]))
			if bucket != nil && (id == entriesBucket || id == chunksBucket) {
				bucket.FillPercent = 1 // keys only increase, so pages need no space for inserts
			}
			if value == nil {
				err = bucket.Delete([]byte(key))
			} else {
				err = bucket.Put([]byte(key), value)
			}
			return err == nil
		})
	}
	*m = memtable{}
	return err
}

// mutation sets one record or, with a nil value, removes it.
type mutation struct {
	bucket     bucketID
	key, value []byte
}

// appendTo appends the mutation's WAL encoding to payload.
func (c mutation) appendTo(payload []byte) []byte {
	valueCode := 0
	if c.value != nil {
		valueCode = len(c.value) + 1
	}
	payload = append(payload, byte(c.bucket))
	payload = binary.AppendUvarint(payload, uint64(len(c.key)))
	payload = binary.AppendUvarint(payload, uint64(valueCode))
	return append(append(payload, c.key...), c.value...)
}

// parseMutation decodes the first mutation of payload.
func parseMutation(payload []byte) (c mutation, rest []byte, ok bool) {
	c.bucket = bucketID(payload[0])
	rest = payload[1:]
	var lengths [2]uint64
	for i := range lengths {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)) {
			return c, nil, false
		}
		lengths[i] = length
		rest = rest[n:]
	}
	keyEnd, valueCode := lengths[0], lengths[1]
	end := keyEnd + max(valueCode, 1) - 1
	if c.bucket >= bucketCount || end > uint64(len(rest)) {
		return c, nil, false
	}
	c.key = rest[:keyEnd]
	if valueCode > 0 {
		c.value = rest[keyEnd:end:end]
	}
	return c, rest[end:], true
}

func (v *readState) apply(c mutation) {
	if c.bucket == entriesBucket {
		v.tail = nil
	}
	if c.value == nil && !v.isStored(c.bucket, c.key) {
		v.memtable[c.bucket].Delete(string(c.key)) // it was added and deleted within the WAL
		return
	}
	v.memtable[c.bucket].Set(string(c.key), c.value)
}

func (v *readState) isStored(id bucketID, key []byte) bool {
	found, _ := v.database.bucket(id).Cursor().Seek(key)
	return bytes.Equal(found, key)
}

// has reports whether a record exists. Unlike get, it works for an empty value.
func (v *readState) has(id bucketID, key []byte) bool {
	if value, changed := v.memtable[id].Get(string(key)); changed {
		return value != nil
	}
	return v.isStored(id, key)
}

// get returns a record's value, or nil. Every slice read from the state is valid until [Tx.run] returns.
func (v *readState) get(id bucketID, key []byte) []byte {
	if value, changed := v.memtable[id].Get(string(key)); changed {
		return value
	}
	value := v.database.bucket(id).Get(key)
	v.database.mappedBytes += len(value)
	return value
}

// within yields the records whose keys start with prefix, in order.
func (v *readState) within(id bucketID, prefix []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for key, value := range v.ascend(id, prefix) {
			if !bytes.HasPrefix(key, prefix) || !yield(key, value) {
				return
			}
		}
	}
}

// ascend yields a bucket's records in order, starting at from. The bucket must not be modified meanwhile.
func (v *readState) ascend(id bucketID, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		stored, changed := v.database.bucket(id).Cursor(), v.memtable[id].Iter()
		key, value := stored.Seek(from)
		for hasChanged := changed.Seek(string(from)); key != nil || hasChanged; {
			if !hasChanged || key != nil && string(key) < changed.Key() {
				if !yield(key, value) {
					return
				}
				key, value = stored.Next()
				continue
			}
			if changed.Value() != nil && !yield([]byte(changed.Key()), changed.Value()) {
				return
			}
			if string(key) == changed.Key() {
				key, value = stored.Next()
			}
			hasChanged = changed.Next()
		}
	}
}

// findBefore returns the last record whose key sorts before limit, or nils.
func (v *readState) findBefore(id bucketID, limit []byte) (key, value []byte) {
	stored := v.database.bucket(id).Cursor()
	if found, _ := stored.Seek(limit); found == nil {
		key, value = stored.Last()
	} else {
		key, value = stored.Prev()
	}
	v.memtable[id].Descend(string(limit), func(changedKey string, changedValue []byte) (isSearching bool) {
		switch {
		case changedKey == string(limit):
		case changedKey < string(key):
			return false
		case changedValue != nil:
			key, value = []byte(changedKey), changedValue
			return false
		case changedKey == string(key):
			key, value = stored.Prev()
		}
		return true
	})
	return key, value
}

// findIDBefore returns the highest number below before that follows prefix in a key of the bucket, or 0.
func (v *readState) findIDBefore(id bucketID, prefix []byte, before uint64) uint64 {
	key, _ := v.findBefore(id, appendNumber(prefix, before))
	return parseKeyID(key, prefix)
}

// findIDAfter returns the lowest number above after that follows prefix in a key of the bucket, or 0.
func (v *readState) findIDAfter(id bucketID, prefix []byte, after uint64) uint64 {
	for key := range v.ascend(id, appendNumber(prefix, after+1)) {
		return parseKeyID(key, prefix)
	}
	return 0
}
