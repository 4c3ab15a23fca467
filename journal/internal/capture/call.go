package capture

import (
	"slices"
	"strings"
	"time"

	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Call is a call that is open, or has ended within the last gracePeriod. Its tags are part of the journal's format.
type Call struct {
	Name    string `cbor:"1,keyasint"`
	Session string `cbor:"2,keyasint,omitzero"`
	Client  string `cbor:"3,keyasint,omitzero"`
	Tool    string `cbor:"4,keyasint,omitzero"`
	Command string `cbor:"5,keyasint,omitzero"`
	Turn    uint64 `cbor:"6,keyasint,omitzero"`
	// Roots are scanned for the call. A read-only call has none, nor has an ended call outside its grace period.
	Roots []snapshot.Root `cbor:"7,keyasint"`
	// StartTime is the journal's time at the opening scan, and Clock is [fsops.FileClock] then.
	StartTime int64 `cbor:"8,keyasint"`
	Clock     int64 `cbor:"9,keyasint,omitzero"`
	// PID, if set, is a process whose exit ends the call.
	PID int `cbor:"10,keyasint,omitzero"`
	// Background means that the tool has returned, and its command is still running.
	Background bool `cbor:"11,keyasint,omitzero"`
	// Expired means that a scan has covered the call after its timeout. The record remains, because the
	// call may only be waiting for permission, and its closing event may still arrive.
	Expired  bool            `cbor:"13,keyasint,omitzero"`
	Class    types.CallClass `cbor:"14,keyasint,omitzero"`
	FileTool bool            `cbor:"15,keyasint,omitzero"`
	RunsGit  bool            `cbor:"16,keyasint,omitzero"`
	// Paths are all that the call names, and Subtrees are those among them that it changes recursively. Both are sorted.
	Paths    []string `cbor:"17,keyasint,omitempty"`
	Subtrees []string `cbor:"18,keyasint,omitempty"`
	Project  string   `cbor:"19,keyasint,omitzero"`
	Subagent string   `cbor:"20,keyasint,omitzero"`
	// AskedPermission means that the client has asked the person about the call. No event reports the answer.
	AskedPermission bool    `cbor:"21,keyasint,omitzero"`
	Claims          []claim `cbor:"22,keyasint,omitempty"`
	// Changes are the IDs of the entries that were recorded for the call before its tool returned.
	Changes []uint64 `cbor:"23,keyasint,omitempty"`
	// Appended are the latest files that grew while only this background call was running, such as its log.
	Appended []string `cbor:"24,keyasint,omitempty"`
	// EndTime is the journal's time when the call ended, or 0 while it is open.
	EndTime int64 `cbor:"25,keyasint,omitzero"`
}

const (
	// A call without a closing event expires after one of these timeouts.
	foregroundTimeout = time.Hour
	backgroundTimeout = 24 * time.Hour
	// gracePeriod is how long a file tool remains the author of its files after its end, for formatters and
	// editors that save late. It is also how long the record of any ended call absorbs a duplicate closing event.
	gracePeriod = 10 * time.Second
)

var callTable = store.Table[Call]{Bucket: store.Calls}

// ListCalls returns the stored calls.
func ListCalls(tx *store.Tx) ([]*Call, error) {
	return store.Table[*Call]{Bucket: store.Calls}.Values(tx)
}

func (c *Call) save(tx *store.Tx) error { return callTable.Put(tx, c.Name, *c) }

// EraseCommands erases the command lines that may reveal the contents of path: those of the calls that can change it.
func EraseCommands(tx *store.Tx, path string) error {
	return callTable.UpdateFunc(tx, func(call *Call) bool {
		if call.Command == "" || !call.overlaps(path) && !fsops.Overlap(path, call.Project) {
			return false
		}
		call.Command = ""
		return true
	})
}

// DropCalls removes the calls that started before cutoff.
func DropCalls(tx *store.Tx, cutoff time.Time) error {
	return callTable.DeleteFunc(tx, func(_ string, call Call) bool { return call.StartTime < cutoff.UnixNano() })
}

// RenameCalls moves the calls of a renamed project to its new path.
func RenameCalls(tx *store.Tx, rename store.Rename) error {
	return callTable.UpdateFunc(tx, func(call *Call) (changed bool) {
		changed = rename.Rebase(&call.Project)
		for i := range call.Roots {
			changed = rename.Rebase(&call.Roots[i].Path) || changed
		}
		for _, paths := range [][]string{call.Paths, call.Subtrees, call.Appended} {
			for i := range paths {
				changed = rename.Rebase(&paths[i]) || changed
			}
			slices.Sort(paths)
		}
		return changed
	})
}

func (c *Call) isOpen() bool { return c.EndTime == 0 }

// isFrom reports whether the same main agent or subagent made the call.
func (c *Call) isFrom(agent types.Agent) bool {
	return c.Session == agent.Session && c.Subagent == agent.Subagent
}

func (c *Call) isInSameTurn(other *Call) bool {
	return c.Session == other.Session && c.Turn == other.Turn
}

func (c *Call) overlaps(path string) bool {
	return slices.ContainsFunc(c.Roots, func(root snapshot.Root) bool { return fsops.Overlap(path, root.Path) })
}

// names reports whether path is one of the call's Paths, or lies in one of its Subtrees.
func (c *Call) names(path string) bool {
	if _, found := slices.BinarySearch(c.Paths, path); found || len(c.Subtrees) == 0 {
		return found
	}
	for dir := range fsops.Ancestors(path) {
		if _, found := slices.BinarySearch(c.Subtrees, dir); found {
			return true
		}
	}
	return false
}

// namesDescendant reports whether one of the call's Paths lies in the directory dir.
func (c *Call) namesDescendant(dir string) bool {
	prefix := fsops.Join(dir, "")
	i, _ := slices.BinarySearch(c.Paths, prefix)
	return i < len(c.Paths) && strings.HasPrefix(c.Paths[i], prefix)
}

// getDeadline returns the journal's time after which the call can be the author of nothing, unless a closing event arrives.
func (c *Call) getDeadline() time.Time {
	switch {
	case !c.isOpen():
		return time.Unix(0, c.EndTime).Add(gracePeriod)
	case c.PID != 0 || c.Background:
		return time.Unix(0, c.StartTime).Add(backgroundTimeout)
	default:
		return time.Unix(0, c.StartTime).Add(foregroundTimeout)
	}
}

func (c *Call) hasExited() bool { return c.PID != 0 && !isProcessRunning(c.PID) }
