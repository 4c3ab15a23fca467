package store

import (
	"bytes"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"

	"undofs/fsops"
)

// maxBufferedBytes is the most content, read or written, that a transaction keeps in memory.
const maxBufferedBytes = 8 << 20

// Tx is a transaction, which holds the journal's lock until Close. Its writes become durable
// at [Tx.Commit], and Close discards the rest. Several goroutines may read contents through it at once.
type Tx struct {
	store   *Store
	unlock  func()
	calls   atomic.Int64 // counts operations, for the lock's heartbeat
	lockErr error        // why the transaction has no lock, or nil

	mu sync.Mutex
	*readState
	loaded  bool // readState, head, size and renames are current
	head    head
	size    int64 // of the database and the WAL
	renames renames

	// unwritten has the encoded mutations that are in the memtable but not yet in the WAL, as long as they fit in a frame.
	unwritten       []byte
	unwrittenSize   int
	wroteRecords    bool // unwritten has more than contents, so it must not be flushed early
	needsSync       bool
	needsCheckpoint bool // when the process becomes idle or exits
}

// head is the journal's one mutable summary.
type head struct {
	LastID         uint64     `cbor:"1,keyasint,omitzero"`
	Chain          fsops.Hash `cbor:"2,keyasint,omitzero"` // of the newest entry
	IndexedThrough uint64     `cbor:"3,keyasint,omitzero"`
	UnindexedSteps int        `cbor:"4,keyasint,omitzero"`
	Retention      Retention  `cbor:"7,keyasint,omitzero"`
	LastChunk      uint64     `cbor:"8,keyasint,omitzero"`
	Compactions    uint64     `cbor:"9,keyasint,omitzero"`
	LostWAL        bool       `cbor:"11,keyasint,omitzero"` // the WAL's file was found removed or emptied
}

var headKey = []byte("head")

// run calls fn with the read state loaded. It converts bbolt's panics and memory faults to corruption errors.
func (tx *Tx) run(fn func() error) (err error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		tx.invalidate()
		if !isCorruptionPanic(value) {
			panic(value)
		}
		if _, faulted := value.(runtime.Error); faulted {
			value = "a page is missing or out of place"
		}
		err = tx.store.newCorruptionError("its database cannot be read (%.200v)", value)
	}()
	tx.calls.Add(1)
	if err := tx.prepare(); err != nil {
		tx.invalidate()
		return err
	}
	return fn()
}

// read is run for an fn that returns a value.
func (tx *Tx) read[T any](fn func() (T, error)) (value T, err error) {
	err = tx.run(func() error {
		value, err = fn()
		return err
	})
	return value, err
}

// prepare loads the read state if necessary, and keeps its memory within maxBufferedBytes.
func (tx *Tx) prepare() error {
	if !tx.loaded {
		if err := tx.loadHead(); err != nil {
			return err
		}
	}
	if tx.unwrittenSize > maxBufferedBytes && !tx.wroteRecords {
		if err := tx.write(); err != nil {
			return err
		}
	}
	if tx.database.mappedBytes > maxBufferedBytes && !tx.database.tx.Writable() {
		tx.database.close()
	}
	return tx.begin(tx.store)
}

func (tx *Tx) loadHead() (err error) {
	if err := tx.refresh(tx.store, tx.lockErr); err != nil {
		return err
	}
	tx.loaded, tx.size = true, tx.database.tx.Size()+int64(tx.wal.Len())
	if tx.head, err = tx.loadOr(stateBucket, headKey, head{}); err != nil {
		return err
	}
	// An older format that is upgraded in memory may lack the WAL. The next commit stores the flag, and recreates the file.
	tx.head.LostWAL = tx.head.LostWAL || tx.wal.IsMissing() && !tx.database.tx.Writable()
	tx.renames, err = tx.loadOr(Projects, renamesKey, renames(nil))
	return err
}

// loadFreelist reopens the database with bbolt's freelist, which inspecting its pages requires.
func (tx *Tx) loadFreelist() (err error) {
	if !tx.database.tx.Writable() {
		err = tx.database.open(tx.store, os.O_RDONLY, bolt.Options{ReadOnly: true, PreLoadFreelist: true})
	}
	if err != nil {
		tx.invalidate()
	}
	return err
}

// invalidate discards the read state and the unwritten mutations. After a failed write, only the files show its effect.
func (tx *Tx) invalidate() {
	tx.reset()
	tx.loaded = false
	tx.clearUnwritten()
}

func (tx *Tx) clearUnwritten() { tx.unwritten, tx.unwrittenSize, tx.wroteRecords = nil, 0, false }

// set applies a mutation to the memtable, and queues it for the WAL. It retains the value.
func (tx *Tx) set(c mutation) {
	tx.apply(c)
	tx.unwrittenSize += len(c.key) + len(c.value) + 4
	if tx.unwrittenSize <= maxFrame {
		tx.unwritten = c.appendTo(tx.unwritten)
	}
	tx.wroteRecords = tx.wroteRecords || c.bucket != chunksBucket && c.bucket != contentsBucket
}

func (tx *Tx) setIfChanged(c mutation) {
	if !bytes.Equal(c.value, tx.get(c.bucket, c.key)) {
		tx.set(c)
	}
}

// ReadOnly reports whether the journal cannot be written to, as in a backup.
func (tx *Tx) ReadOnly() bool { return tx.readOnly != nil }

// IsDirty reports whether the transaction has uncommitted writes.
func (tx *Tx) IsDirty() bool { return tx.unwrittenSize > 0 || tx.wroteRecords }

// Discard drops what the transaction has written since its last commit.
func (tx *Tx) Discard() {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.IsDirty() {
		tx.invalidate()
	}
}

// Close releases the lock.
func (tx *Tx) Close() {
	tx.Discard()
	tx.database.endTx()
	tx.wal.Close()
	tx.store.idle.replaceReadState(tx.readState)
	tx.store.idle.scheduleFlush(tx)
	tx.readState = nil
	tx.unlock()
}
