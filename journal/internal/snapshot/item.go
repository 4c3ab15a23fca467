package snapshot

import (
	"undofs/fsops"
	"undofs/journal/types"
)

// Item is one entry of a tree object. Its tags are part of the journal's format.
type Item struct {
	Name string `cbor:"1,keyasint,omitzero"`
	// State has only the kind if the item is an unsaved file.
	State fsops.State `cbor:"2,keyasint,omitzero"`
	// Tree is a directory's tree object. That of an unsaved directory
	// lists the entries that are saved nonetheless, and implies nothing about other names.
	Tree     fsops.Content       `cbor:"3,keyasint,omitzero"`
	Identity Identity            `cbor:"4,keyasint,omitzero"`
	Unsaved  types.UnsavedReason `cbor:"5,keyasint,omitzero"`
	// Size and Modified reveal a change to an unsaved file.
	Size     int64 `cbor:"6,keyasint,omitzero"`
	Modified int64 `cbor:"7,keyasint,omitzero"`
	// IsPage means that Tree has the entries of a large directory from Name up to the next page's Name.
	IsPage  bool           `cbor:"8,keyasint,omitzero"`
	Removal PartialRemoval `cbor:"9,keyasint,omitzero"`
}

// PartialRemoval is set for repository metadata that a scan may have seen halfway through its removal.
type PartialRemoval struct {
	// CompleteTree is the tree object from the last scan in which it was complete.
	CompleteTree fsops.Content `cbor:"1,keyasint"`
	// IsUnusable means that it has no objects left, or has lost one of [vcs.RequiredPaths].
	IsUnusable bool `cbor:"2,keyasint,omitzero"`
}

// IsSaved reports whether the item's state is known, and the journal has its content.
func (i *Item) IsSaved() bool { return i.Unsaved == types.Saved }

func (i *Item) isRestorable() bool { return i.IsSaved() || i.IsRepository() }

// IsDirectory reports whether the item is known to be a directory.
func (i *Item) IsDirectory() bool { return i.State.Kind == fsops.Directory }

// IsAbsent reports whether the name is known not to exist.
func (i *Item) IsAbsent() bool { return !i.State.Exists() && i.IsSaved() }

// IsRepository reports whether the item is a metadata directory that is saved as a whole.
func (i *Item) IsRepository() bool { return i.Unsaved == types.RepositoryMetadata }

// IsRecordedDirectory reports whether the creation and removal of the directory are steps.
// For an unsaved directory they are only if it contains saved entries.
func (i *Item) IsRecordedDirectory() bool { return i.IsSaved() || i.Tree.Size > 0 && !i.IsRepository() }

// Equal reports whether two items are equal apart from their names.
func (i *Item) Equal(other *Item) bool {
	return i.State.Equal(other.State) && i.Tree == other.Tree && i.Identity == other.Identity && i.Unsaved == other.Unsaved &&
		i.Size == other.Size && i.Modified == other.Modified && i.Removal == other.Removal
}

// Identity identifies a file or directory across renames. The inode alone is not enough,
// because filesystems reuse the most recently freed one.
type Identity struct {
	_       struct{} `cbor:",toarray"`
	Inode   uint64
	Created int64 // 0 if the filesystem has no creation times
}
