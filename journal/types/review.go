package types

import (
	"errors"
	"time"

	"undofs/fsops"
	"undofs/internal/diff"
)

// ReviewState is the reviewer's decision on a hunk or a file.
type ReviewState string

// The values of [ReviewState].
const (
	StateNew        ReviewState = "new"
	StatePartlyKept ReviewState = "partlyKept"
	StateKept       ReviewState = "kept"
	// StateUndone means that a restore, or a forced undo of other work, has overwritten it.
	StateUndone ReviewState = "undone"
)

// IsPending reports whether some of the work still awaits a decision.
func (s ReviewState) IsPending() bool { return s == StateNew || s == StatePartlyKept }

// ReviewPatch is a [FilePatch] with the decisions on its hunks.
type ReviewPatch struct {
	FilePatch
	// Hunks ignore a conversion of all line endings. A binary file has none.
	Hunks []ReviewHunk
}

// ReviewHunk is one run of changed lines.
type ReviewHunk struct {
	diff.Edit
	// ID is unique in the file, and stays the same while other hunks come and go.
	ID    string      `json:"id"`
	State ReviewState `json:"state,omitempty"`
}

// ReviewTarget is a hunk, or a whole file if HunkID is empty.
type ReviewTarget struct {
	File   *FileDiff
	HunkID string
}

// ErrNoSuchHunk means that a [ReviewTarget] names a hunk that its file does not have.
var ErrNoSuchHunk = errors.New("the file's diff has no such hunk")

// Comment is a reviewer's remark to the agent that made a change.
type Comment struct {
	ID string `cbor:"1,keyasint"`
	// Change is the newest change that it is about. Every selection that includes that change shows it.
	Change  uint64    `cbor:"2,keyasint"`
	Time    time.Time `cbor:"3,keyasint"`
	Session string    `cbor:"4,keyasint"`
	Path    string    `cbor:"5,keyasint,omitzero"`
	// First and Last are lines of the content with the hash Version, counted from 1, or 0 for the whole file.
	First   int        `cbor:"6,keyasint,omitzero"`
	Last    int        `cbor:"7,keyasint,omitzero"`
	Version fsops.Hash `cbor:"8,keyasint,omitzero"`
	// IsOldSide means that Version is the file before the change.
	IsOldSide bool `cbor:"9,keyasint,omitzero"`
	// Excerpt is the text of the lines.
	Excerpt string `cbor:"10,keyasint,omitzero"`
	Text    string `cbor:"11,keyasint"`
	// Undo is the ID of the undo for which the comment is the reason, or 0.
	Undo uint64 `cbor:"12,keyasint,omitzero"`
}

// MatchImpliedDirectories returns a predicate for the directories that were created or deleted along with some of files.
func MatchImpliedDirectories(files []*FileDiff) func(*FileDiff) bool {
	isAncestor := map[string]bool{}
	for _, f := range files {
		for _, path := range []string{f.OldPath, f.Path} {
			for dir := range fsops.Ancestors(fsops.Parent(path)) {
				isAncestor[dir] = true
			}
		}
	}
	return func(f *FileDiff) bool { return f.Kind == fsops.Directory && isAncestor[f.Path] && f.Action != Modified }
}

// RestoreTool is the Tool of the change that a restore makes.
const RestoreTool = "restore"

// SavedVersion is the state in which one scan found a file.
type SavedVersion struct {
	Revision
	State fsops.State
}

// Stage selects work to put into git's index.
type Stage struct {
	Query
	// OnlyKept restricts the selection to what a review has kept.
	OnlyKept bool
	// DryRun reports what would be staged, and changes nothing.
	DryRun bool
}

// Staged describes what a stage request put into git's index, or would put there.
type Staged struct {
	Files []FileChange `json:"files"`
	// Skipped lists the selected work that stays unstaged.
	Skipped []UnstagedFile `json:"skipped"`
	// Omitted lists what is not part of the selection's net diff, such as files that only followed git's HEAD.
	Omitted []Skipped `json:"omitted,omitempty"`
}

// UnstagedFile is a file whose selected work is not staged, and the reason in words.
type UnstagedFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// StageConflictError means that selected work cannot be applied to the index. Nothing has been staged.
type StageConflictError struct {
	Conflicts []UnstagedFile `json:"conflicts"`
}

func (e *StageConflictError) Error() string {
	return "the selected work does not apply to git's index; nothing was staged"
}
