package types

import "time"

// SideEffects are the parts of a net effect that are not file contents.
type SideEffects struct {
	// Refs are the updates of git's branches, tags and stash, oldest first.
	Refs []RefChange `json:"refs,omitempty"`
	// RemovedRepositories are the paths of removed or emptied repository metadata.
	RemovedRepositories []string `json:"removedRepositories,omitempty"`
	// Unsaved are the paths that were removed or overwritten without a saved copy.
	Unsaved []string `json:"unsaved,omitempty"`
}

// RefChange is a [GitUpdate] in the work tree at Root.
type RefChange struct {
	Root string `json:"top"`
	GitUpdate
}

// ChangesetStats summarizes the net effect of a session or a turn.
type ChangesetStats struct {
	// Changes is the number of changes, and Undone the number of those that are completely undone.
	Changes int `json:"changes"`
	Undone  int `json:"undone"`
	// Totals exclude the files that Ignored, Beyond and Followed count.
	Totals
	// Ignored is the number of changed files that git ignored.
	Ignored int `json:"ignored,omitempty"`
	// Beyond is the number of changed paths outside the scope's directory.
	Beyond int `json:"beyond,omitempty"`
	// Followed is the number of paths that git wrote while it moved HEAD.
	Followed int `json:"followed,omitempty"`
	SideEffects
	// HasUndone means that an undo or a rewind has reverted some or all of the steps.
	HasUndone bool `json:"-"`
}

// SessionSummary describes the changes of one session.
type SessionSummary struct {
	ID     string `json:"id"`
	Client string `json:"client"`
	// First and Last are the times of its oldest and newest change.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// Title is its first prompt.
	Title string `json:"title,omitempty"`
	ChangesetStats
}

// TurnSummary describes the changes that an agent made for one prompt.
type TurnSummary struct {
	ID      uint64    `json:"id"`
	Session string    `json:"session"`
	Client  string    `json:"client"`
	Time    time.Time `json:"time"`
	Prompt  string    `json:"prompt"`
	ChangesetStats
	// PromptID is the client's ID for the prompt, if it has one.
	PromptID string `json:"promptId,omitempty"`
}
