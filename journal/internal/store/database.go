package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"undofs/fsops"
)

// allocationSize is the increment by which the file grows.
const allocationSize = 1 << 20

// database is the open bbolt file. Its zero value is closed.
type database struct {
	file *os.File
	db   *bolt.DB
	tx   *bolt.Tx // nil between transactions
	// mappedBytes estimates how many bytes of the mapping have been read since the file was opened.
	mappedBytes int
	// fileInfo describes the file when it was opened. It survives close.
	fileInfo fs.FileInfo
}

// open opens the file with flag, and begins a transaction. Unless options.ReadOnly is set, that is
// writable, if only in memory. After an error, the caller must call close.
func (d *database) open(s *Store, flag int, options bolt.Options) (err error) {
	d.close()
	options.Timeout, options.NoStatistics = time.Second, true
	options.OpenFile = func(path string, _ int, _ os.FileMode) (*os.File, error) { return d.openFile(path, flag) }
	d.db, err = bolt.Open(s.path(databaseName), 0o600, &options)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return errors.New("a program other than undofs has its database open")
	case errors.As(err, new(*fs.PathError)):
		return err
	case err != nil:
		return s.newCorruptionError("its database does not open (%v)", err)
	}
	d.db.AllocSize = allocationSize
	if options.ReadOnly {
		fsops.Unlock(d.file) // the file stays open while others write to it
	}
	if err := d.begin(); err != nil {
		return err
	}
	if d.tx.Size() > d.fileInfo.Size() {
		return s.newCorruptionError("its database is truncated, at %d of %d bytes", d.fileInfo.Size(), d.tx.Size())
	}
	return nil
}

func (d *database) openFile(path string, flag int) (_ *os.File, err error) {
	d.file, err = os.OpenFile(path, flag, 0)
	if err != nil {
		return nil, err
	}
	d.fileInfo, err = d.file.Stat()
	if err != nil {
		return nil, err
	}
	if d.fileInfo.Size() == 0 {
		return nil, bolterrors.ErrInvalid // bbolt would initialize an empty file as a new database
	}
	return d.file, nil
}

// update commits one bbolt transaction that adds about adds bytes, and closes the database.
func (d *database) update(s *Store, adds int, write func(*bolt.Tx) error) error {
	defer d.close()
	// bbolt copies all modified pages whenever it outgrows its mapping, so map enough at the start.
	if err := d.open(s, os.O_RDWR, bolt.Options{InitialMmapSize: int(d.fileInfo.Size()) + 2*adds}); err != nil {
		return err
	}
	if err := write(d.tx); err != nil {
		return err
	}
	return s.disk.Do("record in the journal", s.path(databaseName), d.tx.Commit)
}

// isUnchanged reports whether the file is still as it was opened.
func (d *database) isUnchanged(s *Store) bool {
	now, err := os.Stat(s.path(databaseName))
	return err == nil && os.SameFile(now, d.fileInfo) && now.Size() == d.fileInfo.Size() && now.ModTime().Equal(d.fileInfo.ModTime())
}

func (d *database) begin() (err error) {
	d.tx, err = d.db.Begin(!d.db.IsReadOnly())
	return err
}

func (d *database) bucket(id bucketID) *bolt.Bucket { return d.tx.Bucket([]byte(bucketNames[id])) }

// endTx ends the bbolt transaction. It keeps the file open for the next one where possible.
func (d *database) endTx() {
	// On Windows an open file prevents other processes from extending or replacing it.
	if runtime.GOOS == "windows" || d.tx == nil || d.tx.Writable() {
		d.close()
		return
	}
	_ = d.tx.Rollback()
	d.tx = nil
}

func (d *database) close() {
	open := *d
	*d = database{fileInfo: d.fileInfo}
	closed := false
	defer func() {
		// With a corrupt file, bbolt may panic before it releases its own lock.
		_ = recover()
		if !closed && open.file != nil {
			fsops.Unlock(open.file)
			_ = open.file.Close()
		}
	}()
	if open.tx != nil {
		_ = open.tx.Rollback()
	}
	closed = open.db != nil && open.db.Close() == nil
}

// isCorruptionPanic reports whether the current panic, with the given value, was
// raised by bbolt or by a fault in its memory mapping. Both indicate a corrupt file.
func isCorruptionPanic(value any) bool {
	_, isFault := value.(interface{ Addr() uintptr })
	return isFault || bytes.Contains(debug.Stack(), []byte("go.etcd.io/bbolt"))
}
