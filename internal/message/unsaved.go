package message

import (
	"fmt"
	"time"

	"undofs/journal/types"
)

// limitFlags maps each reason that a limit causes to the flag that sets the limit.
var limitFlags = map[types.UnsavedReason]string{
	types.LargeFile:      "--max-captured-file",
	types.OverSavedBytes: "--max-saved",
	types.TooManyEntries: "--max-entries",
}

// FormatUnsavedReason returns why a path is not saved, with its size and the flag of the limit, if any.
func FormatUnsavedReason(unsaved types.UnsavedPath) string {
	return unsaved.Reason.String() + formatLimitDetails(unsaved)
}

func formatLimitDetails(unsaved types.UnsavedPath) string {
	flag := limitFlags[unsaved.Reason]
	switch {
	case unsaved.Reason == types.JournalUnavailable:
		return " (it has " + FormatBytes(unsaved.Size) + ")"
	case flag == "":
		return ""
	case unsaved.Size == 0:
		return " (" + flag + ")"
	case unsaved.IsLowerBound:
		return fmt.Sprintf(" (it has at least %s; %s)", FormatBytes(unsaved.Size), flag)
	default:
		return fmt.Sprintf(" (it has %s; %s)", FormatBytes(unsaved.Size), flag)
	}
}

// formatExactTime formats a time as a WHEN argument. It is not rounded, since two scans can be within one second.
func formatExactTime(at time.Time) string { return at.Local().Format(time.RFC3339Nano) }

// FormatUnsavedPaths returns one line for each path that a scan could not save or record. It truncates a long list.
func FormatUnsavedPaths(all []types.UnsavedPath) []string {
	const maxLength = 20
	return FormatList(all, maxLength, func(unsaved types.UnsavedPath) string {
		path := unsaved.Path
		unsaved.Path = QuoteName(path)
		line := unsaved.String() + formatLimitDetails(unsaved)
		if unsaved.Kind == types.NoLongerSaved {
			line += ". `" + QuoteCommand("undofs", "restore", path, "--at", formatExactTime(unsaved.LastSaved)) +
				"` brings back the earlier version"
		}
		return line
	})
}
