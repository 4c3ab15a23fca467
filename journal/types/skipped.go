package types

// SkipReason says why a net effect or an undo omits a path.
type SkipReason string

// The reasons for skipping a path.
const (
	SkipFollowed    SkipReason = "followed"    // it only followed git's HEAD
	SkipUncertain   SkipReason = "uncertain"   // it is an edit or a new file whose author is unknown
	SkipMovedIn     SkipReason = "movedIn"     // the file was moved in from outside the tree, and may be the only copy
	SkipIgnored     SkipReason = "ignored"     // git ignores the file, and it has changed since
	SkipOpen        SkipReason = "open"        // another program has the file open for writing
	SkipOtherBranch SkipReason = "otherBranch" // the change was made on another branch
	SkipBeyond      SkipReason = "beyond"      // it lies outside Scope.Dir
	SkipParentMove  SkipReason = "parentMove"  // it is a moved directory, of which Scope.Paths select only a part
	SkipRepository  SkipReason = "repository"  // it is repository metadata
	SkipOccupied    SkipReason = "occupied"    // it is a removed repository, and its path is in use again
	SkipDropped     SkipReason = "dropped"     // its contents were pruned or forgotten
	SkipDependent   SkipReason = "dependent"   // it conflicts with a later step that is skipped
	SkipUnsaved     SkipReason = "unsaved"     // a call destroyed it, and the journal has no copy
	SkipDatabase    SkipReason = "database"    // it is part of a SQLite database that cannot be reverted as a whole
	SkipRefChanged  SkipReason = "refChanged"  // the git ref has changed since, or is checked out where it cannot be updated
)

// Skipped is one change's work on one path, which a net effect or an undo omits.
type Skipped struct {
	Change uint64     `json:"change"`
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
	// HeadMoves has git's reflog messages, with [SkipFollowed].
	HeadMoves []string `json:"headMoves,omitempty"`
	// Branch and Commit say where the change was made, with [SkipOtherBranch]. A detached HEAD has no branch.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Session is the one whose call ran at the same time, if that is the reason for [SkipUncertain].
	Session string `json:"session,omitempty"`
	// Cause is the change of the later step, with [SkipDependent].
	Cause uint64 `json:"cause,omitempty"`
	// Repository is the metadata directory, and SavedAt a revision that has its earlier state, if [SkipRepository] has one.
	Repository string `json:"repository,omitempty"`
	SavedAt    string `json:"savedAt,omitempty"`
	// IsDatabase means that Path is a SQLite database or one of its sidecars.
	IsDatabase bool `json:"database,omitempty"`
	// Git is set if what is skipped is an update of the repository whose work tree is at Path.
	Git *GitUpdate `json:"git,omitempty"`
}
