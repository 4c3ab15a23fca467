package cli

import (
	"context"
	"fmt"

	"undofs/internal/message"
	"undofs/journal/types"
)

// startRetentionIfDue runs retention in a detached process. Errors are ignored, since retention is due again later.
func (e *env) startRetentionIfDue(ctx context.Context) {
	if isDue, _ := e.journal.ClaimRetention(ctx); !isDue {
		return
	}
	process := e.newChildProcess("prune", "--automatic")
	process.Dir = e.journal.Dir()
	if err := process.Start(); err == nil {
		go func() { _ = process.Wait() }()
	}
}

// runRetention is startRetentionIfDue for a caller that can show a message.
// It returns the warning for the person, at most once a day, or "".
func (e *env) runRetention(ctx context.Context) (warning string) {
	if overLimit, _ := e.journal.ClaimSizeWarning(ctx); overLimit != nil {
		warning = formatSizeWarning(overLimit)
	}
	e.startRetentionIfDue(ctx)
	return warning
}

func formatSizeWarning(warning *types.SizeWarning) string {
	return fmt.Sprintf("the journal takes %s, which exceeds keep-size (%s): it must hold the current files of active projects "+
		"and the last 24 hours. Raise keep-size, exclude large files, or run `undofs prune --older-than 1h`",
		message.FormatBytes(warning.Bytes), message.FormatBytes(warning.Limit))
}
