package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Index caches the names and fingerprints that a scan saw, so that the next scan reads only what has changed.
type Index struct {
	// Snapshot is the position of the snapshot that keeps the index's tree objects in the journal.
	Snapshot snapshot.Position

	Root        string
	Exclude     string             // identifies the globs that were in effect
	Directories map[string]*record // by path
}

// record is the index's data on one directory.
type record struct {
	_           struct{}    `cbor:",toarray"`
	Fingerprint fingerprint // of the directory itself, from before it was listed
	// NamesCacheable means that an equal fingerprint implies equal names.
	NamesCacheable bool
	Names          packedNames
	Fingerprints   string // one for each name
	Bytes          int64  // of the files directly in it
	Tree           fsops.Content
	Unsaved        types.UnsavedReason
	MeasuredAt     int64 // when it last exceeded its quota
	// GitIndexFingerprint is the fingerprint of git's index, if that tracked nothing in the directory.
	GitIndexFingerprint fingerprint
}

// invalidate makes the next scan read the given entries, which are sorted, whatever their fingerprints.
func (r *record) invalidate(names []string) {
	if len(names) == 0 {
		return
	}
	entries, fingerprints := r.Names.appendTo(nil), []byte(r.Fingerprints)
	for _, name := range names {
		index, found := searchEntries(entries, name)
		if !found {
			// A database's sidecar can appear after the directory was listed.
			entries = slices.Insert(entries, index, fsops.Entry{Name: name, Kind: fsops.File})
			fingerprints = slices.Insert(fingerprints, index*fingerprintSize, make([]byte, fingerprintSize)...)
			r.Names, r.NamesCacheable = encodeNames(entries), false
		}
		clear(fingerprints[index*fingerprintSize:][:fingerprintSize])
	}
	r.Fingerprints = string(fingerprints)
}

func (r *record) entryCount() int { return len(r.Fingerprints) / fingerprintSize }

// getFingerprint returns the fingerprint of the entry at index in r.Names.
func (r *record) getFingerprint(index int) fingerprint {
	return fingerprint(binary.LittleEndian.Uint64([]byte(r.Fingerprints[index*fingerprintSize:][:fingerprintSize])))
}

// updateIndex replaces s.Index, unless that has the same records as the scan.
func (s *scanner) updateIndex() {
	directories := s.parent.appendAll(nil)[1:]
	isOutdated := func(d *directory) bool { return d.record != *d.previous }
	if len(directories) == 0 {
		s.Index = nil
	} else if s.Index == nil || s.Index.Root != s.Path || slices.ContainsFunc(directories, isOutdated) {
		s.Index = &Index{Root: s.Path, Exclude: s.journal.Exclude.String(), Directories: map[string]*record{}}
		for _, d := range directories {
			s.Index.Directories[d.path] = &d.record
		}
	}
}

var noRecord record

func (x *Index) find(path string) *record {
	if x == nil || x.Directories[path] == nil {
		return &noRecord
	}
	return x.Directories[path]
}

// packedNames are a directory's entries in order, each as its kind in one byte, its name and a NUL.
type packedNames string

func encodeNames(entries []fsops.Entry) packedNames {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteByte(byte(entry.Kind))
		text.WriteString(entry.Name)
		text.WriteByte(0)
	}
	return packedNames(text.String())
}

// appendTo appends the decoded entries to entries.
func (n packedNames) appendTo(entries []fsops.Entry) []fsops.Entry {
	entries = slices.Grow(entries, strings.Count(string(n), "\x00"))
	for n != "" {
		name, rest, _ := strings.Cut(string(n[1:]), "\x00")
		entries, n = append(entries, fsops.Entry{Kind: fsops.Kind(n[0]), Name: name}), packedNames(rest)
	}
	return entries
}

// searchEntries finds name in entries, which are sorted.
func searchEntries(entries []fsops.Entry, name string) (index int, found bool) {
	return sort.Find(len(entries), func(i int) int { return strings.Compare(name, entries[i].Name) })
}

// fingerprint changes whenever a file does. It is zero if a change could go unnoticed.
type fingerprint uint64

const fingerprintSize = 8

// computeFingerprint returns the fingerprint of an entry that was statted after the scan began.
func (s *scanner) computeFingerprint(info *fsops.Info) fingerprint {
	// A filesystem's clock ticks every few milliseconds or, if its times have no fractions, every two seconds.
	// A second change within one tick leaves the times equal.
	tick := 50 * time.Millisecond
	if info.Changed%int64(10*time.Millisecond) == 0 {
		tick += 2 * time.Second
	}
	if info.Changed > s.clock-int64(tick) {
		return 0
	}
	mixed := uint64(info.Kind) + 1
	// An entry is read again when it becomes savable, for example under another limit.
	if info.IsPlaceholder || getFileSize(info) > s.maxFileBytes {
		mixed += 1 << 8
	}
	// Each round is a bijection, so a change in one field always changes the result.
	const oddMultiplier = 0x9e3779b97f4a7c15
	for _, field := range [...]uint64{info.Inode, uint64(info.Size), uint64(info.Modified), uint64(info.Changed)} {
		mixed = (mixed ^ field) * oddMultiplier
		mixed ^= mixed >> 32
	}
	return fingerprint(mixed)
}

// An index file is a CRC-32C followed by the encoded [Index]. It is never synced, since a torn write fails the checksum.
const indexPrefix, indexSuffix = "scan-", ".cache"

func getIndexPath(dir, root string) string { return GetStatePath(dir, root, indexSuffix) }

// GetStatePath returns the path of a file in the state directory dir that belongs to the scans of root.
func GetStatePath(dir, root, suffix string) string {
	hash := sha256.Sum256([]byte(root))
	return filepath.Join(dir, indexPrefix+hex.EncodeToString(hash[:12])+suffix)
}

func computeChecksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

// Save writes the index into the state directory dir.
func (x *Index) Save(disk fsops.Disk, dir string) error {
	data, err := store.Encode(x)
	if err != nil {
		return err
	}
	path := getIndexPath(dir, x.Root)
	return disk.Do("write", path, func() error {
		_ = os.Remove(path) // ext4 flushes a truncated file when it is closed
		return os.WriteFile(path, append(computeChecksum(data), data...), 0o600)
	})
}

// LoadIndex returns the index of root in the state directory dir, or nil if there is no valid one.
func LoadIndex(dir, root string) *Index {
	data, _ := os.ReadFile(getIndexPath(dir, root))
	isIntact := len(data) >= crc32.Size && bytes.HasPrefix(data, computeChecksum(data[crc32.Size:]))
	var index Index
	if !isIntact || store.Decode(data[crc32.Size:], &index) != nil {
		return nil
	}
	return &index
}

// DeleteIndexes removes the indexes in the state directory dir, apart from those of the given roots.
func DeleteIndexes(dir string, kept []string) error {
	isKept := map[string]bool{}
	for _, root := range kept {
		isKept[getIndexPath(dir, root)] = true
	}
	names, err := fs.Glob(os.DirFS(dir), indexPrefix+"*"+indexSuffix)
	for _, name := range names {
		if path := filepath.Join(dir, name); err == nil && !isKept[path] {
			err = fsops.IgnoreNotFound(os.Remove(path))
		}
	}
	return err
}
