package types

import (
	"fmt"
	"strings"
)

// GitAction says how a [GitUpdate] came about.
type GitAction string

// The actions that an undo reverts.
const (
	GitDeleted  GitAction = "deleted"  // a branch, tag or stash entry was deleted
	GitReset    GitAction = "reset"    // a branch lost commits to a reset or a forced update, or a tag was moved
	GitRestored GitAction = "restored" // an undo or a redo set the ref
	GitIndexed  GitAction = "indexed"  // an undo or a redo set entries of the index
)

// The actions that an undo skips and reports.
const (
	GitCreated   GitAction = "created"   // a branch, tag or stash entry was created
	GitCommitted GitAction = "committed" // a branch gained commits that were made on it
	GitMerged    GitAction = "merged"    // a branch gained commits by a merge, a pull or a fast-forward
	GitRewritten GitAction = "rewritten" // an amend or a rebase replaced commits of a branch
)

// GitUpdate is a change to one ref or stash entry of a git repository, or to its index.
// Its cbor tags are part of the journal's format.
type GitUpdate struct {
	Action GitAction `cbor:"1,keyasint" json:"action"`
	// Name is the full name of the ref, such as refs/heads/main. It is empty with [GitIndexed].
	Name string `cbor:"2,keyasint,omitzero" json:"name,omitempty"`
	// Old and New are object IDs. An empty ID means that the ref or stash entry does not exist.
	Old string `cbor:"3,keyasint,omitzero" json:"old,omitempty"`
	New string `cbor:"4,keyasint,omitzero" json:"new,omitempty"`
	// Index has the changed entries, with [GitIndexed].
	Index []IndexUpdate `cbor:"5,keyasint,omitempty" json:"index,omitempty"`
}

// IndexUpdate is a change to one entry of git's index.
type IndexUpdate struct {
	// Path is relative to the root of the work tree, with forward slashes.
	Path string `cbor:"1,keyasint" json:"path"`
	// Old and New have the form "MODE OBJECT", or are empty if there is no entry.
	Old string `cbor:"2,keyasint,omitzero" json:"old,omitempty"`
	New string `cbor:"3,keyasint,omitzero" json:"new,omitempty"`
}

// IsRevertible reports whether an undo reverts the update.
func (u GitUpdate) IsRevertible() bool {
	return u.Action == GitDeleted || u.Action == GitReset || u.Action == GitRestored || u.Action == GitIndexed
}

// Inverse returns the update that reverts u.
func (u GitUpdate) Inverse() GitUpdate {
	inverse := GitUpdate{Action: GitRestored, Name: u.Name, Old: u.New, New: u.Old}
	if u.Action == GitIndexed {
		inverse.Action = GitIndexed
	}
	for _, entry := range u.Index {
		inverse.Index = append(inverse.Index, IndexUpdate{Path: entry.Path, Old: entry.New, New: entry.Old})
	}
	return inverse
}

// Subject names the ref, as in "branch main", "tag v1" or "a stash entry".
func (u GitUpdate) Subject() string {
	if branch, ok := strings.CutPrefix(u.Name, "refs/heads/"); ok {
		return "branch " + branch
	}
	if tag, ok := strings.CutPrefix(u.Name, "refs/tags/"); ok {
		return "tag " + tag
	}
	return "a stash entry"
}

// String describes the update in one line, as in "deleted branch idea (was 1a2b3c4d5e)".
func (u GitUpdate) String() string {
	switch {
	case u.Action == GitIndexed && len(u.Index) == 1:
		return "updated 1 path in git's index"
	case u.Action == GitIndexed:
		return fmt.Sprintf("updated %d paths in git's index", len(u.Index))
	case u.New == "":
		return fmt.Sprintf("deleted %s (was %.10s)", u.Subject(), u.Old)
	case u.Old == "" && u.Action != GitCommitted:
		return fmt.Sprintf("%s %s at %.10s", u.Action, u.Subject(), u.New)
	case u.Action == GitCommitted:
		return fmt.Sprintf("committed %.10s on %s", u.New, u.Subject())
	case u.Action == GitMerged:
		return fmt.Sprintf("advanced %s to %.10s (was %.10s)", u.Subject(), u.New, u.Old)
	case u.Action == GitRewritten:
		return fmt.Sprintf("rewrote %s as %.10s (was %.10s)", u.Subject(), u.New, u.Old)
	}
	return fmt.Sprintf("%s %s to %.10s (was %.10s)", u.Action, u.Subject(), u.New, u.Old)
}
