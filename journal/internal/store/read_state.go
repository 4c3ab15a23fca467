package store

import (
	"errors"
	"os"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/wal"
	"undofs/migrations"
)

// readState is one process's view of the journal: the database, and the memtable with the WAL's mutations.
// It passes from each transaction to the next, which reads only the frames that other processes have added.
type readState struct {
	database database
	wal      *wal.Log // nil until it has been read
	readOnly error    // the reason that the journal is read-only, or nil
	memtable memtable
	tail     map[Term][]uint64 // see [Tx.loadTail]
}

// generationKey holds the generation of the WAL that continues the database.
var generationKey = []byte("generation")

// reset discards everything that was read, and closes the files.
func (v *readState) reset() {
	v.database.close()
	v.wal.Close()
	*v = readState{readOnly: v.readOnly}
}

// refresh updates the state at the start of a transaction. lockErr is why the transaction has no lock, or nil.
func (v *readState) refresh(s *Store, lockErr error) error {
	if v.wal != nil && !v.database.isUnchanged(s) {
		v.reset()
	}
	err := v.readNewFrames(s, lockErr)
	if errors.Is(err, wal.ErrReplaced) {
		v.reset()
		err = v.readNewFrames(s, lockErr)
	}
	return s.wrapWALError(err)
}

func (s *Store) wrapWALError(err error) error {
	if corruption, ok := errors.AsType[wal.CorruptionError](err); ok {
		return s.newCorruptionError("its log %v. Moving %s away discards the newest changes and keeps the rest", corruption, walName)
	}
	return err
}

func (v *readState) readNewFrames(s *Store, lockErr error) error {
	v.readOnly = lockErr
	if err := v.begin(s); err != nil {
		return err
	}
	var generation uint64
	if stored := v.database.bucket(stateBucket).Get(generationKey); stored != nil {
		number, _ := verifyChecksum(generationKey, stored)
		if generation = parseKeyID(number, nil); generation == 0 {
			return s.newCorruptRecordError(stateBucket, generationKey)
		}
	}
	if v.wal == nil {
		v.wal = wal.New(s.path(walName), s.disk, generation)
	} else if v.wal.Generation() != generation {
		return wal.ErrReplaced
	}
	err := v.wal.Open(os.O_RDWR | os.O_CREATE)
	if fsops.IsReadOnly(err) {
		v.readOnly = err
		err = v.wal.Open(os.O_RDONLY)
	}
	if err != nil {
		return err
	}
	payloads, err := v.wal.Read()
	for _, payload := range payloads {
		for len(payload) > 0 {
			c, rest, isValid := parseMutation(payload)
			if !isValid {
				return wal.CorruptionError("has a frame that cannot be read")
			}
			v.apply(c)
			payload = rest
		}
	}
	return err
}

// begin makes the database ready to read, and upgrades an older format.
func (v *readState) begin(s *Store) error {
	switch {
	case v.database.tx != nil:
		return nil
	case v.database.db != nil:
		return v.database.begin()
	}
	// The first open is always read-only. On Windows a writable open extends the file, which would hide a truncation.
	if err := v.database.open(s, os.O_RDONLY, bolt.Options{ReadOnly: true}); err != nil {
		return err
	}
	isOutdated, err := migrations.IsOutdated(v.database.tx)
	if isOutdated {
		err = v.upgrade(s)
	}
	if errors.Is(err, migrations.ErrCorrupt) {
		return s.newCorruptionError("%v", err)
	}
	return err
}

// upgrade migrates the database to the latest format, in memory only if it is read-only.
func (v *readState) upgrade(s *Store) error {
	err := v.readOnly
	if info, _ := os.Stat(s.path(walName)); err == nil && (info == nil || info.Size() == 0) {
		err = wal.Erase(s.path(walName), s.disk) // formats 1 and 2 did not require the file
	}
	if err == nil {
		err = v.database.update(s, 0, migrations.Upgrade)
	}
	if err == nil {
		migrations.RemoveOldFiles(s.dir)
		return v.begin(s)
	}
	if !fsops.IsReadOnly(err) {
		return err
	}
	v.readOnly = err
	if err := v.database.open(s, os.O_RDONLY, bolt.Options{}); err != nil {
		return err
	}
	return migrations.Upgrade(v.database.tx)
}
