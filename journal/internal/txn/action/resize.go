package action

import (
	"bytes"
	"errors"
	"io"

	"undofs/fsops"
	"undofs/journal/internal/txn/plan"
)

// fileTail is the part of a file from the offset of an append or a truncation.
type fileTail struct {
	difference []byte // the bytes that the action adds or removes
	found      []byte // the current bytes, up to a limit
	start      int64
	size       int64 // of the whole file
}

// readTail returns nil if the file does not exist. short is a prefix of long.
func readTail(target Target, short, long fsops.Content) (*fileTail, error) {
	data, err := target.workspace.Read(long)
	if err != nil {
		return nil, err
	}
	file, info, err := target.dir.Open(target.name)
	if err != nil {
		return nil, fsops.IgnoreNotFound(err)
	}
	defer file.Close()
	const maxConcurrentAppend = 16 << 20
	e := &fileTail{difference: data[short.Size:], start: target.Offset + short.Size, size: info.Size}
	e.found, err = io.ReadAll(io.NewSectionReader(file, e.start, int64(len(e.difference))+maxConcurrentAppend))
	return e, err
}

// appendDifference appends what long has beyond short.
func appendDifference(target Target, short, long fsops.Content) error {
	data, err := target.workspace.Read(long)
	if err != nil {
		return err
	}
	return target.dir.Append(target.name, data[short.Size:])
}

type appendOperation struct{}

func (appendOperation) apply(target Target) (bool, error) {
	return false, appendDifference(target, target.Before.Content, target.After.Content)
}

func (appendOperation) inspect(target Target) (outcome, error) {
	e, err := readTail(target, target.Before.Content, target.After.Content)
	if e == nil {
		return notApplied, err
	}
	result, _ := e.findAppend()
	return result, err
}

// findAppend also returns how many trailing bytes the action wrote. Other programs may have appended first.
func (e *fileTail) findAppend() (result outcome, written int64) {
	readAll := e.start+int64(len(e.found)) == e.size
	switch {
	case readAll && bytes.HasSuffix(e.found, e.difference):
		return applied, int64(len(e.difference))
	case bytes.Contains(e.found, e.difference):
		return modifiedSince, 0
	case len(e.found) > 0 && isTornFrom(e.found, e.difference):
		return torn, int64(len(e.found))
	}
	return notApplied, 0
}

// isTornFrom reports whether found is the start of whole, with zeros where only the file's new size reached the disk.
func isTornFrom(found, whole []byte) bool {
	for i, b := range found {
		if i == len(whole) || b != whole[i] && b != 0 {
			return false
		}
	}
	return true
}

func (appendOperation) revert(target Target) error {
	e, err := readTail(target, target.Before.Content, target.After.Content)
	if e == nil || err != nil {
		return err
	}
	result, written := e.findAppend()
	if result != applied && result != torn {
		return fsops.ErrChanged
	}
	// A torn append is removed even if another program has the file open.
	return target.dir.TruncateTail(target.name, e.size-written, e.found[int64(len(e.found))-written:], true)
}

type truncation struct{}

func (truncation) apply(target Target) (bool, error) {
	before, err := target.workspace.Read(target.Before.Content)
	if err != nil {
		return false, err
	}
	kept := target.After.Content.Size
	err = target.dir.TruncateTail(target.name, target.Offset+kept, before[kept:], false)
	if errors.Is(err, fsops.ErrShared) {
		err = &plan.ObstacleError{Path: target.Path, Obstacle: plan.Shared}
	}
	return false, err
}

func (truncation) inspect(target Target) (outcome, error) {
	e, err := readTail(target, target.After.Content, target.Before.Content)
	switch {
	case e == nil:
		return notApplied, err
	case e.size == e.start:
		return applied, err
	case bytes.HasPrefix(e.found, e.difference):
		return notApplied, err
	}
	return modifiedSince, err
}

func (truncation) revert(target Target) error {
	return appendDifference(target, target.After.Content, target.Before.Content)
}
