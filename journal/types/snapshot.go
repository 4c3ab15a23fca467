package types

import (
	"fmt"
	"io"
	"time"

	"undofs/fsops"
)

// UnsavedReason is why the journal does not have the contents of a path. The numbers are part of the journal's format.
type UnsavedReason uint8

// The reasons. [UnsavedReason.String] explains each.
const (
	Saved UnsavedReason = iota
	NotScanned
	Unreadable
	SpecialFile
	LargeFile
	OverSavedBytes
	TooManyEntries
	Dependencies
	LargeIgnored
	HomeSettings
	RepositoryMetadata // saved as a whole, but never compared or reverted file by file
	LargeRepository
	ContentDropped
	AppendOnly
	Excluded
	Credentials
	Placeholder
	BusyDatabase
	JournalDirectory
	JournalUnavailable
)

func (r UnsavedReason) String() string {
	return [...]string{
		Saved:              "it is saved",
		NotScanned:         "no scan has covered it",
		Unreadable:         "it cannot be read",
		SpecialFile:        "it is a device, socket or FIFO",
		LargeFile:          "it is over the limit for one file",
		OverSavedBytes:     "saving it would exceed the limit for one scan",
		TooManyEntries:     "the scan had reached its limit of entries",
		Dependencies:       "it is an ignored directory of dependencies, or a cache",
		LargeIgnored:       "it is an ignored directory with over 5,000 entries or 100 MiB",
		HomeSettings:       "it is a settings directory in the home directory",
		RepositoryMetadata: "repository metadata is restored only if it was removed or emptied",
		LargeRepository:    "it is a repository of over 256 MiB",
		ContentDropped:     "its contents were erased by forget or dropped by retention",
		AppendOnly:         "an append saves only the end of a large file",
		Excluded:           "it matches `exclude` in the configuration file",
		Credentials:        "it contains credentials",
		Placeholder:        "it is a cloud storage placeholder, and reading it would download it",
		BusyDatabase:       "it belongs to a SQLite database that kept changing during the scan",
		JournalDirectory:   "it contains the undofs journal",
		JournalUnavailable: "the journal is unavailable",
	}[r]
}

// UnsavedKind is what happened to an [UnsavedPath].
type UnsavedKind uint8

// The kinds of unsaved path.
const (
	NotSaved        UnsavedKind = iota // it exists and is not saved
	NoLongerSaved                      // an earlier version is saved, and the current one is not
	RemovedUnsaved                     // it was not saved, and has been removed
	ReplacedUnsaved                    // it was not saved, and has been changed or replaced
)

// UnsavedPath is a path that a scan could not save, or whose change it could not record.
type UnsavedPath struct {
	Path   string
	Kind   UnsavedKind
	Reason UnsavedReason
	// Size is in bytes, or 0 if it was not measured. If IsLowerBound is set, measuring stopped at a limit.
	Size         int64
	IsLowerBound bool
	// LastSaved, for [NoLongerSaved], is a time at which the journal has the earlier version.
	LastSaved time.Time
}

// String returns the sentence that is stored in a change's notes.
func (p UnsavedPath) String() string {
	predicate := [...]string{
		NotSaved:        " is not saved",
		NoLongerSaved:   " is no longer saved",
		RemovedUnsaved:  " was removed and cannot be restored",
		ReplacedUnsaved: " was changed or replaced and cannot be restored",
	}
	return p.Path + predicate[p.Kind] + ": " + p.Reason.String()
}

// Restore is a request to set a file or directory to its state at a revision. Its paths are canonical.
type Restore struct {
	// Boundary limits what may be read and written.
	Boundary *fsops.Boundary
	// Path is the file or directory to restore.
	Path string
	// At is the revision whose state is restored.
	At Revision
	// Into, if set, is a directory that receives a copy of the file, or of the directory's entries. Path is then unchanged.
	Into string
	// DryRun plans the change without applying or recording it.
	DryRun bool
}

// PastState is a file or symlink at some revision. Reading it yields the file's bytes or the symlink's target.
type PastState struct {
	io.Reader
	Kind fsops.Kind
}

// NotScannedError means that the journal does not know the state of a path at the requested revision.
type NotScannedError struct {
	Path string
	// FirstScan is when a scan first covered Path, if one has since.
	FirstScan time.Time
}

func (e *NotScannedError) Error() string { return e.Path + " had not been scanned by then" }

// NotFileError means that a path was neither a file nor a symlink at the requested revision.
type NotFileError struct {
	Path string
	Kind fsops.Kind // what it was instead
}

func (e *NotFileError) Error() string {
	if e.Kind == fsops.Absent {
		return e.Path + " did not exist then"
	}
	return fmt.Sprintf("%s was a %s then", e.Path, e.Kind)
}

// NotSavedError means that a path existed at the requested revision, but the journal does not have its contents.
type NotSavedError struct{ UnsavedPath }

func (e *NotSavedError) Error() string {
	return fmt.Sprintf("%s is not saved as it was then: %s", e.Path, e.Reason)
}
