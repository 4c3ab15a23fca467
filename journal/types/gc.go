package types

import "time"

// Removal describes what a prune or a forget is about to drop.
type Removal struct {
	Changes int   // the number of changes that can then no longer be undone whole
	Bytes   int64 // the approximate size of the dropped contents
	// Deferred has the IDs of the interrupted changes whose recovery is abandoned.
	Deferred []uint64

	// Directories, for a prune, are those that lose all their snapshots.
	Directories []string

	// Paths, for a forget, are the names under which the erased contents were saved.
	Paths []string
	// Copies, for a forget, are the other files with equal bytes. Their saved versions stay.
	Copies []string
	// Repositories, for a forget, are the git directories whose saved copies lose an object file.
	Repositories []string
	// Commands, for a forget, is the number of changes that lose their command line or their prompt.
	Commands int
}

// IsEmpty reports whether nothing would be lost.
func (r Removal) IsEmpty() bool {
	return r.Changes == 0 && r.Bytes == 0 && r.Commands == 0 && len(r.Directories)+len(r.Paths)+len(r.Deferred) == 0
}

// DeferredRecovery is an interrupted change that cannot be recovered until its directories exist and are writable.
type DeferredRecovery struct {
	Change      uint64   `json:"change"`
	Directories []string `json:"folders"`
}

// Verification is the result of checking a journal.
type Verification struct {
	Changes  int   `json:"changes"`  // the number of changes checked
	Contents int   `json:"contents"` // the number of contents checked
	Bytes    int64 `json:"bytes"`    // the total size of those contents
	// Problems describes each corruption. It is empty for a valid journal.
	Problems []string           `json:"problems"`
	Deferred []DeferredRecovery `json:"waiting,omitempty"`
}

// Status is a journal's location, size and extent.
type Status struct {
	Dir    string `json:"dir"`
	Format int    `json:"format"`
	Bytes  int64  `json:"bytes"`
	// LastChange is the newest ID, and Chain the hash that covers every entry up to it.
	LastChange uint64 `json:"lastChange"`
	Chain      string `json:"chain,omitempty"`
	// PrunedThrough is the last change that has lost all its contents, and OldestKept the time of the next one.
	PrunedThrough uint64             `json:"prunedThrough"`
	OldestKept    time.Time          `json:"oldestKept,omitzero"`
	Deferred      []DeferredRecovery `json:"waiting,omitempty"`
	// KeepFor and KeepBytes are the retention limits in effect, which another process's flags may have raised.
	KeepFor   time.Duration `json:"-"`
	KeepBytes int64         `json:"-"`
	// OverLimit is set if the last prune could not meet the size limit.
	OverLimit *SizeWarning `json:"overLimit,omitempty"`
}

// SizeWarning says that a journal exceeds its size limit although retention has dropped all that it may.
type SizeWarning struct {
	Bytes int64 `json:"bytes"`
	Limit int64 `json:"limit"`
}
