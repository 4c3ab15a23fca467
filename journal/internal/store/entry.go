package store

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/types"
)

// Entry is one change. Once its commit has finished, only [Tx.EraseCommands] alters it.
type Entry struct {
	ID       uint64     `cbor:"1,keyasint"`
	Time     int64      `cbor:"2,keyasint"` // Unix nanoseconds
	Session  string     `cbor:"3,keyasint,omitzero"`
	Client   string     `cbor:"4,keyasint,omitzero"`
	Tool     string     `cbor:"5,keyasint,omitzero"`
	Command  string     `cbor:"6,keyasint,omitzero"`
	Steps    []Step     `cbor:"7,keyasint,omitempty"`
	Notes    []string   `cbor:"8,keyasint,omitempty"`
	Previous fsops.Hash `cbor:"9,keyasint,omitzero"` // the SHA-256 of the entry before, as stored
	Turn     uint64     `cbor:"10,keyasint,omitzero"`
	// Uncertain means that the steps may not all be the call's own.
	Uncertain bool `cbor:"11,keyasint,omitzero"`
	// Overlapped is the session of a concurrent call that makes the change uncertain.
	Overlapped string `cbor:"12,keyasint,omitzero"`
	// Outside means that no call made the change.
	Outside bool         `cbor:"13,keyasint,omitzero"`
	Heads   []types.Head `cbor:"14,keyasint,omitempty"`
	// Project is the project directory of the call that made the change. Steps may lie beyond it.
	Project string `cbor:"25,keyasint,omitzero"`
	// Background means that the change was recorded after its call had moved to the background.
	Background bool `cbor:"30,keyasint,omitzero"`
	// Scanned means that the steps are the difference between two scans.
	Scanned bool `cbor:"19,keyasint,omitzero"`
	// Original is the entry's hash before its command line was erased.
	Original fsops.Hash `cbor:"16,keyasint,omitzero"`
	Erasures []Erasure  `cbor:"17,keyasint,omitempty"` // recorded by an entry whose tool is ForgetTool
}

// Step changes one path from the state Before to the state After. It applies after the preceding steps.
type Step struct {
	Path string `cbor:"1,keyasint"`
	// From makes the step a move, whose states give only the kind.
	From   string      `cbor:"2,keyasint,omitzero"`
	Before fsops.State `cbor:"3,keyasint,omitzero"`
	After  fsops.State `cbor:"4,keyasint,omitzero"`
	// InPlace marks an append, or the truncation that undoes one. The states
	// then describe the file from Offset on, which is 0 unless it is large.
	InPlace bool  `cbor:"5,keyasint,omitzero"`
	Offset  int64 `cbor:"6,keyasint,omitzero"`
	Added   int   `cbor:"7,keyasint,omitzero"` // lines
	Removed int   `cbor:"8,keyasint,omitzero"`
	Reverts []Ref `cbor:"9,keyasint,omitempty"` // the steps that this one undoes
	// Inode, in a pending move, lets recovery distinguish the source from a newer file of that name.
	Inode uint64 `cbor:"10,keyasint,omitzero"`
	// PrecedesID, in a captured change, is the ID of an earlier-recorded entry that happened after this step.
	PrecedesID uint64 `cbor:"11,keyasint,omitzero"`
	// FollowedHead means that the step only followed git's HEAD.
	FollowedHead bool `cbor:"12,keyasint,omitzero"`
	// Ignored means that git ignored the path.
	Ignored bool `cbor:"13,keyasint,omitzero"`
	// MovedIn means that the file came from beyond the tree, and so may be the only copy.
	MovedIn bool `cbor:"14,keyasint,omitzero"`
	// Partial means that the step undoes only some lines of the steps in Reverts, which stay active.
	Partial bool `cbor:"15,keyasint,omitzero"`
	// Cancelled, in a no-op step, means that the steps in Reverts had no net effect.
	Cancelled bool `cbor:"16,keyasint,omitzero"`
	// NoRename, in a pending action, means that the target cannot be renamed: a file
	// is rewritten in place, and a directory is emptied and removed.
	NoRename bool `cbor:"17,keyasint,omitzero"`
	// Repository, in a no-op step, means that the metadata directory at [Step.RepositoryPath] was removed or emptied.
	Repository bool `cbor:"19,keyasint,omitzero"`
	// RepositoryName is the name of that directory in Path. Empty means .git.
	RepositoryName string `cbor:"30,keyasint,omitzero"`
	// Git, in a step that changes no file, is an update of the repository whose work tree is at Path.
	Git *types.GitUpdate `cbor:"40,keyasint,omitzero"`
	// AbortedMerge, with FollowedHead, marks the abort of a merge whose resolution the previous step discarded.
	AbortedMerge bool `cbor:"41,keyasint,omitzero"`
	// Unsaved, in a no-op step, means that a call removed or overwrote Path, and that the journal has no copy.
	// Inside repository metadata it marks a change whose earlier state is only in the saved repository.
	Unsaved bool `cbor:"35,keyasint,omitzero"`
	// Superseded, which is not stored, is a name at or above Path that a renamed project has taken since.
	Superseded string `cbor:"-"`
}

// Revision orders steps by when they happened. An entry's is twice its ID,
// and a step with PrecedesID gets the revision just before that entry's:
//
//	entry 7, a command:  |--- writes a ---------------| recorded, with PrecedesID 6
//	entry 6, a server:                  writes a
//	revision:                 11          12           14 (the command's other steps)
type Revision uint64

// Revision returns when the step happened, given the ID of its entry.
func (s Step) Revision(id uint64) Revision {
	if s.PrecedesID != 0 {
		return Revision(2*s.PrecedesID - 1)
	}
	return Revision(2 * id)
}

// RepositoryPath returns the metadata directory of a Repository step.
func (s Step) RepositoryPath() string {
	return fsops.Join(s.Path, cmp.Or(s.RepositoryName, vcs.GitName))
}

// IsMove reports whether the step renames From to Path.
func (s Step) IsMove() bool { return s.From != "" }

// IsRef reports whether the step updates a git ref or the index instead of a file.
func (s Step) IsRef() bool { return s.Git != nil }

// IsDelete reports whether the step removes the entry at Path.
func (s Step) IsDelete() bool { return s.Before.Exists() && !s.After.Exists() }

// Paths returns the one or two paths that the step touches.
func (s Step) Paths() []string {
	if s.IsMove() {
		return []string{s.Path, s.From}
	}
	return []string{s.Path}
}

// Contents returns the non-empty contents of Before and After.
func (s Step) Contents() (contents []fsops.Content) {
	for _, state := range []fsops.State{s.Before, s.After} {
		if state.Content.Size > 0 {
			contents = append(contents, state.Content)
		}
	}
	return contents
}

// Ref names one step of one entry.
type Ref struct {
	_    struct{} `cbor:",toarray"`
	ID   uint64
	Step int
}

// After reports whether r happened later than other.
func (r Ref) After(other Ref) bool { return r.ID > other.ID || r.ID == other.ID && r.Step > other.Step }

// StepKind is what a step does to the disk.
type StepKind int

// The kinds of step.
const (
	NoOp     StepKind = iota // no change
	Create                   // Path did not exist
	Replace                  // a new entry replaces the one at Path
	Delete                   // Path is removed
	Move                     // From is renamed to Path
	SetMeta                  // only the mode, owner or attributes change
	Append                   // the file grows in place
	Truncate                 // the file is truncated in place
)

// Kind derives the step's kind from its states.
func (s Step) Kind() StepKind {
	before, after := s.Before, s.After
	switch {
	case s.IsMove():
		return Move
	case s.InPlace && after.Content.Size >= before.Content.Size:
		return Append
	case s.InPlace:
		return Truncate
	case !before.Exists() && !after.Exists():
		return NoOp
	case !before.Exists():
		return Create
	case !after.Exists():
		return Delete
	case before.Kind == fsops.Directory && after.Kind == fsops.Directory:
		return SetMeta
	case after.Kind == fsops.File && before.SameContent(after) && !before.Meta.Equal(after.Meta):
		return SetMeta
	default:
		return Replace
	}
}

// Inverse returns the step that reverts s.
func (s Step) Inverse() Step {
	inverse := s
	inverse.Before, inverse.After = s.After, s.Before
	inverse.Added, inverse.Removed = s.Removed, s.Added
	if s.IsRef() {
		inverse.Git = new(s.Git.Inverse())
	}
	if s.IsMove() {
		inverse.Path, inverse.From = s.From, s.Path
	}
	return inverse
}

// EntryKind says whether an entry reverts others.
type EntryKind int

// The kinds of entry.
const (
	KindChange EntryKind = iota // it reverts nothing
	KindUndo                    // it reverts changes
	KindRedo                    // it reverts an undo
)

// The tools under which undos and redos are recorded.
const (
	UndoTool = "undo"
	RedoTool = "redo"
)

// Kind derives the entry's kind from its steps, since another program's tool may also be named "undo".
func (e *Entry) Kind() EntryKind {
	switch {
	case !slices.ContainsFunc(e.Steps, func(s Step) bool { return len(s.Reverts) > 0 }):
		return KindChange
	case e.Tool == RedoTool:
		return KindRedo
	default:
		return KindUndo
	}
}

// IsMetadataChange reports whether the step only marks a change inside repository metadata.
func (s Step) IsMetadataChange() bool { return s.Unsaved && vcs.IsInsideMetadata(s.Path) }
