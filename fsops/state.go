package fsops

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

// Kind is the file type of a path.
type Kind uint8

// The kinds. Special is a device, socket or FIFO, which is never opened.
const (
	Absent Kind = iota
	File
	Directory
	Symlink
	Special
)

func (k Kind) String() string {
	return [...]string{"nothing", "file", "directory", "symlink", "special file"}[min(k, Special)]
}

// State is everything needed to restore a path. Its tags, and those of its fields' types, are part of the journal's format.
type State struct {
	Kind    Kind    `cbor:"1,keyasint,omitzero"`
	Content Content `cbor:"2,keyasint,omitzero"` // of a file
	Target  string  `cbor:"3,keyasint,omitzero"` // of a symlink
	Meta    Meta    `cbor:"4,keyasint,omitzero"`
}

// Exists reports whether the path exists.
func (s State) Exists() bool { return s.Kind != Absent }

// SameContent reports whether the states differ at most in their Meta.
func (s State) SameContent(other State) bool {
	return s.Kind == other.Kind && s.Content.Hash == other.Content.Hash && s.Target == other.Target
}

// Equal reports whether the states agree in content and Meta.
func (s State) Equal(other State) bool { return s.SameContent(other) && s.Meta.Equal(other.Meta) }

// Meta is a file's permissions, owner and extended attributes.
type Meta struct {
	Mode   uint32  `cbor:"1,keyasint,omitzero"` // the 07777 bits
	UID    uint32  `cbor:"2,keyasint,omitzero"`
	GID    uint32  `cbor:"3,keyasint,omitzero"`
	Xattrs []Xattr `cbor:"4,keyasint,omitempty"` // sorted by name
	// Inherit marks a new file, whose owner, mode and access control lists are the
	// system's defaults. Mode is then the expected result of the umask.
	Inherit bool `cbor:"5,keyasint,omitzero"`
}

// Xattr is an extended attribute.
type Xattr struct {
	_     struct{} `cbor:",toarray"`
	Name  string
	Value string
}

// NewMeta returns the Meta of a file or directory that does not exist yet.
func NewMeta(kind Kind) Meta {
	return Meta{Mode: creationMode(kind) &^ umask(), Inherit: true}
}

func creationMode(kind Kind) uint32 {
	if kind == File {
		return 0o666
	}
	return 0o777
}

// Equal reports whether m and other are equal. A Meta with Inherit equals any other.
func (m Meta) Equal(other Meta) bool {
	return m.Inherit || other.Inherit ||
		m.Mode == other.Mode && m.UID == other.UID && m.GID == other.GID && m.SameXattrs(other)
}

// Hash is the SHA-256 of a file's bytes.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:6]) }

// Content identifies a file's bytes.
type Content struct {
	_     struct{} `cbor:",toarray"`
	Hash  Hash
	Size  int64
	Lines int // 0 for a binary file
}

// ContentOf identifies data.
func ContentOf(data []byte) Content {
	d := NewDigest()
	_, _ = d.Write(data)
	return d.Content()
}

// Digest identifies the bytes written to it.
type Digest struct {
	hash     hash.Hash
	size     int64
	newlines int
	midLine  bool
	binary   bool
}

// NewDigest returns a Digest of no bytes.
func NewDigest() *Digest { return &Digest{hash: sha256.New()} }

func (d *Digest) Write(p []byte) (int, error) {
	const sniffed = 8000 // as far as git looks for a NUL
	if len(p) == 0 {
		return 0, nil
	}
	if d.size < sniffed && bytes.IndexByte(p[:min(len(p), int(sniffed-d.size))], 0) >= 0 {
		d.binary = true
	}
	d.size += int64(len(p))
	d.newlines += bytes.Count(p, []byte{'\n'})
	d.midLine = p[len(p)-1] != '\n'
	return d.hash.Write(p)
}

// Content identifies the bytes written so far.
func (d *Digest) Content() Content {
	c := Content{Hash: Hash(d.hash.Sum(nil)), Size: d.size}
	if !d.binary {
		c.Lines = d.newlines
		if d.midLine {
			c.Lines++
		}
	}
	return c
}

// Info is the result of a stat call. Times are Unix nanoseconds.
type Info struct {
	Kind     Kind
	Size     int64
	Mode     uint32
	UID, GID uint32
	Links    uint64
	Device   uint64
	Inode    uint64
	Modified int64
	Changed  int64
	Accessed int64
	// IsPlaceholder means that the contents are in cloud storage, such as iCloud or OneDrive, and reading them downloads them.
	IsPlaceholder bool
}
