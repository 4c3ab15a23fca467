package store

import (
	"cmp"
	"io"
	"sync"

	"undofs/fsops"
)

// Saver stores many contents without blocking other processes. It chunks, hashes and compresses
// without the lock, and acquires it only to store one block at a time. It is safe for concurrent use.
type Saver struct {
	view        Viewer
	compactions uint64

	mu       sync.Mutex // held while segments are stored, which orders them and bounds memory
	segments []segment
	size     int
}

// NewSaver returns a saver that outlives this transaction, and stores through view.
func (tx *Tx) NewSaver(view Viewer) *Saver {
	return &Saver{view: view, compactions: tx.head.Compactions}
}

// IsStale reports whether a compaction has run since s was created. That dropped
// the contents that no record referred to yet, so the work must restart.
func (s *Saver) IsStale(tx *Tx) bool { return tx.head.Compactions != s.compactions }

// Put is like [Tx.Put]. It does not keep the blobs' data.
func (s *Saver) Put(blobs ...Blob) error {
	for _, blob := range blobs {
		chunks, _ := cutChunks(blob.Data, true)
		if err := s.add(newSegment(blob, chunks)); err != nil {
			return err
		}
	}
	return nil
}

// PutStream is like [Tx.PutStream].
func (s *Saver) PutStream(r io.Reader, size int64) (fsops.Content, error) {
	return forEachSegment(r, size, s.add)
}

func (s *Saver) add(next segment) error {
	if err := next.compress(); err != nil {
		return err
	}
	// Each chunk also costs memory, and time under the lock for its records.
	const bytesPerChunk = 512
	s.mu.Lock()
	defer s.mu.Unlock()
	s.segments = append(s.segments, next)
	for _, p := range next.chunks {
		s.size += len(p.compressed) + bytesPerChunk
	}
	if s.size < blockSize {
		return nil
	}
	return s.view(func(tx *Tx) error {
		if err := s.Finish(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// Finish stores the remaining contents in the transaction that will refer to them, which the caller commits.
// It must not be called concurrently with Put, or after Put has failed.
func (s *Saver) Finish(tx *Tx) error {
	return tx.run(func() (err error) {
		if s.IsStale(tx) {
			return ErrStale
		}
		for _, next := range s.segments {
			err = cmp.Or(err, tx.putSegment(next))
		}
		s.segments, s.size = nil, 0
		return err
	})
}
