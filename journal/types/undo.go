package types

import (
	"errors"
	"fmt"
)

// Undo is journal.Undo for the packages below that one, which documents the fields. Each converts to the other.
type Undo struct {
	Scope
	ID                             uint64
	All, Redo                      bool
	After, Before                  uint64
	Lines                          []LineRange
	Reverts                        []Revert
	Expect                         string
	IncludeUncertain               []uint64
	FailIfUncertain, Force, DryRun bool
}

// LineRange is the lines First to Last of a file, counted from 1. A hunk that only
// deleted lines lies on the lines before and after it. If Last is First - 1, the
// range is only the gap before First.
type LineRange struct{ First, Last int }

// Revert is a part of the work that an undo selects.
type Revert struct {
	Steps []StepID // oldest first
	// Content is the file after the last of Steps, with only the lines to revert put back. If it is nil, Steps are reverted whole.
	Content []byte
}

// UndoOutcome describes what an undo reverted, and what it did not.
type UndoOutcome struct {
	// Changes has the IDs of the changes that it reverted wholly or in part, newest first.
	Changes []uint64 `json:"undoes"`
	// Skipped has the selected paths that it did not revert.
	Skipped []Skipped `json:"left"`
	// Git has the updates that it made to refs and indexes.
	Git []GitUpdate `json:"git,omitempty"`
	// Remaining has the consequences of the selected changes that an undo never reverts.
	Remaining []Remainder `json:"remaining,omitempty"`
	// UnfinishedTurn is the turn of a single reverted change, if more of that turn can be undone.
	UnfinishedTurn uint64 `json:"-"`
	// Expect is a digest of what it does to files. Pass it in the request that follows a dry run.
	Expect string `json:"-"`
}

// RemainderKind says what a [Remainder] is.
type RemainderKind string

// The kinds of remainder.
const (
	RemainingCommits      RemainderKind = "commits"      // commits that the changes made, or that contain undone work
	RemainingRef          RemainderKind = "ref"          // a ref that they created, advanced by a merge or pull, or rewrote
	RemainingPush         RemainderKind = "push"         // a remote branch to which a reverted reset was pushed
	RemainingDependencies RemainderKind = "dependencies" // a reverted lock file, whose dependencies may need reinstalling
)

// Remainder is something that is left for the user after an undo.
type Remainder struct {
	Kind RemainderKind `json:"kind"`
	// Path is the lock file with [RemainingDependencies], and otherwise the root of the work tree.
	Path string `json:"path"`
	// Git is the update, with [RemainingRef] and [RemainingPush].
	Git *GitUpdate `json:"git,omitempty"`
	// Commits are newest first, with [RemainingCommits].
	Commits []Commit `json:"commits,omitempty"`
	// ContainsUndoneWork means that Commits contain edits that the undo reverted in the files.
	ContainsUndoneWork bool `json:"containsUndoneWork,omitempty"`
	// RemoteBranch is a remote-tracking branch, such as origin/main, to which it has been pushed.
	RemoteBranch string `json:"remoteBranch,omitempty"`
	// Command is the git command that would revert it when run in Path, if there is one.
	Command []string `json:"command,omitempty"`
}

// Commit identifies a git commit.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

var (
	// ErrNothingToUndo means that no active change matches, or that the matching ones cancel out.
	ErrNothingToUndo = errors.New("there is nothing to undo")
	// ErrNoHunk means that the selected changes have no active edit on the given lines.
	ErrNoHunk = errors.New("the selected changes have no edit left on those lines")
)

// AllSkippedError means that an undo could revert nothing of what it selected. No files changed.
type AllSkippedError struct{ UndoOutcome }

func (e *AllSkippedError) Error() string {
	return "undo skipped everything that it selected; no files changed"
}

// UncertainError means that an undo with FailIfUncertain would skip these uncertain paths. No files changed.
type UncertainError struct{ Skipped []Skipped }

func (e *UncertainError) Error() string {
	return fmt.Sprintf("the author of %d selected paths is unknown; no files changed", len(e.Skipped))
}

// StaleError means that a file or its diff has changed since the caller read it.
type StaleError struct{ Path string }

func (e *StaleError) Error() string {
	return e.Path + " has changed since it was shown; no files changed"
}

// OutOfBoundsError refuses to undo the change ID because part of it lies outside the boundary.
type OutOfBoundsError struct{ ID uint64 }

func (e *OutOfBoundsError) Error() string {
	return fmt.Sprintf("change %d also touches paths outside the allowed directories, or its files have since moved there", e.ID)
}
