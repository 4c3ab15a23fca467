package types

import "undofs/fsops"

// The keywords of a [Selector].
const (
	// Last is the newest turn or session that changed or destroyed anything and is not undone.
	Last = "last"
	// Current is the caller's own session.
	Current = "current"
)

// Selector is a selection as a user writes it. Journal.Select resolves it to a [Scope].
type Selector struct {
	Boundary *fsops.Boundary
	// Dir is the caller's canonical working directory, or "" for everything inside Boundary.
	Dir string
	// All extends the scope beyond Dir. [Last] and turn ranges still refer to Dir, unless it has no history.
	All bool
	// Paths narrow the selection. They need not exist, and do not affect the meaning of [Last].
	Paths []string
	// Session is an ID, an unambiguous prefix of one, [Last], [Current] or [OutsideSession].
	Session string
	// Turns has values such as "3", "3..5", "3..", "..5" and [Last]. The selection is their union.
	Turns []string

	// CurrentSession is the ID that [Current] stands for.
	CurrentSession string
	// TurnSession restricts [Last] and the ranges in Turns to one session, unless Session is set.
	TurnSession string
	// IncludeCommands also accepts the turns that ran commands but changed nothing.
	IncludeCommands bool
}

// SelectorError means that a value of a [Selector] is malformed or matches nothing.
type SelectorError struct {
	// Field is "turn" or "session".
	Field       string
	IsMalformed bool
	Message     string
}

func (e *SelectorError) Error() string { return e.Message }
