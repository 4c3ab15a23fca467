package store

import "undofs/fsops"

// ForEachChunk calls visit with the number and compressed size of each chunk of content, if the journal has it.
// Each chunk is a separate call of view, so that the mapped pages of a large content are released as it is read.
func ForEachChunk(view Viewer, content fsops.Content, visit func(number uint64, size int64)) error {
	var manifest []uint64
	err := view.run(func(tx *Tx) error {
		manifest = tx.loadManifest(content.Hash)
		return nil
	})
	for ; len(manifest) > 0 && err == nil; manifest = manifest[1:] {
		err = view.run(func(tx *Tx) error {
			visit(manifest[0], int64(len(tx.get(chunksBucket, numberKey(manifest[0])))))
			return nil
		})
	}
	return err
}

// ContentSet is a set of contents, with the chunks that they share.
type ContentSet struct {
	contents map[fsops.Hash]bool
	chunks   map[uint64]bool
	// Bytes is the total compressed size of the chunks.
	Bytes int64
}

// NewContentSet returns an empty set.
func NewContentSet() *ContentSet {
	return &ContentSet{contents: map[fsops.Hash]bool{}, chunks: map[uint64]bool{}}
}

// Add puts content in the set. It calls view only if content is new.
func (set *ContentSet) Add(view Viewer, content fsops.Content) error {
	if set.contents[content.Hash] {
		return nil
	}
	set.contents[content.Hash] = true
	return ForEachChunk(view, content, func(number uint64, size int64) {
		if !set.chunks[number] {
			set.chunks[number] = true
			set.Bytes += size
		}
	})
}

// admitManifest reports whether a record of the contents bucket belongs to a content or a chunk in the set.
// If a content was stored again after it was added, its new chunks join the set.
func (set *ContentSet) admitManifest(key []byte, manifest []uint64) bool {
	if len(key) != len(fsops.Hash{}) || !set.contents[fsops.Hash(key)] {
		return len(manifest) == 1 && set.chunks[manifest[0]]
	}
	for _, number := range manifest {
		set.chunks[number] = true
	}
	return manifest != nil
}
