package plan

import (
	"bytes"
	"context"
	"errors"
	"io"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Body is the source of a file's bytes during planning and commit.
type Body struct {
	Size int64
	data []byte // all of them, if they are in memory
	// open reads from offset. A source on the disk is valid only until the commit modifies the file.
	open   func(offset int64) (io.ReadCloser, error)
	stored bool // the journal has them already
}

func (b *Body) inMemory() bool { return int64(len(b.data)) == b.Size }

// Open reads the bytes from the start.
func (b *Body) Open() (io.ReadCloser, error) { return b.open(0) }

// MemoryBody returns the body of bytes in memory.
func MemoryBody(data []byte) *Body {
	return &Body{Size: int64(len(data)), data: data, open: func(offset int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data[offset:])), nil
	}}
}

// readCloser is a reader with the function that releases its sources.
type readCloser struct {
	io.Reader
	release func() error
}

func (r readCloser) Close() error { return r.release() }

func diskBody(path string, size int64) *Body {
	return &Body{Size: size, open: func(offset int64) (io.ReadCloser, error) {
		file, _, err := fsops.Open(path)
		if err != nil {
			return nil, err
		}
		return readCloser{io.NewSectionReader(file, offset, size-offset), file.Close}, nil
	}}
}

// StoredBody returns the body of a content that the journal has.
func StoredBody(view store.Viewer, content fsops.Content) *Body {
	return &Body{Size: content.Size, stored: true, open: func(offset int64) (io.ReadCloser, error) {
		reader := store.NewReader(view, content)
		_, err := io.CopyN(io.Discard, reader, offset)
		return io.NopCloser(reader), err
	}}
}

// splice returns b with the bytes from start to end replaced.
func (b *Body) splice(start, end int64, middle []byte) *Body {
	resumes := start + int64(len(middle))
	return &Body{Size: resumes + b.Size - end, open: func(offset int64) (io.ReadCloser, error) {
		head, err := b.openRange(min(offset, start), start)
		if err != nil {
			return nil, err
		}
		tail, err := b.openRange(end+max(offset-resumes, 0), b.Size)
		if err != nil {
			return nil, errors.Join(err, head.Close())
		}
		unreadMiddle := bytes.NewReader(middle[min(max(offset, start), resumes)-start:])
		return readCloser{io.MultiReader(head, unreadMiddle, tail), func() error { return errors.Join(head.Close(), tail.Close()) }}, nil
	}}
}

func (b *Body) openRange(start, end int64) (io.ReadCloser, error) {
	if start >= end {
		return io.NopCloser(io.MultiReader()), nil
	}
	reader, err := b.open(start)
	if err != nil {
		return nil, err
	}
	return readCloser{io.LimitReader(reader, end-start), reader.Close}, nil
}

// Read returns the bytes from start to end, or as many of them as there are.
func (b *Body) Read(start, end int64) ([]byte, error) {
	start, end = min(start, b.Size), min(end, b.Size)
	if b.inMemory() {
		return b.data[start:end], nil
	}
	reader, err := b.open(start)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, end-start)
	if _, err = io.ReadFull(reader, data); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, ErrConcurrentModification
	}
	return data, err
}

func (b *Body) computeContent(ctx context.Context) (fsops.Content, error) {
	if b.inMemory() {
		return fsops.ContentOf(b.data), nil
	}
	reader, err := b.open(0)
	if err != nil {
		return fsops.Content{}, err
	}
	defer reader.Close()
	return fsops.HashContent(ctx, reader)
}

// Bodies maps hashes to a plan's bodies. The journal has any content that is not in it.
type Bodies map[fsops.Hash]*Body

// add keeps the cheapest source of a content.
func (all Bodies) add(content fsops.Content, b *Body) {
	if known := all[content.Hash]; known == nil || known.stored && !b.stored || !known.inMemory() && b.inMemory() {
		all[content.Hash] = b
	}
}

// Read returns all bytes of content. The commit must not have modified any file yet.
func (all Bodies) Read(view store.Viewer, content fsops.Content) ([]byte, error) {
	b := all[content.Hash]
	if b == nil || b.stored {
		return store.ReadAll(view, content)
	}
	data, err := b.Read(0, b.Size)
	if err == nil && !b.inMemory() && fsops.ContentOf(data) != content {
		return nil, ErrConcurrentModification
	}
	return data, err
}

// InMemory returns a content's bytes, if they are in memory.
func (all Bodies) InMemory(content fsops.Content) (data []byte, found bool) {
	if b := all[content.Hash]; b != nil && b.inMemory() {
		return b.data, true
	}
	return nil, false
}

// Unsaved returns the body of a content that the journal may lack, or nil.
func (all Bodies) Unsaved(content fsops.Content) *Body {
	if b := all[content.Hash]; b != nil && !b.stored {
		return b
	}
	return nil
}

// DropStreamed removes the bodies that read from the disk, once the journal has their bytes.
func (all Bodies) DropStreamed() {
	for hash, b := range all {
		if !b.inMemory() {
			delete(all, hash)
		}
	}
}
