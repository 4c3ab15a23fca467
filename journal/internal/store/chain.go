package store

import (
	"crypto/sha256"
	"slices"
	"time"

	"undofs/fsops"
)

// Append assigns each entry the next ID, and appends it to the chain.
func (tx *Tx) Append(entries ...*Entry) error {
	return tx.run(func() error {
		if tx.head.UnindexedSteps >= maxTailSteps {
			tx.indexTail()
		}
		for _, entry := range entries {
			entry.ID, entry.Previous = tx.head.LastID+1, tx.head.Chain
			if err := tx.save(entriesBucket, numberKey(entry.ID), entry); err != nil {
				return err
			}
			for _, record := range tx.listIndexRecords(entry) {
				tx.set(record)
			}
			tx.head.LastID, tx.head.Chain = entry.ID, tx.hashEntry(entry.ID)
			tx.head.UnindexedSteps += len(entry.Steps) + 1
		}
		return nil
	})
}

// RemoveEntries removes the entries of a rolled-back commit. It does nothing if later entries are chained to them.
func (tx *Tx) RemoveEntries(ids []uint64) (isRemoved bool, err error) {
	return tx.read(func() (bool, error) {
		if tx.nextID(slices.Max(ids)) != 0 {
			return false, nil
		}
		for _, id := range slices.Backward(ids) {
			entry, err := tx.loadEntry(id)
			if entry == nil {
				return err == nil, err
			}
			for _, record := range tx.listIndexRecords(entry) {
				tx.remove(record.bucket, record.key)
			}
			tx.remove(entriesBucket, numberKey(id))
			tx.head.Chain = entry.Previous
		}
		return true, nil
	})
}

// Entry returns the entry with the given ID, or nil. Project renames are applied to its paths.
func (tx *Tx) Entry(id uint64) (*Entry, error) {
	return tx.read(func() (*Entry, error) {
		entry, err := tx.loadEntry(id)
		if err != nil {
			return nil, err
		}
		if entry == nil {
			return nil, tx.checkGap(id)
		}
		tx.renames.applyTo(entry)
		return entry, nil
	})
}

func (tx *Tx) loadEntry(id uint64) (*Entry, error) {
	return tx.load[Entry](entriesBucket, numberKey(id))
}

// LastID returns the highest ID assigned so far.
func (tx *Tx) LastID() uint64 { return tx.head.LastID }

// ChainHash returns the hash of the newest entry.
func (tx *Tx) ChainHash() fsops.Hash { return tx.head.Chain }

// ForgetTool is the tool of an entry that records erasures. It has no steps.
const ForgetTool = "forget"

// Erasure has the ID of an entry whose command line was erased, and the entry's new SHA-256.
type Erasure struct {
	_    struct{} `cbor:",toarray"`
	ID   uint64
	Hash fsops.Hash
}

// EraseCommands clears the command lines of the entries ids. The chain still covers them: each
// keeps its original hash, to which the next entry links, and a new entry records its new hash.
func (tx *Tx) EraseCommands(ids []uint64, now time.Time) error {
	var erasures []Erasure
	err := tx.run(func() error {
		for _, id := range ids {
			entry, err := tx.loadEntry(id)
			if entry != nil && entry.Command != "" {
				entry.Command, entry.Original = "", tx.hashEntry(id)
				err = tx.save(entriesBucket, numberKey(id), entry)
				erasures = append(erasures, Erasure{ID: id, Hash: tx.hashEntry(id)})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || len(erasures) == 0 {
		return err
	}
	return tx.Append(&Entry{Time: now.UnixNano(), Tool: ForgetTool, Erasures: erasures})
}

// hashEntry returns the SHA-256 of the stored bytes of entry id.
func (tx *Tx) hashEntry(id uint64) fsops.Hash {
	key := numberKey(id)
	payload, _ := verifyChecksum(key, tx.get(entriesBucket, key))
	return sha256.Sum256(payload)
}
