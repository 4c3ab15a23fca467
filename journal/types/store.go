package types

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Limits bound the journal's work. A zero field is not set.
type Limits struct {
	SavedBytes   int64         // the most content that one change or scan saves
	CapturedFile int64         // the largest file that a scan saves
	WalkEntries  int           // the most directory entries that one walk visits
	LockWait     time.Duration // the timeout for a lock holder that makes no progress
	KeepFor      time.Duration // the age at which contents are dropped
	KeepBytes    int64         // the journal size above which contents are dropped
}

// Or returns l with each zero field taken from fallback.
func (l Limits) Or(fallback Limits) Limits {
	return Limits{
		SavedBytes:   cmp.Or(l.SavedBytes, fallback.SavedBytes),
		CapturedFile: cmp.Or(l.CapturedFile, fallback.CapturedFile),
		WalkEntries:  cmp.Or(l.WalkEntries, fallback.WalkEntries),
		LockWait:     cmp.Or(l.LockWait, fallback.LockWait),
		KeepFor:      cmp.Or(l.KeepFor, fallback.KeepFor),
		KeepBytes:    cmp.Or(l.KeepBytes, fallback.KeepBytes),
	}
}

// BusyError means that the holder of the journal's lock has made no progress for too long.
type BusyError struct {
	PID int // the holder's process ID, or 0 if it is unknown
}

func (e *BusyError) Error() string {
	if e.PID == 0 {
		return "another process has kept it locked without progress for longer than the limit"
	}
	return fmt.Sprintf("process %d has kept it locked without progress for longer than the limit", e.PID)
}

// CorruptionError means that the journal in Dir does not hold what was written to it.
type CorruptionError struct{ Dir, Detail string }

func (e *CorruptionError) Error() string {
	return fmt.Sprintf("the journal in %s is corrupt: %s", e.Dir, e.Detail)
}

// SaveLimitError means that a change would save Size bytes, which exceeds Limit.
type SaveLimitError struct{ Size, Limit int64 }

func (e *SaveLimitError) Error() string {
	return fmt.Sprintf("this would save %s of contents, more than the limit of %s for one change, so nothing was changed",
		humanize.IBytes(uint64(e.Size)), humanize.IBytes(uint64(e.Limit)))
}
