package store

import (
	"crypto/sha256"
	"errors"
	"io"
	"sync"

	"github.com/minio/minlz"

	"undofs/fsops"
	"undofs/internal/parallel"
	"undofs/journal/internal/store/internal/chunk"
)

// blockSize is how many bytes are chunked and compressed at a time.
const blockSize = 4 << 20

// segment is a content, or one block of a streamed content, that is being stored.
type segment struct {
	chunks   []pendingChunk
	manifest *[]uint64  // of the content's segments that are already stored
	hash     fsops.Hash // of the whole content; set only in its last segment
}

// pendingChunk is a chunk that is being stored.
type pendingChunk struct {
	data       []byte // nil once it is compressed
	hash       fsops.Hash
	compressed []byte
	number     uint64 // nonzero if the chunk is known to be stored
}

func newSegment(blob Blob, chunks []pendingChunk) segment {
	return segment{chunks: chunks, manifest: new([]uint64), hash: blob.Hash}
}

// cutChunks splits data into chunks. Unless isFinal is set, it returns as rest the bytes whose chunk more data could extend.
func cutChunks(data []byte, isFinal bool) (chunks []pendingChunk, rest []byte) {
	for len(data) >= chunk.MaxSize || isFinal && len(data) > 0 {
		size := chunk.FindCut(data)
		chunks = append(chunks, pendingChunk{data: data[:size]})
		data = data[size:]
	}
	return chunks, data
}

// forEachSegment reads r one block at a time. A segment's data is valid until use returns.
func forEachSegment(r io.Reader, size int64, use func(segment) error) (fsops.Content, error) {
	next, digest := segment{manifest: new([]uint64)}, fsops.NewDigest()
	buffer := make([]byte, min(size+chunk.MaxSize+1, blockSize))
	var rest []byte
	for isFinal := false; !isFinal; {
		held := copy(buffer, rest)
		n, err := io.ReadFull(r, buffer[held:])
		isFinal = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !isFinal {
			return fsops.Content{}, err
		}
		_, _ = digest.Write(buffer[held : held+n])
		next.chunks, rest = cutChunks(buffer[:held+n], isFinal)
		if isFinal {
			next.hash = digest.Content().Hash
		}
		if err := use(next); err != nil {
			return fsops.Content{}, err
		}
	}
	return digest.Content(), nil
}

// compress hashes and compresses the chunks. It uses one goroutine per 16, since fewer take less time than a wakeup.
func (s segment) compress() error {
	return parallel.Each(len(s.chunks), min(parallel.CPU(), 1+len(s.chunks)/16), func(i int) error { return s.chunks[i].compress() })
}

var compressionBuffers = sync.Pool{New: func() any { return new([2 * chunk.MaxSize]byte) }}

func (c *pendingChunk) compress() error {
	if c.number != 0 || c.data == nil {
		return nil
	}
	c.hash = sha256.Sum256(c.data)
	buffer := compressionBuffers.Get().(*[2 * chunk.MaxSize]byte)
	defer compressionBuffers.Put(buffer)
	compressed, err := minlz.Encode(buffer[:], c.data, minlz.LevelFastest)
	c.compressed = append(make([]byte, 0, len(compressed)+checksumSize), compressed...)
	c.data = nil
	return err
}
