package wal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// header starts a frame. One with no payload marks the end of the log, and the next frame overwrites it.
type header struct {
	Generation uint64
	Length     uint32 // of the payload
	Sum        uint32 // of every payload so far, this one included
	Synced     uint32 // the frames before this offset were durable
	SyncedSize uint32 // the file was durably this long
}

const (
	magic      = "\xf5log"
	headerSize = 32
)

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data) // the library builds the table once
}

// appendTo encodes the header, with a checksum that holds only at this offset.
func (h header) appendTo(data []byte, offset uint32) []byte {
	encoded, _ := binary.Append([]byte(magic), binary.BigEndian, h) // h has a fixed size
	return binary.BigEndian.AppendUint32(append(data, encoded...), checksum(offset, encoded))
}

// parseHeader decodes the start of data, which was read from offset.
func parseHeader(data []byte, offset uint32) (h header, valid bool) {
	fields, hasMagic := bytes.CutPrefix(data, []byte(magic))
	_, err := binary.Decode(fields, binary.BigEndian, &h)
	return h, hasMagic && err == nil && bytes.HasPrefix(data, h.appendTo(nil, offset))
}
