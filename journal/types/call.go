package types

import "time"

// Capture describes a call that changes files without the journal: a shell command, or an agent's own tool.
// Its paths must be canonical.
type Capture struct {
	Origin
	// Agent, if set, makes the call part of that agent's current turn. The default Project is then that of its session.
	Agent *Agent
	// Call is the call's name, which must be unique among the open calls.
	Call string
	// Project is the directory that the session works in, and Cwd is where the command starts. Either may be empty.
	Project, Cwd string
	// Files are the paths that a file tool changes. If there are any, only they are scanned.
	Files []string
	// Effects limits what is scanned for a command, and what it can be the author of. By default that is its whole work tree.
	Effects CommandEffects
	// PID, if set, is a process whose exit ends the call.
	PID int
}

// CallClass determines which changes a call can be the author of, and so what is scanned for it.
// The numbers are part of the journal's format.
type CallClass uint8

// The values of CallClass. Every class but ReadOnlyCall can be the author of its targets.
const (
	OpaqueCall   CallClass = iota // anything in its work tree
	CheckCall                     // a test or a build: ignored files. Any other change during it is uncertain
	ExplicitCall                  // only its targets
	ReadOnlyCall                  // nothing
)

// CommandEffects is what a command's text reveals about the files that it changes. The zero value reveals nothing.
type CommandEffects struct {
	Class   CallClass
	Targets []Target
	// Dirs are the other directories in which the command runs a check or an opaque program.
	Dirs []string
	// RunsGit means that the command can change a repository.
	RunsGit bool
}

// Target is a canonical path that a command changes. It need not exist.
type Target struct {
	Path string
	// Destroys means that the present contents are deleted or overwritten, not just moved or extended.
	Destroys bool
	// Recursive means that everything in a directory is changed too.
	Recursive bool
}

// CallResult is what a call's closing event reports.
type CallResult struct {
	// Duration is how long the command ran, excluding any wait for permission, or 0 if that is unknown.
	Duration time.Duration
	// EndTime is when the closing event arrived. The zero value means now.
	EndTime time.Time
	// Background means that the command is still running, so the call stays open.
	Background bool
}

// ScanResult is what a scan has recorded.
type ScanResult struct {
	// ID is the last change that the scan recorded for the call that ended, or 0. PathCount is the number of that call's steps.
	ID        uint64
	PathCount int
	// Changes are all that the scan recorded, for any author.
	Changes []uint64
	// OwnChanges are all the changes of the call that ended, including those that earlier scans recorded.
	OwnChanges []uint64
	// Unsaved lists what the scan could not save or record.
	Unsaved []UnsavedPath
	// Unsavable, for a call that begins, lists what its targets would destroy and the journal cannot save.
	Unsavable []UnsavedPath
	// Unknown means that the call that ended was not open. Unprotected then lists
	// the roots that no earlier scan had saved, in which its changes cannot be found.
	Unknown     bool
	Unprotected []string
}
