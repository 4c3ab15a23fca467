package chunk

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestManifestRoundTrip(t *testing.T) {
	for _, expected := range [][]uint64{{1}, {1, 2, 3}, {7, 7, 7}, {5, 6, 2, 3, 1 << 40}} {
		if actual := DecodeManifest(EncodeManifest(expected), 3); !slices.Equal(actual, expected) {
			t.Errorf("got %v, expected %v", actual, expected)
		}
	}
}

func splitChunks(data []byte) (chunks [][]byte) {
	for len(data) > 0 {
		size := FindCut(data)
		chunks, data = append(chunks, data[:size]), data[size:]
	}
	return chunks
}

func TestInsertionChangesFewChunks(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	original := splitChunks(data)
	for _, offset := range []int{0, len(data) / 2, len(data)} {
		edited := slices.Concat(data[:offset], []byte("inserted"), data[offset:])
		chunks := splitChunks(edited)
		if !bytes.Equal(slices.Concat(chunks...), edited) {
			t.Fatalf("offset %d: the chunks do not add up to the content", offset)
		}
		chunks = slices.DeleteFunc(chunks, func(chunk []byte) bool {
			return slices.ContainsFunc(original, func(other []byte) bool { return bytes.Equal(chunk, other) })
		})
		if len(chunks) > 3 {
			t.Errorf("offset %d: got %d new chunks, expected at most 3", offset, len(chunks))
		}
	}
}
