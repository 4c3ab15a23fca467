package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/config"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newStatusCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "status", Short: "Show the journal's location, size and limits, and what is not saved here", Args: cobra.NoArgs,
	}, e.withQuery(e.runStatus), "json")
}

// statusReport is what status prints.
type statusReport struct {
	types.Status
	Limits  map[string]float64 `json:"limits"`
	Unsaved []unsavedEntry     `json:"leftOut"`
}

type unsavedEntry struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (e *env) runStatus(ctx context.Context, query types.Query) error {
	unsaved, err := e.journal.ListUnsaved(ctx, query.FirstRoot())
	if err != nil {
		return err
	}
	l := e.journal.Limits()
	report := statusReport{Limits: map[string]float64{
		"maxSavedBytes": float64(l.SavedBytes), "maxCapturedFileBytes": float64(l.CapturedFile), "maxEntries": float64(l.WalkEntries),
		"lockTimeoutSeconds": l.LockWait.Seconds(), "keepForSeconds": l.KeepFor.Seconds(), "keepBytes": float64(l.KeepBytes),
	}}
	if report.Status, err = e.journal.Status(ctx); err != nil {
		return err
	}
	table := terminal.Table{Stacks: true}
	for _, path := range unsaved {
		report.Unsaved = append(report.Unsaved, unsavedEntry{Path: path.Path, Reason: message.FormatUnsavedReason(path)})
		table.Add(e.formatPath(path.Path), message.FormatUnsavedReason(path))
	}
	if e.asJSON {
		return e.Out.WriteJSON(report)
	}
	e.printStatus(report.Status)
	e.printDeferred(report.Deferred)
	if len(unsaved) > 0 {
		e.Out.Println("\n" + e.Out.Paint(terminal.Bold, "Not saved by scans here:"))
		table.Write(e.Out)
	}
	return nil
}

func (e *env) printStatus(status types.Status) {
	var rows terminal.Table
	add := func(label, format string, args ...any) {
		rows.Add(e.Out.Paint(terminal.Faint, label), e.Out.Escape(fmt.Sprintf(format, args...)))
	}
	add("Journal", "%s", message.QuoteName(status.Dir))
	add("Size", "%s, format %d", message.FormatBytes(status.Bytes), status.Format)
	if status.LastChange == 0 {
		add("Changes", "none yet")
	} else {
		add("Changes", "up to %d", status.LastChange)
		add("Chain", "%s", status.Chain)
	}
	if !status.OldestKept.IsZero() {
		add("Undoable", "from change %d, %s", status.PrunedThrough+1, humanize.Time(status.OldestKept))
	}
	l := e.journal.Limits()
	add("Retention", "%s or %s, and always the last 24 hours", config.FormatAge(status.KeepFor), message.FormatBytes(status.KeepBytes))
	if status.OverLimit != nil {
		add("Over limit", "%s", formatSizeWarning(status.OverLimit))
	}
	add("Limits", "%s saved by one change", message.FormatBytes(l.SavedBytes))
	add("", "%s for one captured file", message.FormatBytes(l.CapturedFile))
	add("", "%s entries in one walk", humanize.Comma(int64(l.WalkEntries)))
	add("", "%s waiting for the journal", config.FormatAge(l.LockWait))
	rows.Write(e.Out)
}
