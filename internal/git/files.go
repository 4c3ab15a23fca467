package git

import (
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"undofs/fsops"
)

const (
	maxLineFile = 64 << 10 // HEAD, a branch, a .git file
	maxTextFile = 8 << 20  // ignore rules and configuration
	maxListFile = 1 << 30  // the index and packed-refs
)

func exists(path string) bool {
	info, _, _ := fsops.Lstat(path)
	return info.Kind != fsops.Absent
}

// readLine returns the first line of the file at path, or "".
func readLine(path string) string {
	data, _ := fsops.ReadFile(path, maxLineFile)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSuffix(line, "\r")
}

// readFollowingSymlinks returns the content of the file at path, or nil if it is unreadable or exceeds limit.
func readFollowingSymlinks(path string, limit int64) []byte {
	data, _ := fsops.ReadFile(fsops.Canonical(path), limit)
	return data
}

// fingerprint changes whenever a file does. A missing file has the zero value.
type fingerprint struct {
	size, changed int64
	inode         uint64
}

func readFingerprint(path string) fingerprint {
	info, _, _ := fsops.Lstat(path)
	if info.Kind == fsops.Symlink {
		info, _, _ = fsops.Lstat(fsops.Canonical(path))
	}
	return fingerprint{size: info.Size, changed: info.Changed, inode: info.Inode}
}

// isRacy reports whether another write could still leave the same fingerprint.
// The coarsest filesystem timestamps have a resolution of two seconds.
func (s fingerprint) isRacy() bool { return time.Since(time.Unix(0, s.changed)).Abs() < 3*time.Second }

type cacheEntry struct {
	fingerprints []fingerprint
	value        any
}

// maxCacheEntries limits the cache of a long-running server.
const maxCacheEntries = 1024

var cache, _ = lru.New[string, cacheEntry](maxCacheEntries)

// getCached returns the result of build, which depends only on T, key and the files at paths, until one of those files changes.
func getCached[T any](key string, paths []string, build func() T) T {
	fingerprints := make([]fingerprint, len(paths))
	for i, path := range paths {
		fingerprints[i] = readFingerprint(path)
	}
	key = fmt.Sprintf("%T %q %q", build, key, paths)
	if entry, found := cache.Get(key); found && slices.Equal(entry.fingerprints, fingerprints) {
		return entry.value.(T)
	}
	if slices.ContainsFunc(fingerprints, fingerprint.isRacy) {
		return build()
	}
	value := build()
	cache.Add(key, cacheEntry{fingerprints: fingerprints, value: value})
	return value
}
