package types

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"undofs/fsops"
)

// Origin identifies who makes a change. Every field is optional, and is shown in the history.
type Origin struct {
	Session string // groups the changes of one conversation or process
	Client  string // the program that asked for the change
	Tool    string // the tool or command that made it
	Command string // the command line, for a captured change
	Turn    uint64 // the turn that it belongs to, or 0
}

// Change is the part of a journal entry that a [Scope] selects.
type Change struct {
	// ID is 0 for a command that changed nothing; see [Query.IncludeCommands].
	ID      uint64       `json:"id,omitempty"`
	Time    time.Time    `json:"time"`
	Session string       `json:"session"`
	Client  string       `json:"client"`
	Tool    string       `json:"tool"`
	Command string       `json:"command,omitempty"`
	Files   []FileChange `json:"files"`
	// Refs are its updates of git's refs. Files may be empty if there are any.
	Refs []RefChange `json:"refs,omitempty"`
	// Undoes lists the IDs of the changes that this one reverts.
	Undoes []uint64 `json:"undoes,omitempty"`
	// UndoneBy is the ID of the undo while all selected files are reverted. PartlyUndone is set while only some are.
	UndoneBy     uint64 `json:"undoneBy,omitempty"`
	PartlyUndone bool   `json:"partlyUndone,omitempty"`
	// Dropped means that the contents of some file were pruned or forgotten, so it cannot be undone completely.
	Dropped bool     `json:"contentsDropped,omitempty"`
	Notes   []string `json:"notes,omitempty"`

	// Turn is the number of the prompt for which the change was made, or 0.
	Turn   uint64 `json:"turn,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	// Uncertain means that the author is unknown. Overlapped is the session whose call ran concurrently, if any.
	Uncertain  bool   `json:"uncertain,omitempty"`
	Overlapped string `json:"overlapped,omitempty"`
	// Outside means that no call made the change.
	Outside bool   `json:"outside,omitempty"`
	Heads   []Head `json:"heads,omitempty"`

	// Unconfirmed means that a command without an ID had no closing event, so the client may have denied it.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// AfterID is the last change ID that was assigned when a command without an ID ended.
	AfterID uint64 `json:"-"`
}

// FilterFiles returns a copy of the change with only the files for which keep returns true, or nil if there are none.
func (c *Change) FilterFiles(keep func(FileChange) bool) *Change {
	filtered := *c
	filtered.Files = slices.DeleteFunc(slices.Clone(c.Files), func(file FileChange) bool { return !keep(file) })
	if len(filtered.Files) == 0 {
		return nil
	}
	return &filtered
}

// Head is the HEAD of a git work tree at the time when a change was recorded. Its cbor tags are part of the journal's format.
type Head struct {
	Root   string `cbor:"1,keyasint" json:"top"`
	Commit string `cbor:"2,keyasint,omitzero" json:"commit,omitempty"`
	Branch string `cbor:"3,keyasint,omitzero" json:"branch,omitempty"`
	// Moves are the reflog messages of the HEAD updates during the change, oldest first.
	Moves []string `cbor:"4,keyasint,omitempty" json:"moves,omitempty"`
	// InitialCommit is the commit before Moves. It is empty if there was none, or if there are no Moves.
	InitialCommit string `cbor:"5,keyasint,omitzero" json:"-"`
}

// Action is the kind of operation on a path.
type Action string

// The values of [Action].
const (
	Created   Action = "created"
	Modified  Action = "modified"
	Deleted   Action = "deleted"
	Moved     Action = "moved"
	Unchanged Action = "unchanged"
)

// FileChange is one step of a change: an operation on one path.
type FileChange struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// From is the source path of a move.
	From string `json:"from,omitempty"`
	// Added and Removed are line counts.
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Followed means that git wrote the file while it moved HEAD.
	Followed bool `json:"followed,omitempty"`
	// Ignored means that git ignored the path.
	Ignored bool `json:"ignored,omitempty"`
	// RepositoryRemoved means that the repository metadata in the directory Path was removed.
	RepositoryRemoved bool `json:"repositoryRemoved,omitempty"`
	// RepositoryPath is the path of that metadata.
	RepositoryPath string `json:"-"`
	// Unsaved means that the path was removed or overwritten without a saved copy.
	Unsaved bool `json:"unsaved,omitempty"`

	// Index is the position of the step in its journal entry.
	Index int `json:"-"`
	// Before and After are the states of the path. For a move they hold only the kind.
	Before, After fsops.State `json:"-"`
	// Offset is the byte at which the states' contents begin. It is 0 unless a large file was appended to.
	Offset int64 `json:"-"`
	// Dropped means that the contents were pruned or forgotten.
	Dropped bool `json:"-"`
	// MovedIn means that the file was moved in from outside the scanned tree, and may be the only copy.
	MovedIn bool `json:"-"`
	// Partial means that the step reverts only some lines of earlier steps.
	Partial bool `json:"-"`
	// PrecedesID, if not 0, is an earlier change that was recorded first but happened after this step.
	PrecedesID uint64 `json:"-"`
}

// NoSuchChangeError means that the change ID does not exist or is outside the scope. It does not reveal which.
type NoSuchChangeError struct{ ID uint64 }

func (e *NoSuchChangeError) Error() string { return fmt.Sprintf("there is no change %d here", e.ID) }

// Revision is a point in the history.
type Revision struct {
	// ID is the last change ID assigned by then, or 0.
	ID uint64
	// Time is zero if the revision is identified by ID alone.
	Time time.Time
	// Turn is set if the revision is the state just before that prompt.
	Turn uint64
	// Before selects the state that the change ID found, not the one that it left.
	Before bool
}

// IsChange reports whether the revision was specified as the ID of a change.
func (r Revision) IsChange() bool { return r.ID != 0 && r.Time.IsZero() && r.Turn == 0 }

// Checkpoint is a named revision.
type Checkpoint struct {
	Name string
	// After is the last change ID assigned when the checkpoint was set.
	After   uint64
	Time    time.Time
	Session string
}

// ErrNoCheckpoint means that no checkpoint in the scope has the requested name.
var ErrNoCheckpoint = errors.New("there is no checkpoint")

// BlamedLine is a line of a file with the change that last wrote it.
type BlamedLine struct {
	Line int `json:"line"`
	// Change is 0 if the line predates the journal, or no recorded change wrote it. The next six fields are those of that change.
	Change    uint64    `json:"change,omitempty"`
	Time      time.Time `json:"-"`
	Session   string    `json:"session,omitempty"`
	Turn      uint64    `json:"turn,omitempty"`
	Prompt    string    `json:"prompt,omitempty"`
	Uncertain bool      `json:"uncertain,omitempty"`
	Outside   bool      `json:"outside,omitempty"`
	// Followed means that git wrote the line while it moved HEAD.
	Followed bool `json:"followed,omitempty"`
	// Text lacks the line ending.
	Text string `json:"text"`
}
