package store

import (
	"bytes"
	"io"
	"slices"

	"github.com/minio/minlz"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/chunk"
)

// Blob is a content in memory.
type Blob struct {
	fsops.Content
	Data []byte
	// Base, if set, is a version of which Data may be an edit. If the journal has it,
	// the chunks of their common prefix and suffix are reused without being hashed again.
	Base *Blob
}

// Put stores the blobs whose contents are missing or corrupt.
func (tx *Tx) Put(blobs ...Blob) error {
	for _, blob := range blobs {
		err := tx.run(func() error {
			if blob.Size == 0 || tx.loadVerifiedManifest(blob.Hash) != nil {
				return nil
			}
			return tx.putSegment(newSegment(blob, tx.splitEditedBlob(blob)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// PutStream stores the bytes of r in constant memory, and returns their content. size is an estimate.
func (tx *Tx) PutStream(r io.Reader, size int64) (fsops.Content, error) {
	return forEachSegment(r, size, func(s segment) error {
		return tx.run(func() error { return tx.putSegment(s) })
	})
}

// splitEditedBlob returns the chunks of blob, reusing the stored chunks of blob.Base that are unchanged.
func (tx *Tx) splitEditedBlob(blob Blob) []pendingChunk {
	old, rest := tx.loadStoredChunks(blob.Base), blob.Data
	start, end := 0, len(old)
	// The last chunk ends at the end of the file instead of a cut point, so it cannot be part of the prefix.
	for start < end-1 && bytes.HasPrefix(rest, old[start].data) {
		rest = rest[len(old[start].data):]
		start++
	}
	for start < end && bytes.HasSuffix(rest, old[end-1].data) {
		end--
		rest = rest[:len(rest)-len(old[end].data)]
	}
	edited, _ := cutChunks(rest, true)
	return slices.Concat(old[:start], edited, old[end:])
}

// loadStoredChunks splits blob at the boundaries of its stored chunks. It returns nil if any is missing or corrupt.
func (tx *Tx) loadStoredChunks(blob *Blob) (chunks []pendingChunk) {
	if blob == nil || blob.Size <= chunk.MaxSize {
		return nil
	}
	rest := blob.Data
	for _, number := range tx.loadManifest(blob.Hash) {
		size, err := minlz.DecodedLen(tx.loadChunk(number))
		if err != nil || size == 0 || size > len(rest) {
			return nil
		}
		chunks = append(chunks, pendingChunk{data: rest[:size], number: number})
		rest = rest[size:]
	}
	return chunks
}

func (tx *Tx) putSegment(s segment) error {
	if err := s.compress(); err != nil {
		return err
	}
	for _, c := range s.chunks {
		*s.manifest = append(*s.manifest, tx.putChunk(c))
	}
	if s.hash != (fsops.Hash{}) && len(*s.manifest) > 0 {
		tx.putManifest(s.hash, *s.manifest)
	}
	return nil
}

// putChunk stores c unless it is stored already, and returns its number. A chunk is looked up by hash, like a content.
func (tx *Tx) putChunk(c pendingChunk) uint64 {
	if c.number != 0 {
		return c.number
	}
	if manifest := tx.loadVerifiedManifest(c.hash); len(manifest) == 1 {
		return manifest[0]
	}
	tx.head.LastChunk++
	key := numberKey(tx.head.LastChunk)
	tx.set(mutation{chunksBucket, key, appendChecksum(key, c.compressed)})
	tx.putManifest(c.hash, []uint64{tx.head.LastChunk})
	return tx.head.LastChunk
}

func (tx *Tx) putManifest(hash fsops.Hash, manifest []uint64) {
	tx.setIfChanged(mutation{contentsBucket, hash[:], appendChecksum(hash[:], chunk.EncodeManifest(manifest))})
}

// loadVerifiedManifest returns the manifest for hash only if all its chunks are valid,
// so that a new change never shares a corrupt copy.
func (tx *Tx) loadVerifiedManifest(hash fsops.Hash) []uint64 {
	manifest := tx.loadManifest(hash)
	if slices.ContainsFunc(manifest, func(number uint64) bool { return tx.loadChunk(number) == nil }) {
		return nil
	}
	return manifest
}
