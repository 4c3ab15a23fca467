package store

const (
	// maxWALSize is the WAL size above which a commit checkpoints.
	maxWALSize = 2<<20 - 2*walReserve
	// maxFrame is the largest commit that is written to the WAL. Writing more twice costs more than an extra sync.
	maxFrame = 1 << 20
	// A commit of up to maxSmallCommit bytes, such as a progress record, may use the walReserve
	// that larger ones leave free. So a change can be completed or rolled back on a full disk.
	maxSmallCommit = 256
	walReserve     = 32 << 10
)

// Commit makes what the transaction has written durable.
func (tx *Tx) Commit() error {
	return tx.runOrInvalidate(func() error {
		if err := tx.write(); err != nil || !tx.needsSync {
			return err
		}
		tx.needsSync = false
		return tx.wal.Sync()
	})
}

// CommitAsync is Commit without the sync. The writes survive a kill at once, and a power cut after syncDelay.
func (tx *Tx) CommitAsync() error { return tx.runOrInvalidate(tx.write) }

// CommitUpgrade is Commit for a conversion of older records. In a read-only
// journal the result stays in this process's memory, and is recomputed when that is discarded.
func (tx *Tx) CommitUpgrade() error {
	if tx.readOnly == nil {
		return tx.Commit()
	}
	defer tx.clearUnwritten()
	return tx.runOrInvalidate(tx.saveHead)
}

// CheckpointWAL commits, and moves the WAL's mutations into the database.
func (tx *Tx) CheckpointWAL() error {
	return tx.runOrInvalidate(func() error {
		if err := tx.saveHead(); err != nil || tx.wal.Len() == 0 && tx.unwrittenSize == 0 {
			return err
		}
		return tx.checkpoint()
	})
}

func (tx *Tx) runOrInvalidate(write func() error) error {
	return tx.run(func() error {
		err := write()
		if err != nil {
			tx.invalidate()
		}
		return err
	})
}

// write appends the unwritten mutations to the WAL, or checkpoints if they are too large for it.
func (tx *Tx) write() error {
	if tx.unwrittenSize > maxFrame && !tx.wroteRecords {
		if err := tx.store.checkReserve(int64(tx.unwrittenSize)); err != nil {
			tx.requestCompaction()
			return err
		}
	}
	if err := tx.saveHead(); err != nil || tx.unwrittenSize == 0 {
		return err
	}
	size := tx.unwrittenSize
	isSmall := size <= maxSmallCommit && tx.wal.Started() && tx.readOnly == nil
	if size > maxFrame || !isSmall && tx.wal.Len()+size > maxWALSize {
		return tx.checkpoint()
	}
	if err := tx.reserveWAL(size + walReserve); err != nil && !isSmall {
		return err
	}
	defer tx.clearUnwritten()
	tx.needsSync = true
	tx.needsCheckpoint = tx.needsCheckpoint || tx.wal.Len()+size > idleCheckpointSize
	return tx.wal.Append(tx.unwritten)
}

// saveHead stores the head if it has changed.
func (tx *Tx) saveHead() error {
	payload, err := Encode(tx.head)
	if err == nil && tx.IsDirty() {
		tx.setIfChanged(mutation{stateBucket, headKey, appendChecksum(headKey, payload)})
	}
	return err
}

// requestCompaction discards the unwritten contents, and tries to record that those written before are unreferenced.
func (tx *Tx) requestCompaction() {
	tx.invalidate()
	if tx.prepare() == nil {
		tx.head.Retention.NeedsCompaction, tx.wroteRecords = true, true
		_ = tx.write()
	}
}

// reserveWAL preallocates size more bytes in the WAL. Every write to the files starts with it.
func (tx *Tx) reserveWAL(size int) error {
	if tx.readOnly != nil {
		return tx.store.wrapUnusable(tx.readOnly)
	}
	// The WAL is restarted after its checkpoint is durable. If it has not been, the checkpoint may be unsynced.
	if !tx.wal.Started() {
		if err := tx.store.syncFile(databaseName, tx.store.disk); err != nil {
			return err
		}
	}
	return tx.wal.Reserve(size)
}

// checkpoint durably moves the memtable into the database, and empties the WAL.
func (tx *Tx) checkpoint() error {
	if err := tx.reserveWAL(0); err != nil {
		return err
	}
	generation := tx.wal.Generation() + 1
	tx.apply(mutation{stateBucket, generationKey, appendChecksum(generationKey, numberKey(generation))})
	if err := tx.database.update(tx.store, tx.wal.Len()+tx.unwrittenSize, tx.memtable.moveTo); err != nil {
		return err
	}
	tx.wal.Restart(generation)
	tx.clearUnwritten()
	tx.needsSync = false
	return nil
}
