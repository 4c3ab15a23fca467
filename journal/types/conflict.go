package types

import (
	"fmt"
	"slices"
)

// ConflictReason says, as a clause, why a path cannot be reverted.
type ConflictReason string

// The reasons for a conflict. "Since" means since the change that is being undone.
const (
	ConflictSameLines          ConflictReason = "the same lines have been changed since"
	ConflictUnmergeable        ConflictReason = "it has been changed since, and cannot be merged as text"
	ConflictCreatedChanged     ConflictReason = "the change created it, and it has been changed since"
	ConflictAppendChanged      ConflictReason = "the appended text has been changed since, and only the end of the file is saved"
	ConflictDeleted            ConflictReason = "it has been deleted since"
	ConflictOccupied           ConflictReason = "another entry now occupies the path"
	ConflictKindChanged        ConflictReason = "the moved entry has been replaced by one of another kind"
	ConflictNested             ConflictReason = "its old path and its current path now contain each other"
	ConflictIgnoredChanged     ConflictReason = "git ignores it, and it has been changed since"
	ConflictOtherBranch        ConflictReason = "the change was made on another branch"
	ConflictOpenForWriting     ConflictReason = "another program has it open for writing"
	ConflictInRepository       ConflictReason = "it is repository metadata, which is never reverted file by file"
	ConflictDatabaseChanged    ConflictReason = "the SQLite database has been written to since"
	ConflictDatabaseIncomplete ConflictReason = "the SQLite database and its sidecars cannot be reverted to one consistent state"
)

// Conflict is one path at which an undo would destroy later work.
type Conflict struct {
	Path   string
	Change uint64 // the change that was to be undone
	Reason ConflictReason
	// Overlaps has the lines, with [ConflictSameLines]. Only the first conflicts of a long list have them.
	Overlaps []Overlap
	// Branch and Commit say where the change was made, with [ConflictOtherBranch]. A detached HEAD has no branch.
	Branch, Commit string
	// Cause is the later change that caused the conflict, or 0. It is never one that followed git's HEAD.
	Cause uint64
	// HeadMoves has git's reflog messages, if a move of HEAD is the cause instead.
	HeadMoves []string
}

// MaxExplainedConflicts is the number of conflicts of one undo for which Cause and HeadMoves are determined.
const MaxExplainedConflicts = 200

// Overlap is a range of lines that both a change and a later edit modified.
type Overlap struct {
	Line               int // in the current file, counted from 1
	Before, After, Now string
}

// IsLaterWork reports whether a later change to the file caused the conflict, rather than its location, branch or a writer.
func (c Conflict) IsLaterWork() bool {
	others := []ConflictReason{ConflictOpenForWriting, ConflictInRepository, ConflictDatabaseIncomplete, ConflictOtherBranch}
	return !slices.Contains(others, c.Reason)
}

// Forcible reports whether a forced undo overrides the conflict.
func (c Conflict) Forcible() bool {
	return c.IsLaterWork() && c.Reason != ConflictNested || c.Reason == ConflictOtherBranch
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("%s (change %d): %s", c.Path, c.Change, c.Reason)
}

// ConflictError refuses an undo that would overwrite later work. No files changed.
type ConflictError struct {
	Conflicts []Conflict
	// Skipped is what the undo would have skipped even without the conflicts.
	Skipped []Skipped
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("undo would overwrite later work at %d paths, so no files changed; the first is %v",
		len(e.Conflicts), &e.Conflicts[0])
}

// Cause returns the newest change that caused one of the conflicts, or 0.
func (e *ConflictError) Cause() (id uint64) {
	for _, conflict := range e.Conflicts {
		id = max(id, conflict.Cause)
	}
	return id
}
