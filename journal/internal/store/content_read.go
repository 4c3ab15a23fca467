package store

import (
	"io"
	"slices"

	"github.com/minio/minlz"

	"undofs/fsops"
	"undofs/journal/internal/store/internal/chunk"
)

// loadManifest returns the numbers of a content's chunks, or nil if its record is missing or corrupt.
func (tx *Tx) loadManifest(hash fsops.Hash) []uint64 {
	return tx.parseManifest(hash[:], tx.get(contentsBucket, hash[:]))
}

func (tx *Tx) parseManifest(key, value []byte) []uint64 {
	payload, _ := verifyChecksum(key, value)
	return chunk.DecodeManifest(payload, tx.head.LastChunk)
}

// loadChunk returns a chunk's compressed bytes, valid until [Tx.run] returns, or nil if it is missing or corrupt.
func (tx *Tx) loadChunk(number uint64) []byte {
	key := numberKey(number)
	payload, _ := verifyChecksum(key, tx.get(chunksBucket, key))
	return payload
}

// Reader streams a stored content. It verifies the content's hash before it returns the last block.
type Reader struct {
	view      Viewer
	content   fsops.Content
	digest    *fsops.Digest
	size      int64    // of the blocks read so far
	remaining []uint64 // the chunks after those blocks
	block     []byte
	offset    int // of the first unread byte in block
	err       error
}

// NewReader returns a reader that calls view once for each block, so that the lock need not be held between reads.
func NewReader(view Viewer, content fsops.Content) *Reader {
	return &Reader{view: view, content: content, digest: fsops.NewDigest()}
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.err == nil && r.offset == len(r.block) {
		if r.size >= r.content.Size {
			return 0, io.EOF
		}
		r.err = r.view.run(r.readBlock)
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(p, r.block[r.offset:])
	r.offset += n
	return n, nil
}

func (r *Reader) readBlock(tx *Tx) error {
	if r.size == 0 {
		r.remaining = tx.loadManifest(r.content.Hash)
	}
	r.block, r.offset = slices.Grow(r.block[:0], int(min(r.content.Size, blockSize+chunk.MaxSize))), 0
	var err error
	for ; err == nil && len(r.remaining) > 0 && len(r.block) < blockSize; r.remaining = r.remaining[1:] {
		var data []byte
		data, err = minlz.Decode(r.block[len(r.block):], tx.loadChunk(r.remaining[0]))
		r.block = append(r.block, data...)
	}
	_, _ = r.digest.Write(r.block)
	r.size += int64(len(r.block))
	isLast := len(r.remaining) == 0 || r.size >= r.content.Size
	if err != nil || isLast && r.digest.Content().Hash != r.content.Hash {
		return tx.store.newCorruptionError("content %s is missing or fails its checksum", r.content.Hash)
	}
	return nil
}

// ReadAll returns all bytes of a stored content.
func ReadAll(view Viewer, content fsops.Content) ([]byte, error) {
	data := make([]byte, content.Size)
	if _, err := io.ReadFull(NewReader(view, content), data); err != nil {
		return nil, err
	}
	return data, nil
}
