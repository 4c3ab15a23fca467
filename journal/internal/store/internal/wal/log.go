package wal

import (
	"errors"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"slices"
	"syscall"

	"undofs/fsops"
)

// Log is one process's position in the file, which it keeps while closed.
// It must not be used after an error, except one from Reserve.
type Log struct {
	path       string
	disk       fsops.Disk
	generation uint64

	file *os.File // nil while the log is closed, or a read-only one has no file
	size uint32

	started    bool
	end        uint32 // of the frames
	sum        uint32 // of their payloads
	syncedSize uint32
	// unsynced holds the last frames until they are known to be durable. They are rewritten with
	// the next frame, because after a failed sync the kernel marks the lost pages as clean.
	unsynced []byte
}

// New returns the log of one generation, without touching the disk.
func New(path string, disk fsops.Disk, generation uint64) *Log {
	return &Log{path: path, disk: disk, generation: generation}
}

// Generation distinguishes this log's frames from earlier ones in the file.
func (l *Log) Generation() uint64 { return l.generation }

// Len returns how many bytes the frames take.
func (l *Log) Len() int { return int(l.end) }

// Started reports whether the file has been written to in this generation.
func (l *Log) Started() bool { return l.started }

// IsMissing reports whether [Log.Open] found no file, or an empty one.
func (l *Log) IsMissing() bool { return l.size == 0 }

func (l *Log) synced() uint32 { return l.end - uint32(len(l.unsynced)) }

// Open opens the file with flag, as for [os.OpenFile]. A missing one is an empty log, which cannot be written to.
func (l *Log) Open(flag int) error {
	l.size = 0
	l.started = l.end > 0
	file, err := os.OpenFile(l.path, flag|syscall.O_NONBLOCK, 0o600) // which saves the system calls that probe the file
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	l.file = file
	size, err := file.Seek(0, io.SeekEnd)
	l.size = uint32(min(size, maxSize))
	return err
}

// Close releases the file. l may be nil.
func (l *Log) Close() {
	if l != nil && l.file != nil {
		_ = l.file.Close()
		l.file = nil
	}
}

const (
	minSize = 64 << 10
	// maxSize keeps offsets within 32 bits. The store checkpoints long before that.
	maxSize = 1 << 30
)

// Reserve preallocates space for length more bytes of frames.
//
// Before it extends an erased file, it syncs the directory. So once a log
// has frames, every file that was renamed into the directory after [Erase] has a durable name.
func (l *Log) Reserve(length int) error {
	needed := int(l.end) + length + 2*headerSize
	if needed <= int(l.size) {
		return nil
	}
	if l.size <= headerSize {
		if err := l.disk.SyncDir(fsops.Parent(l.path)); err != nil {
			return err
		}
	}
	size := max(minSize, 1<<bits.Len(uint(needed-1)))
	if err := l.write("extend", make([]byte, size-int(l.size)), l.size); err != nil {
		return err
	}
	l.size = uint32(size)
	return nil
}

// Append adds a frame, which from then on survives a kill. The payload must not be empty.
func (l *Log) Append(payload []byte) error {
	if err := l.Reserve(len(payload)); err != nil {
		return err
	}
	from := l.synced()
	l.started = true
	l.sum = checksum(l.sum, payload)
	l.unsynced = slices.Grow(l.unsynced, len(payload)+2*headerSize)
	l.unsynced = l.header(len(payload)).appendTo(l.unsynced, l.end)
	l.unsynced = append(l.unsynced, payload...)
	l.end = from + uint32(len(l.unsynced))
	return l.write("record in the journal", l.header(0).appendTo(l.unsynced, l.end), from)
}

func (l *Log) header(length int) header {
	return header{Generation: l.generation, Length: uint32(length), Sum: l.sum, Synced: l.synced(), SyncedSize: l.syncedSize}
}

// Sync makes the frames durable.
func (l *Log) Sync() error {
	if err := l.disk.Do("sync", l.path, func() error { return fsops.SyncData(l.file) }); err != nil {
		return err
	}
	l.unsynced = l.unsynced[:0]
	l.syncedSize = l.size
	l.markEnd()
	return nil
}

// markEnd writes the end marker, and ignores errors: a missing marker reads as a torn tail, with the same result.
func (l *Log) markEnd() { _ = l.write("mark", l.header(0).appendTo(nil, l.end), l.end) }

// Restart empties the log for a later generation. Its frames must be durable elsewhere, and Reserve must have been called.
func (l *Log) Restart(generation uint64) {
	*l = Log{path: l.path, disk: l.disk, generation: generation, file: l.file, size: l.size, syncedSize: l.syncedSize, started: true}
	l.markEnd()
}

func (l *Log) write(op string, data []byte, offset uint32) error {
	return l.disk.Do(op, l.path, func() error {
		_, err := l.file.WriteAt(data, int64(offset))
		return err
	})
}

// Erase durably removes the frames of every generation from the log at path, which it creates if necessary.
// It leaves one zeroed header, so that a file that is missing or empty is evidence of a loss.
func Erase(path string, disk fsops.Disk) error {
	l := New(path, disk, 0)
	defer l.Close()
	if err := disk.Do("create", path, func() error { return l.Open(os.O_RDWR | os.O_CREATE) }); err != nil {
		return err
	}
	if l.size == 0 {
		if err := disk.SyncDir(fsops.Parent(path)); err != nil {
			return err
		}
	}
	// The header goes first, since it may record a larger size.
	if err := l.write("erase", make([]byte, headerSize), 0); err != nil {
		return err
	}
	if err := disk.Do("sync", path, l.file.Sync); err != nil || l.size <= headerSize {
		return err
	}
	if err := disk.Do("truncate", path, func() error { return l.file.Truncate(headerSize) }); err != nil {
		return err
	}
	return disk.Do("sync", path, l.file.Sync)
}
