package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
)

// Index is git's list of tracked files. Its paths are relative to the top.
type Index struct {
	entries []indexEntry // in the order of their paths
}

type indexEntry struct {
	path string
	// header is the entry's fixed-size part, as in gitformat-index(5). It is empty if only the path is known.
	header string
}

// Byte offsets of the fields of a header.
const (
	mtimeOffset = 8
	sizeOffset  = 36
	idOffset    = 40
)

// IndexFile returns the path of the index file.
func (r *Repo) IndexFile() string { return r.gitPath("index") }

// Index returns the current index.
func (r *Repo) Index() *Index {
	path := r.IndexFile()
	return getCached("", []string{path}, func() *Index {
		index := &Index{}
		if data := readFollowingSymlinks(path, maxListFile); len(data) == 0 || index.parse(data, r.config().idSize) {
			return index
		}
		output, _ := r.run(context.Background(), "", "ls-files", "-z")
		index.entries = nil
		for _, path := range splitFields(output) {
			index.entries = append(index.entries, indexEntry{path: path})
		}
		return index
	})
}

// parse reports false for an index that is split over two files, is corrupt, or has an unknown version.
func (x *Index) parse(data []byte, idSize int) bool {
	const prefixSize, extendedFlag = 12, 0x40
	if len(data) < prefixSize || !bytes.HasPrefix(data, []byte("DIRC")) {
		return false
	}
	version := binary.BigEndian.Uint32(data[4:])
	count := int(binary.BigEndian.Uint32(data[8:]))
	flagsOffset := idOffset + idSize
	if version < 2 || version > 4 || count > len(data)/flagsOffset {
		return false
	}
	rest := string(data[prefixSize:])
	x.entries = make([]indexEntry, count)
	previous := ""
	for i := range x.entries {
		nameOffset := flagsOffset + 2
		if len(rest) > nameOffset && rest[flagsOffset]&extendedFlag != 0 {
			nameOffset += 2
		}
		if len(rest) <= nameOffset {
			return false
		}
		shared := ""
		if version == 4 {
			dropped, size := readOffset(rest[nameOffset:])
			if dropped > len(previous) {
				return false
			}
			shared = previous[:len(previous)-dropped]
			nameOffset += size
		}
		name, _, _ := strings.Cut(rest[nameOffset:], "\x00")
		x.entries[i] = indexEntry{path: shared + name, header: rest[:flagsOffset]}
		previous = x.entries[i].path
		size := nameOffset + len(name) + 1
		if version < 4 {
			size = (size + 7) &^ 7
		}
		rest = rest[min(size, len(rest)):]
	}
	// git writes the extension of a split index before any other but the table of offsets.
	return !strings.HasPrefix(rest, "link") && !strings.HasPrefix(rest, "IEOT")
}

// readOffset decodes git's variable-length offset encoding, up to 4 bytes.
func readOffset(data string) (value, size int) {
	for size < min(len(data), 4) {
		digit := data[size]
		size++
		value = value<<7 | int(digit&0x7f)
		if digit < 0x80 {
			break
		}
		value++
	}
	return value, size
}

func (x *Index) search(path string) (at int, found bool) {
	return slices.BinarySearchFunc(x.entries, path, func(entry indexEntry, path string) int { return strings.Compare(entry.path, path) })
}

// Tracks reports whether path is tracked, or is a directory that holds something tracked.
func (x *Index) Tracks(path string) bool {
	if _, found := x.search(path); found {
		return true
	}
	at, _ := x.search(path + "/")
	return at < len(x.entries) && strings.HasPrefix(x.entries[at].path, path+"/")
}

// LookupUnmodifiedBlob returns the ID of the blob for path if the size and modification
// time in info match the index entry, and otherwise "".
func (x *Index) LookupUnmodifiedBlob(path string, info fsops.Info) (blob string) {
	at, found := x.search(path)
	if !found || x.entries[at].header == "" {
		return ""
	}
	header := []byte(x.entries[at].header)
	number := func(at int) int64 { return int64(binary.BigEndian.Uint32(header[at:])) }
	modified := time.Unix(number(mtimeOffset), number(mtimeOffset+4))
	if modified.UnixNano() != info.Modified || number(sizeOffset) != info.Size%(1<<32) {
		return ""
	}
	return hex.EncodeToString(header[idOffset:])
}
