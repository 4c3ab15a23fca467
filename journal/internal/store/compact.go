package store

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"slices"

	bolt "go.etcd.io/bbolt"

	"undofs/internal/progress"
	"undofs/journal/internal/store/internal/fairlock"
)

// MarkFunc adds to live the contents that the records refer to. A compaction calls
// it twice, and the second call need only add what has been recorded since the first.
type MarkFunc func(view Viewer, live *ContentSet) error

// Compact replaces the database with a new one that has only the live contents. It copies the chunks
// under a lease while other processes continue, and then holds the lock to copy the newer chunks and the records.
func (s *Store) Compact(ctx context.Context, locker Locker, mark MarkFunc) error {
	unlock, err := fairlock.LockFile(ctx, s.path("compact.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	// Freeing a large file is slow and happens at its last close, which this moves
	// outside the lock. Windows cannot replace an open file.
	if runtime.GOOS != "windows" {
		if old, err := os.Open(s.path(databaseName)); err == nil {
			defer old.Close()
		}
	}
	c := &compaction{ctx: ctx, store: s, mark: mark, live: NewContentSet(), copied: map[uint64]bool{}}
	return WithLease(ctx, locker, c.run)
}

type compaction struct {
	ctx       context.Context
	store     *Store
	mark      MarkFunc
	live      *ContentSet
	target    *tempDatabase
	copied    map[uint64]bool // the chunks in target
	dropCount uint64          // [Retention.DropCount] at the start
}

func (c *compaction) run(lease *Lease) (err error) {
	c.dropCount, err = Get(lease.View, func(tx *Tx) (uint64, error) { return tx.head.Retention.DropCount, nil })
	if err != nil {
		return err
	}
	if err := cmp.Or(c.mark(lease.View, c.live), c.store.removeTempDatabases()); err != nil {
		return err
	}
	if available, total, err := readDiskSpace(c.store.dir); err == nil && total > 0 && available < c.live.Bytes/4*5+2*allocationSize {
		return lease.View(c.sweep)
	}
	if c.target, err = c.store.createTempDatabase(); err != nil {
		return err
	}
	defer c.target.discard()
	if err := c.copyChunks(lease.View); err != nil {
		return err
	}
	// This sync leaves little for the one under the lock.
	if err := c.store.disk.Do("write", c.target.file.Name(), c.target.db.Sync); err != nil {
		return err
	}
	return lease.View(c.finish)
}

// copyChunks copies the live chunks that target lacks. A chunk is immutable, so an earlier copy stays valid.
func (c *compaction) copyChunks(view Viewer) error {
	for _, number := range slices.Sorted(maps.Keys(c.live.chunks)) {
		if c.copied[number] {
			continue
		}
		c.copied[number] = true
		record := mutation{bucket: chunksBucket, key: numberKey(number)}
		err := view.run(func(tx *Tx) error {
			record.value = bytes.Clone(tx.get(chunksBucket, record.key))
			return nil
		})
		if err := cmp.Or(err, c.target.put(record)); err != nil {
			return err
		}
	}
	return c.target.flush()
}

// markRemaining completes the live set, also with the contents that recovery needs.
// It then checkpoints the WAL, so that the database has every record.
func (c *compaction) markRemaining(tx *Tx) error {
	commits, err := tx.ListPending()
	for _, pending := range commits {
		for _, content := range pending.Contents() {
			err = cmp.Or(err, c.live.Add(tx.View, content))
		}
	}
	if err := cmp.Or(err, c.mark(tx.View, c.live)); err != nil {
		return err
	}
	return tx.CheckpointWAL()
}

// recordCompletion requests another compaction only if contents were dropped after this one had marked them as live.
func (c *compaction) recordCompletion(retention *Retention) {
	retention.NeedsCompaction = retention.DropCount != c.dropCount
}

func (c *compaction) finish(tx *Tx) error {
	if err := c.markRemaining(tx); err != nil {
		return err
	}
	// These updates of the head are not committed, and so reach only the new database.
	tx.head.Compactions++
	tx.UpdateRetention(c.recordCompletion)
	if err := tx.run(func() error { return cmp.Or(tx.saveHead(), c.copyRecords(tx)) }); err != nil {
		return err
	}
	if err := c.copyChunks(tx.View); err != nil {
		return err
	}
	tx.invalidate()
	if err := c.target.publish(); err != nil {
		return err
	}
	return c.store.disk.SyncDir(c.store.dir) // otherwise a power cut could restore the dropped contents
}

// copyRecords copies every bucket except the chunks, omitting the manifests that are not live.
func (c *compaction) copyRecords(tx *Tx) error {
	for id := range bucketCount {
		if id == chunksBucket {
			continue
		}
		for key, value := range tx.ascend(id, nil) {
			if len(key) == 0 || len(key) > bolt.MaxKeySize {
				return c.store.newCorruptionError("a key in %s has %d bytes", bucketNames[id], len(key))
			}
			if id == contentsBucket && !c.live.admitManifest(key, tx.parseManifest(key, value)) {
				continue
			}
			if err := cmp.Or(progress.Step(c.ctx), c.target.put(mutation{id, key, bytes.Clone(value)})); err != nil {
				return err
			}
		}
	}
	return nil
}
