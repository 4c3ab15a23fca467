package store

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"syscall"

	"github.com/dustin/go-humanize"
	bolt "go.etcd.io/bbolt"

	"undofs/journal/internal/store/internal/wal"
)

// checkReserve fails if writing size bytes would leave the journal's disk less than its reserve:
// a twentieth of the disk, and at most 512 MiB. Only bulk writes of contents are subject to it.
func (s *Store) checkReserve(size int64) error {
	available, total, err := readDiskSpace(s.dir)
	if reserve := min(total/20, 512<<20); err == nil && total > 0 && available-size < reserve {
		return fmt.Errorf("%w: saving more contents in %s would leave less than the reserve of %s",
			syscall.ENOSPC, s.dir, humanize.IBytes(uint64(reserve)))
	}
	return nil
}

// sweep replaces [compaction.finish] on a disk without space for a second database.
// It deletes the unreferenced contents in place, and deallocates the pages that held them.
func (c *compaction) sweep(tx *Tx) error {
	if err := c.markRemaining(tx); err != nil {
		return err
	}
	err := tx.run(func() error {
		var deletions []mutation
		for key, value := range tx.ascend(contentsBucket, nil) { // first, since admitManifest can add live chunks
			if !c.live.admitManifest(key, tx.parseManifest(key, value)) {
				deletions = append(deletions, mutation{contentsBucket, bytes.Clone(key), nil})
			}
		}
		for key := range tx.ascend(chunksBucket, nil) {
			if !c.live.chunks[parseKeyID(key, nil)] {
				deletions = append(deletions, mutation{chunksBucket, bytes.Clone(key), nil})
			}
		}
		for _, deletion := range deletions {
			tx.set(deletion)
		}
		tx.head.Compactions++
		tx.wroteRecords = true
		return nil
	})
	if err := cmp.Or(err, tx.CheckpointWAL()); err != nil {
		return err
	}
	if err := tx.run(tx.deallocateFreePages); err != nil {
		return fmt.Errorf("%w: the disk has no space for a second database, and deallocating in place failed: %w", syscall.ENOSPC, err)
	}
	return tx.runOrInvalidate(func() error {
		c.recordCompletion(&tx.head.Retention)
		tx.wroteRecords = true
		return tx.write()
	})
}

func (tx *Tx) deallocateFreePages() error {
	defer tx.invalidate()
	if err := wal.Erase(tx.store.path(walName), tx.store.disk); err != nil {
		return err
	}
	if err := tx.database.open(tx.store, os.O_RDWR, bolt.Options{ReadOnly: true, PreLoadFreelist: true}); err != nil {
		return err
	}
	pageSize := int64(tx.database.db.Info().PageSize)
	for id := int64(2); id*pageSize < tx.database.fileInfo.Size(); id++ {
		page, err := tx.database.tx.Page(int(id))
		if err == nil && (page == nil || page.Type == "free") { // nil is past the last page in use
			err = punchHole(tx.database.file, id*pageSize, pageSize)
		} else if err == nil {
			id += int64(page.OverflowCount)
		}
		if err != nil {
			return err
		}
	}
	return tx.database.file.Sync()
}
