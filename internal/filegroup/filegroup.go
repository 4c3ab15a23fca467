// Package filegroup defines the files that are only valid together, and so must be
// reverted or restored together: a SQLite database and its sidecar files.
//
// SQLite replays a -wal or -journal file over whatever database lies beside it.
// Members taken from different moments therefore lose rows or corrupt the database.
package filegroup

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"undofs/fsops"
)

const sharedMemorySuffix = "-shm"

var sidecarSuffixes = []string{"-wal", sharedMemorySuffix, "-journal"}

// Primary returns the path of the database to which path would belong: path itself,
// unless it has a sidecar's suffix. It goes by the name alone; see [IsDatabase].
func Primary(path string) string {
	for _, suffix := range sidecarSuffixes {
		primary, found := strings.CutSuffix(path, suffix)
		if found && primary != "" && !os.IsPathSeparator(primary[len(primary)-1]) {
			return primary
		}
	}
	return path
}

// Members returns primary, followed by the paths of its sidecars, whether or not they exist.
func Members(primary string) []string {
	members := []string{primary}
	for _, suffix := range sidecarSuffixes {
		members = append(members, primary+suffix)
	}
	return members
}

// IsDerived reports whether SQLite rebuilds the member at path from the others.
// Readers modify it too, so a change to it is no change to the database.
func IsDerived(path string) bool { return strings.HasSuffix(path, sharedMemorySuffix) }

// MayBeMember reports whether a file of the given size can belong to a database, which is a whole number of pages.
func MayBeMember(path string, size int64) bool {
	const minPageSize = 512
	return size > 0 && size%minPageSize == 0 || Primary(path) != path
}

// signatures are the magic numbers of the SQLite file formats.
var signatures = []string{
	"SQLite format 3\x00",
	"\x37\x7f\x06\x82",                 // write-ahead log with little-endian checksums
	"\x37\x7f\x06\x83",                 // write-ahead log with big-endian checksums
	"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", // rollback journal
}

// signatureSize is the length of the longest of signatures.
const signatureSize = 16

func hasSignature(header []byte) bool {
	return slices.ContainsFunc(signatures, func(signature string) bool { return bytes.HasPrefix(header, []byte(signature)) })
}

// IsDatabase reports whether a version of path is a SQLite database, write-ahead log or rollback journal.
// read returns a range of its size bytes. Files form a group if this holds for any version of any member.
func IsDatabase(path string, size int64, read func(start, end int64) ([]byte, error)) (bool, error) {
	if size < signatureSize || !MayBeMember(path, size) {
		return false, nil
	}
	header, err := read(0, signatureSize)
	return hasSignature(header), err
}

// IsDatabaseFile reports whether the file at a canonical path has the header of a SQLite database or one of its sidecars.
func IsDatabaseFile(path string) bool { return hasSignature(ReadHeader(path)) }

// ReadHeader returns the first bytes of the file at a canonical path, or nil if it is no readable local file.
func ReadHeader(path string) []byte {
	const headerSize = 32 // of a write-ahead log, whose salts change when it restarts
	if info, _, _ := fsops.Lstat(path); info.Kind != fsops.File || info.IsPlaceholder {
		return nil
	}
	file, _, err := fsops.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	header := make([]byte, headerSize)
	length, _ := file.ReadAt(header, 0)
	return header[:length]
}
