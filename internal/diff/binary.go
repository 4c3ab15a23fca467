package diff

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"slices"
)

// writeBinary writes the body of a binary patch. Git checks the contents
// against the full object ids, and reads the second literal in reverse.
func (f File) writeBinary(out *bytes.Buffer) {
	fmt.Fprintf(out, "index %x..%x\nGIT binary patch\n", computeObjectID(f.OldMode, f.Old), computeObjectID(f.NewMode, f.New))
	writeLiteral(out, f.New)
	writeLiteral(out, f.Old)
}

func computeObjectID(mode uint32, content []byte) []byte {
	if mode == 0 {
		return make([]byte, sha1.Size)
	}
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hash.Sum(nil)
}

// writeLiteral writes content deflated, in lines of base 85 that each start
// with a letter for their number of bytes.
func writeLiteral(out *bytes.Buffer, content []byte) {
	const lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

	var deflated bytes.Buffer // writing to it cannot fail
	deflater := zlib.NewWriter(&deflated)
	_, _ = deflater.Write(content)
	_ = deflater.Close()

	fmt.Fprintf(out, "literal %d\n", len(content))
	for line := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		out.WriteByte(lengths[len(line)-1])
		writeBase85(out, line)
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// writeBase85 differs from encoding/ascii85 in its alphabet, in padding the
// last group, and in having no short form for zeros.
func writeBase85(out *bytes.Buffer, data []byte) {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	for group := range slices.Chunk(data, 4) {
		var padded [4]byte
		copy(padded[:], group)
		value := binary.BigEndian.Uint32(padded[:])
		var encoded [5]byte
		for i := len(encoded) - 1; i >= 0; i-- {
			encoded[i] = digits[value%85]
			value /= 85
		}
		out.Write(encoded[:])
	}
}
