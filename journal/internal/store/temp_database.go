package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/wal"
	"undofs/migrations"
)

// tempDatabase is a database that replaces journal.db in one rename.
type tempDatabase struct {
	store     *Store
	file      *fsops.PendingFile
	db        *bolt.DB
	batch     memtable // the records that are not yet written
	batchSize int
}

func (s *Store) createTempDatabase() (*tempDatabase, error) {
	file, err := s.disk.CreateFile(s.path(databaseName))
	if err != nil {
		return nil, err
	}
	db, err := bolt.Open(s.path(filepath.Base(file.Name())), 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		file.Discard()
		return nil, err
	}
	db.AllocSize = allocationSize
	return &tempDatabase{store: s, file: file, db: db}, nil
}

// removeTempDatabases removes the temporary databases left by a crash, which may hold contents erased since.
func (s *Store) removeTempDatabases() error {
	names, err := fs.Glob(os.DirFS(s.dir), "."+databaseName+"*")
	for _, name := range names {
		removeErr := s.disk.Do("remove", s.path(name), func() error { return os.Remove(s.path(name)) })
		err = cmp.Or(err, removeErr, s.disk.SyncDir(s.dir))
	}
	return err
}

// put adds a record, and retains its value.
func (d *tempDatabase) put(record mutation) error {
	d.batch[record.bucket].Set(string(record.key), record.value)
	d.batchSize += len(record.key) + len(record.value)
	if d.batchSize < allocationSize {
		return nil
	}
	return d.flush()
}

// flush writes the batch. The first call also creates the buckets.
func (d *tempDatabase) flush() error {
	d.batchSize = 0
	return d.store.disk.Do("write", d.file.Name(), func() error {
		return d.db.Update(func(tx *bolt.Tx) error {
			if err := migrations.Upgrade(tx); err != nil {
				return err
			}
			return d.batch.moveTo(tx)
		})
	})
}

// publish flushes the batch, erases the WAL, and renames the database into place. The first
// writer of the WAL syncs the directory, which makes the rename durable.
func (d *tempDatabase) publish() error {
	if err := cmp.Or(d.flush(), d.db.Close()); err != nil {
		return err
	}
	if err := wal.Erase(d.store.path(walName), d.store.disk); err != nil {
		return err
	}
	return d.store.disk.Do("replace", d.store.path(databaseName), d.file.Publish)
}

func (d *tempDatabase) discard() {
	_ = d.db.Close()
	d.file.Discard()
}
