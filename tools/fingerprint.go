package tools

import (
	"hash/maphash"

	lru "github.com/hashicorp/golang-lru/v2"

	"undofs/fsops"
	"undofs/journal"
)

// A fingerprint identifies the version of a file that a client last read or wrote through this server.
// It lets write_file keep the file's encoding and report an overwritten edit. It never prevents a change.
type fingerprint struct {
	encoding string // that the file was read with
	isKnown  bool
	size     int64
	hash     uint64 // of the contents, or 0 if they were not all read
	modified int64  // the modification time at a read of some lines, or 0
}

var hashSeed = maphash.MakeSeed()

func hashFingerprint(data []byte, encoding string) fingerprint {
	return fingerprint{encoding: encoding, isKnown: true, size: int64(len(data)), hash: maphash.Bytes(hashSeed, data)}
}

// isStale reports whether file is known to differ from the fingerprinted version.
func (f fingerprint) isStale(file journal.File) bool {
	switch {
	case !f.isKnown || !file.Exists:
		return false
	case f.size != file.Size:
		return true
	case f.modified != 0:
		info, _, err := fsops.Stat(file.Path)
		return err == nil && f.modified != info.Modified
	}
	return f.hash != 0 && int64(len(file.Head)) == file.Size && f.hash != maphash.Bytes(hashSeed, file.Head)
}

const maxFingerprints = 20_000

type fingerprintKey struct{ client, path string }

// fingerprintCache is one client's view of the server's fingerprints.
type fingerprintCache struct {
	shared *lru.Cache[fingerprintKey, fingerprint]
	client string
}

func (c *call) getFingerprints() fingerprintCache {
	return fingerprintCache{c.fingerprints, c.sender.Key}
}

func (c fingerprintCache) get(path string) fingerprint {
	found, _ := c.shared.Get(fingerprintKey{c.client, path})
	return found
}

func (c fingerprintCache) put(path string, value fingerprint) {
	c.shared.Add(fingerprintKey{c.client, path}, value)
}

// clear drops the fingerprints of paths but keeps their encodings, so the next write reports no external modification.
func (c fingerprintCache) clear(paths []string) {
	for _, path := range paths {
		if previous := c.get(path); previous.isKnown {
			c.put(path, fingerprint{encoding: previous.encoding})
		}
	}
}
