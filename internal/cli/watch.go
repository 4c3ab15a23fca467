package cli

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/journal/types"
)

func newWatchCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "watch", Short: "Record every change here, until stopped", Args: cobra.NoArgs,
		Long: "Record what changes under the current directory, until stopped. It is for editors\n" +
			"and for agents without hooks. The changes are in the session \"" + types.OutsideSession + "\".",
	}, e.runWatch)
}

func (e *env) runWatch(ctx context.Context, _ []string) error {
	ctx, stop := withInterrupt(ctx)
	defer stop()
	announce := sync.OnceFunc(func() {
		e.Inform("Watching " + message.QuoteName(e.cwd) + ". Ctrl-C stops, and `undofs log` lists the changes.")
	})
	var previousErr error
	return e.journal.Watch(ctx, e.cwd, func(scan types.ScanResult, err error) {
		if err != nil && (previousErr == nil || err.Error() != previousErr.Error()) {
			e.Warn("a scan failed, and will be repeated: " + message.AddHint(err).Error())
		}
		if previousErr = err; err != nil {
			return
		}
		e.Warn(message.FormatUnsavedPaths(scan.Unsaved)...)
		if len(scan.Changes) > 0 {
			e.Inform(time.Now().Format(time.TimeOnly) + "  Recorded " + message.FormatChangeIDs(scan.Changes) + ".")
			e.startRetentionIfDue(ctx)
		}
		announce()
	})
}
