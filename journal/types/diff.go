package types

import (
	"undofs/fsops"
	"undofs/internal/text"
)

// FileDiff is the net effect of the selected steps on one file, symlink or directory.
type FileDiff struct {
	// OldPath and Path are its paths before and after, whether or not it exists then.
	OldPath, Path string
	Kind          fsops.Kind
	// Action is [Moved] for a file that was both moved and edited.
	Action Action
	// Interleaved means that an unselected change modified it between two selected steps.
	Interleaved bool
	// Ignored means that git ignored it under any of its paths.
	Ignored bool
	// Added and Removed are line counts. They are exact in a net diff, and in other diffs after CountLines.
	Added, Removed int
	// Changes are the IDs of the contributing changes, oldest first.
	Changes []uint64
}

// FilePatch is one file's part of a diff, with its contents. A file has several if its steps cannot be merged into one.
type FilePatch struct {
	OldPath, Path string
	// Before and After hold only the kind if the file was only moved.
	Before, After fsops.State
	// Old and New are the contents, or a symlink's targets.
	Old, New []byte
	// Omitted is the reason why Old and New are missing, or "".
	Omitted Omission
	// EndOnly means that Old and New hold only the last lines of a large file.
	EndOnly bool
	// Ignored means that git ignored the file.
	Ignored bool
	// LastStep is the newest step that the patch includes.
	LastStep StepID
}

// StepID identifies a step by its change ID and its index in that change.
type StepID struct {
	Change uint64
	Index  int
}

// Omission is a reason why a [FilePatch] has no contents.
type Omission string

// The values of [Omission].
const (
	ContentsDropped Omission = "its contents were dropped from the journal"
	TooLarge        Omission = "it is too large to compare"
)

// Text returns Old and New for display, with UTF-16 and UTF-32 decoded.
func (p FilePatch) Text() (before, after []byte) {
	versions, _ := text.DecodeForDiff(p.Old, p.New)
	return versions[0], versions[1]
}

// IsDirectory reports whether either side of the patch is a directory.
func (p FilePatch) IsDirectory() bool {
	return p.Before.Kind == fsops.Directory || p.After.Kind == fsops.Directory
}

// Totals are the size of a net effect. Files includes symlinks and excludes directories.
type Totals struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// SumFiles returns the totals of files.
func SumFiles(files []*FileDiff) (totals Totals) {
	for _, file := range files {
		if file.Kind != fsops.Directory {
			totals.Files++
		}
		totals.Added += file.Added
		totals.Removed += file.Removed
	}
	return totals
}

// CountSkipped returns the number of distinct paths in skipped that have the given reason.
func CountSkipped(skipped []Skipped, reason SkipReason) int {
	paths := map[string]bool{}
	for _, item := range skipped {
		if item.Reason == reason {
			paths[item.Path] = true
		}
	}
	return len(paths)
}
