package wal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// ErrReplaced means that the file no longer holds the frames that were read from it, so a new [Log] must read it.
var ErrReplaced = errors.New("the log has been replaced")

// CorruptionError means that frames which were durable are lost.
type CorruptionError string

func (e CorruptionError) Error() string { return string(e) }

// Read returns the payloads of the frames that others have added since this log last read or wrote.
func (l *Log) Read() (payloads [][]byte, err error) {
	resumed := l.end > 0
	if resumed {
		first, err := l.readAt(0, headerSize)
		if h, valid := parseHeader(first, 0); !valid || h.Generation != l.generation {
			return nil, cmp.Or(err, ErrReplaced)
		}
	}
	next, err := l.readAt(l.end, headerSize)
	for err == nil {
		h, valid := parseHeader(next, l.end)
		if !valid || h.Generation != l.generation {
			break
		}
		l.started = true
		l.updateSynced(h)
		if h.Length == 0 && h.Sum == l.sum {
			return payloads, nil
		}
		var data []byte // the payload, and the header after it
		data, err = l.readAt(l.end+headerSize, h.Length+headerSize)
		if len(data) < int(h.Length) || checksum(l.sum, data[:h.Length]) != h.Sum {
			break
		}
		payload := data[:h.Length:h.Length]
		payloads = append(payloads, payload)
		l.unsynced = append(append(l.unsynced, next...), payload...)
		l.end += headerSize + h.Length
		l.sum = h.Sum
		next = data[h.Length:]
	}
	switch {
	case err != nil:
		return nil, err
	case resumed:
		return nil, ErrReplaced
	case l.size < l.syncedSize:
		return nil, CorruptionError(fmt.Sprintf("is truncated, at %d of %d bytes", l.size, l.syncedSize))
	}
	return payloads, l.CheckTail()
}

// updateSynced advances the durable offset and size to those in h.
func (l *Log) updateSynced(h header) {
	l.syncedSize = max(l.syncedSize, h.SyncedSize)
	if h.Synced > l.synced() && h.Synced <= l.end {
		l.unsynced = l.unsynced[h.Synced-l.synced():]
	}
}

// CheckTail searches past the last valid frame for a header which proves that durable frames are lost.
func (l *Log) CheckTail() error {
	rest, err := l.readAt(l.end, l.size)
	if err != nil {
		return err
	}
	for at := 0; ; at += len(magic) {
		skipped := bytes.Index(rest[at:], []byte(magic))
		if skipped < 0 {
			return nil
		}
		at += skipped
		h, valid := parseHeader(rest[at:], l.end+uint32(at))
		switch {
		case valid && h.Generation > l.generation:
			return CorruptionError("is newer than the database, which has lost changes")
		case valid && h.Generation == l.generation && h.Synced > l.end:
			return CorruptionError(fmt.Sprintf("fails its checksum after byte %d", l.end))
		}
	}
}

// readAt returns fewer bytes at the file's end.
func (l *Log) readAt(offset, length uint32) ([]byte, error) {
	if offset >= l.size {
		return nil, nil
	}
	data := make([]byte, min(length, l.size-offset))
	n, err := l.file.ReadAt(data, int64(offset))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}
