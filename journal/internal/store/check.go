package store

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
)

// maxFullCheckSize is the largest database whose every page is checked. The check maps
// all pages that it visits, so in a larger one the chunks are covered only by their own checksums.
const maxFullCheckSize = 64 << 20

// Check checks the WAL, bbolt's pages, the records' checksums, the hash chain and the indexes, in many short calls of view.
// problems has a corruption error for each that it finds, and last the error that stopped it, if any.
func Check(view Viewer) (changeCount int, problems []error) {
	c := &checker{unconfirmedErasures: map[uint64]fsops.Hash{}}
	err := view(func(tx *Tx) error {
		tx.invalidate() // so that the WAL is read again
		return tx.run(func() error {
			if tx.head.LostWAL {
				c.report(tx, "%s was removed or emptied, so the newest changes of that time may be lost; "+
					"`undofs verify --accept-lost-log` acknowledges this", walName)
			}
			return cmp.Or(tx.store.wrapWALError(tx.wal.CheckTail()), c.checkPageSizes(tx))
		})
	})
	for id := range bucketCount {
		if err == nil && (c.isSmall || id != chunksBucket) {
			err = c.checkBucket(view, id)
		}
	}
	if err != nil {
		c.problems = append(c.problems, err)
	}
	return c.changeCount, c.problems
}

// AcceptLostWAL stops [Check] from reporting that the WAL's file was removed or emptied.
func (tx *Tx) AcceptLostWAL() error {
	return tx.run(func() error {
		tx.head.LostWAL, tx.wroteRecords = false, true
		return tx.reserveWAL(0)
	})
}

type checker struct {
	problems    []error
	changeCount int
	isSmall     bool // the database is within maxFullCheckSize

	chain         fsops.Hash // of the last entry checked
	isChainBroken bool       // that entry could not be read, so its hash is unknown
	// unconfirmedErasures has the hashes of the erased entries that no later entry has recorded yet.
	unconfirmedErasures map[uint64]fsops.Hash
}

func (c *checker) report(tx *Tx, format string, args ...any) {
	c.problems = append(c.problems, tx.store.newCorruptionError(format, args...))
}

// checkPageSizes finds a page whose length exceeds the file, for which bbolt would exhaust memory.
func (c *checker) checkPageSizes(tx *Tx) error {
	c.isSmall = tx.database.tx.Size() <= maxFullCheckSize
	if err := tx.loadFreelist(); err != nil || !c.isSmall {
		return err
	}
	pageCount := int(tx.database.tx.Size()) / tx.database.db.Info().PageSize
	for id := 2; id < pageCount; id++ { // the two meta pages have checksums
		if page, _ := tx.database.tx.Page(id); page != nil && page.Type != "free" {
			id += page.OverflowCount
			if id >= pageCount {
				c.report(tx, "the database: page %d runs past the end", page.ID)
			}
		}
	}
	return nil
}

func (c *checker) checkBucket(view Viewer, id bucketID) (err error) {
	for next := []byte{}; next != nil && err == nil; {
		err = view.run(func(tx *Tx) error {
			if next = c.checkRecords(tx, id, next); next != nil {
				return nil
			}
			return c.checkPages(tx, id)
		})
	}
	return err
}

// checkPages runs bbolt's own check on a bucket. That runs in a separate goroutine,
// where a memory fault is fatal, so it is skipped once another problem has been found.
func (c *checker) checkPages(tx *Tx, id bucketID) error {
	if len(c.problems) > 0 || tx.database.bucket(id).RootPage() == 0 { // a small bucket has no page of its own
		return nil
	}
	if err := tx.loadFreelist(); err != nil {
		return err
	}
	root := uint64(tx.database.bucket(id).RootPage())
	for problem := range tx.database.tx.Check(bolt.WithPageId(root), bolt.WithKVStringer(shortHex{})) {
		c.report(tx, "the database: %v", problem)
	}
	return nil
}

// shortHex prints only the start of a key or value, whose length may be corrupt.
type shortHex struct{}

func (shortHex) KeyToString(key []byte) string { return fmt.Sprintf("%.32x", key) }

func (h shortHex) ValueToString(value []byte) string { return h.KeyToString(value) }

// checkRecords checks a batch of records starting at the key from, and returns the next key, or nil at the end.
func (c *checker) checkRecords(tx *Tx, id bucketID, from []byte) (next []byte) {
	const batchSize = 64 << 10
	size := 0
	for key, value := range tx.ascend(id, from) {
		switch {
		case len(key) > bolt.MaxKeySize || !tx.has(id, key):
			c.report(tx, "record %.32x in %s is out of order", key, bucketNames[id])
		case size >= batchSize && bytes.Compare(key, from) > 0:
			return bytes.Clone(key)
		case id == entriesBucket:
			c.checkEntry(tx, key, value)
		case id != indexBucket && id != revertsBucket && id != chunksBucket: // chunks are checked as parts of contents
			if _, valid := verifyChecksum(key, value); !valid {
				c.problems = append(c.problems, tx.store.newCorruptRecordError(id, key))
			}
		}
		size += len(key) + len(value)
	}
	if id == entriesBucket {
		c.checkChainEnd(tx)
	}
	return nil
}

func (c *checker) checkEntry(tx *Tx, key, value []byte) {
	entry, err := tx.parse[Entry](entriesBucket, key, value)
	if err != nil || len(entry.Steps) > 0 {
		c.changeCount++
	}
	if err != nil {
		c.problems, c.isChainBroken = append(c.problems, err), true
		return
	}
	id := parseKeyID(key, nil)
	if entry.ID != id || entry.Previous != c.chain && !c.isChainBroken {
		c.report(tx, "the hash chain breaks before change %d: an entry was altered or removed", id)
	}
	if slices.ContainsFunc(tx.listIndexRecords(entry), func(record mutation) bool { return !tx.has(record.bucket, record.key) }) {
		c.report(tx, "change %d is missing from an index", id)
	}
	c.chain, c.isChainBroken = tx.hashEntry(id), false
	if entry.Original != (fsops.Hash{}) {
		c.unconfirmedErasures[id], c.chain = c.chain, entry.Original
	}
	for _, erasure := range entry.Erasures {
		if c.unconfirmedErasures[erasure.ID] == erasure.Hash {
			delete(c.unconfirmedErasures, erasure.ID)
		}
	}
}

func (c *checker) checkChainEnd(tx *Tx) {
	if c.chain != tx.head.Chain && !c.isChainBroken {
		c.report(tx, "the hash chain does not match the stored head: the newest entries were altered or removed")
	}
	for _, id := range slices.Sorted(maps.Keys(c.unconfirmedErasures)) {
		c.report(tx, "change %d was altered, and not by forget", id)
	}
}
