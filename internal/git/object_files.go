package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// ComputeBlobIDs returns the SHA-1 and the SHA-256 ID of the blob with the size bytes of content.
func ComputeBlobIDs(content io.Reader, size int64) ([]string, error) {
	short, long := sha1.New(), sha256.New()
	header := strings.NewReader(fmt.Sprintf("blob %d\x00", size))
	_, err := io.Copy(io.MultiWriter(short, long), io.MultiReader(header, content))
	return []string{hex.EncodeToString(short.Sum(nil)), hex.EncodeToString(long.Sum(nil))}, err
}

// IsObjectFile reports whether path has the form of a loose object or a pack.
func IsObjectFile(path string) bool { return isPack(path) || parseLooseObjectID(path) != "" }

func isPack(path string) bool {
	return strings.HasSuffix(path, ".pack") && strings.HasSuffix(filepath.Dir(path), filepath.Join("objects", "pack"))
}

// parseLooseObjectID returns the ID in the path of a loose object, or "" for any other path.
func parseLooseObjectID(path string) string {
	dir := filepath.Dir(path)
	if id := filepath.Base(dir) + filepath.Base(path); IsObjectID(id) && filepath.Base(filepath.Dir(dir)) == "objects" {
		return id
	}
	return ""
}

// ObjectFileContains reports whether the loose object or pack at path has one of ids.
// readIndex returns the bytes of a pack's .idx file. A pack without a valid index is assumed to have them.
func ObjectFileContains(path string, ids map[string]bool, readIndex func(path string) ([]byte, error)) bool {
	if len(ids) == 0 || !isPack(path) {
		return ids[parseLooseObjectID(path)]
	}
	// Version 2 has a magic number, a version and 256 cumulative counts, followed by the sorted IDs.
	const idsOffset = 8 + 256*4
	index, err := readIndex(strings.TrimSuffix(path, ".pack") + ".idx")
	if err != nil || len(index) < idsOffset || !bytes.HasPrefix(index, []byte("\xfftOc\x00\x00\x00\x02")) {
		return true
	}
	count, table := int64(binary.BigEndian.Uint32(index[idsOffset-4:])), index[idsOffset:]
	for _, size := range []int{sha1.Size, sha256.Size} { // the index does not name its hash function
		for id := range slices.Chunk(table[:min(count*int64(size), int64(len(table)))], size) {
			if ids[hex.EncodeToString(id)] {
				return true
			}
		}
	}
	return false
}
