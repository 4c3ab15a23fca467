package snapshot

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/vcs"
	"undofs/journal/internal/store"
)

// Tombstone records the files from which forget has erased one content. Snapshots are immutable and still name the
// content, so readers consult the tombstone. Other files with the same bytes are saved as usual.
type Tombstone struct {
	// Paths are the names of the files, at which no scan saves the content again.
	Paths []string `cbor:"1,keyasint,omitempty"`
	// Identities select the items of existing snapshots, and follow a file when it is renamed.
	Identities []Identity `cbor:"2,keyasint,omitempty"`
	// BlobIDs are git's IDs for the content. No scan saves an object file with one of them from a repository of Paths.
	BlobIDs []string `cbor:"3,keyasint,omitempty"`
	// GitDirs are the git directories of Paths, which for a linked work tree are elsewhere.
	GitDirs []string `cbor:"4,keyasint,omitempty"`
}

// Tombstones is a set of tombstones. It is safe for concurrent use.
type Tombstones struct {
	byHash  map[fsops.Hash]*Tombstone
	files   map[erasedFile]bool // indexes Paths and Identities, since any number of files may share a content
	blobIDs sync.Map            // caches findBlobIDs by object directory
}

// erasedFile has either a path or an identity of the tombstone.
type erasedFile struct {
	tombstone *Tombstone
	path      string
	identity  Identity
}

// NewTombstones returns the set of the tombstones in byHash.
func NewTombstones(byHash map[fsops.Hash]*Tombstone) *Tombstones {
	files := map[erasedFile]bool{}
	for _, tombstone := range byHash {
		for _, path := range tombstone.Paths {
			files[erasedFile{tombstone: tombstone, path: path}] = true
		}
		for _, identity := range tombstone.Identities {
			files[erasedFile{tombstone: tombstone, identity: identity}] = true
		}
	}
	return &Tombstones{byHash: byHash, files: files}
}

var (
	tombstoneTable = store.Table[Tombstone]{Bucket: store.Tombstones}
	// globalTombstoneTable has the hashes that format 2 erased. They share the tombstone everyFile.
	globalTombstoneTable = store.Table[bool]{Bucket: store.Erased}
	everyFile            = &Tombstone{}
)

// AddTombstone merges added into the stored tombstone of hash.
func AddTombstone(tx *store.Tx, hash fsops.Hash, added Tombstone) error {
	stored, err := tombstoneTable.Get(tx, string(hash[:]))
	if err != nil {
		return err
	}
	stored = cmp.Or(stored, &Tombstone{})
	return tombstoneTable.Put(tx, string(hash[:]), Tombstone{
		Paths: mergeUnique(stored.Paths, added.Paths), Identities: mergeUnique(stored.Identities, added.Identities),
		BlobIDs: mergeUnique(stored.BlobIDs, added.BlobIDs), GitDirs: mergeUnique(stored.GitDirs, added.GitDirs),
	})
}

// mergeUnique concatenates stored and added, and removes duplicates.
func mergeUnique[T comparable](stored, added []T) []T {
	isListed := map[T]bool{}
	return slices.DeleteFunc(slices.Concat(stored, added), func(value T) bool {
		isDuplicate := isListed[value]
		isListed[value] = true
		return isDuplicate
	})
}

// RenameTombstones extends the tombstones of a renamed project to its new path.
func RenameTombstones(tx *store.Tx, rename store.Rename) error {
	return tombstoneTable.UpdateFunc(tx, func(tombstone *Tombstone) (changed bool) {
		renamed := slices.Clone(tombstone.Paths)
		for i := range renamed {
			changed = rename.Rebase(&renamed[i]) || changed
		}
		tombstone.Paths = mergeUnique(tombstone.Paths, renamed)
		return changed
	})
}

// CoverObjectFile reports whether path is a loose git object or a pack that has an erased
// blob of its repository. readIndex returns the bytes of a pack's index.
func (all *Tombstones) CoverObjectFile(path string, readIndex func(path string) ([]byte, error)) bool {
	if len(all.byHash) == 0 || !git.IsObjectFile(path) {
		return false
	}
	objectDir := fsops.Parent(fsops.Parent(path))
	ids, isCached := all.blobIDs.Load(objectDir)
	if !isCached {
		ids = all.findBlobIDs(objectDir)
		all.blobIDs.Store(objectDir, ids)
	}
	return git.ObjectFileContains(path, ids.(map[string]bool), readIndex)
}

// findBlobIDs returns the IDs of the blobs that were erased from files of the repository with objectDir.
func (all *Tombstones) findBlobIDs(objectDir string) map[string]bool {
	workTree := objectDir
	for ancestor := range fsops.Ancestors(objectDir) {
		if vcs.IsMetadataName(filepath.Base(ancestor)) {
			workTree = fsops.Parent(ancestor)
		}
	}
	isInWorkTree := func(path string) bool { return fsops.Within(path, workTree) }
	ids := map[string]bool{}
	for _, tombstone := range all.byHash {
		if slices.ContainsFunc(tombstone.Paths, isInWorkTree) || slices.Contains(tombstone.GitDirs, fsops.Parent(objectDir)) {
			for _, id := range tombstone.BlobIDs {
				ids[id] = true
			}
		}
	}
	return ids
}

// Covers reports whether the content of item is erased. An item without an identity stands for any file.
func (all *Tombstones) Covers(item *Item) bool {
	tombstone := all.byHash[item.State.Content.Hash]
	isAnyFile := tombstone == everyFile || item.Identity == Identity{}
	return tombstone != nil && (isAnyFile || all.files[erasedFile{tombstone: tombstone, identity: item.Identity}])
}

// Forbids reports whether a scan must not save the file that it found at path.
func (all *Tombstones) Forbids(path string, item *Item) bool {
	file := erasedFile{tombstone: all.byHash[item.State.Content.Hash], path: path}
	return all.Covers(item) || all.files[file] || all.CoverObjectFile(path, os.ReadFile)
}

func readTombstones(tx *store.Tx) (*Tombstones, error) {
	byHash := map[fsops.Hash]*Tombstone{}
	rows, err := tombstoneTable.All(tx, "")
	for _, row := range rows {
		byHash[fsops.Hash([]byte(row.Key))] = &row.Record
	}
	global, globalErr := globalTombstoneTable.All(tx, "")
	for _, row := range global {
		byHash[fsops.Hash([]byte(row.Key))] = everyFile
	}
	return NewTombstones(byHash), cmp.Or(err, globalErr)
}

// LoadTombstones returns the tombstones, which it reads only once.
func (r *Reader) LoadTombstones() *Tombstones {
	if r.tombstones == nil {
		r.tombstones = cmp.Or(query(r, readTombstones), &Tombstones{})
	}
	return r.tombstones
}
