package types

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"undofs/fsops"
)

// Scope selects changes by location and by author. A zero field does not restrict the selection.
type Scope struct {
	// Boundary hides the paths that the caller may not see.
	Boundary *fsops.Boundary
	// Dir is the canonical directory in which the caller works. It selects the changes that touch it, and those
	// made by calls whose project is at or under it. A diff or an undo skips their paths beyond Dir, and lists them.
	Dir string
	// Paths are canonical paths. Only steps at or under one of them are selected.
	Paths   []string
	Session string
	Turns   TurnSet
}

// OutsideSession is the session of the changes that no call made.
const OutsideSession = "outside"

// FirstRoot returns the first of Paths, or else Dir.
func (s Scope) FirstRoot() string {
	if len(s.Paths) > 0 {
		return s.Paths[0]
	}
	return s.Dir
}

// AreVisible reports whether Boundary exposes all of paths.
func (s Scope) AreVisible(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !s.Boundary.IsVisible(path) })
}

// MatchesPaths reports whether any of paths is at or under one of Paths, or Paths is empty.
func (s Scope) MatchesPaths(paths ...string) bool {
	return len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, func(root string) bool { return isAnyWithin(paths, root) })
}

// MatchesDir reports whether any of paths is at or under Dir, or Dir is empty.
func (s Scope) MatchesDir(paths ...string) bool { return s.Dir == "" || isAnyWithin(paths, s.Dir) }

func isAnyWithin(paths []string, root string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return fsops.Within(path, root) })
}

// MatchesAuthor reports whether the scope selects the given session and turn.
func (s Scope) MatchesAuthor(session string, turn uint64) bool {
	_, hasTurn := slices.BinarySearch(s.Turns, turn)
	return (s.Session == "" || session == s.Session) && (len(s.Turns) == 0 || hasTurn)
}

// Query is a scope with bounds on the changes' IDs, time and number.
type Query struct {
	Scope
	// After and Before are exclusive bounds on the change ID. Zero is no bound.
	After, Before uint64
	// Since excludes the changes recorded before it.
	Since time.Time
	// Limit selects only that many of the newest changes. Zero is no limit.
	Limit int
	// IncludeCommands also lists the commands that changed nothing, as changes with ID 0. A diff ignores it.
	IncludeCommands bool
	// IncludeUndone makes a net diff include the changes that were undone or rewound since.
	IncludeUndone bool
}

// TurnSet is a list of turn numbers in ascending order.
type TurnSet []uint64

// OneTurn returns the set that contains only turn, or the empty set if turn is 0.
func OneTurn(turn uint64) TurnSet {
	if turn == 0 {
		return nil
	}
	return TurnSet{turn}
}

// Single returns the only turn of the set, or 0 if it has none or several.
func (s TurnSet) Single() uint64 {
	if len(s) != 1 {
		return 0
	}
	return s[0]
}

// String returns "turn 3", "turns 3, 5" or "7 turns from 3 to 12".
func (s TurnSet) String() string { return FormatNumbers("turn", s) }

// FormatNumbers names some changes or turns: "change 3", "changes 4, 3", "9 changes from 2 to 14".
func FormatNumbers(noun string, numbers []uint64) string {
	const maxListed = 6
	if len(numbers) > maxListed {
		return fmt.Sprintf("%d %ss from %d to %d", len(numbers), noun, slices.Min(numbers), slices.Max(numbers))
	}
	if len(numbers) != 1 {
		noun += "s"
	}
	return noun + " " + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}
