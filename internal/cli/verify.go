package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newVerifyCommand(e *env) *cobra.Command {
	var acceptsLostLog bool
	command := e.newCommand(&cobra.Command{
		Use: "verify", Short: "Check the database, every content's hash and the hash chain", Args: cobra.NoArgs,
	}, func(ctx context.Context, _ []string) error { return e.runVerify(ctx, acceptsLostLog) }, "json")
	command.Flags().BoolVar(&acceptsLostLog, "accept-lost-log", false, "stop reporting that journal.log was removed or emptied")
	return command
}

func (e *env) runVerify(ctx context.Context, acceptsLostLog bool) error {
	if acceptsLostLog {
		if err := e.journal.AcceptLostLog(ctx); err != nil {
			return err
		}
	}
	result, err := e.journal.Verify(ctx)
	if err != nil {
		return err
	}
	dir := e.journal.Dir()
	switch {
	case e.asJSON:
		err = e.Out.WriteJSON(result)
	case len(result.Problems) > 0:
		for _, problem := range result.Problems {
			e.Out.Println(e.Out.Paint(terminal.Red, "corrupt: ") + e.Out.Escape(problem))
		}
	case result.Changes+result.Contents == 0: // a mistyped --state-dir must not be reported as a valid journal
		e.Out.Printlnf("There are no changes or contents to check in %s.", message.QuoteName(dir))
	default:
		e.Out.Printlnf("The journal is valid. Checked %s and %s (%s).",
			message.FormatCount(result.Changes, "change"), message.FormatCount(result.Contents, "content"), message.FormatBytes(result.Bytes))
	}
	if !e.asJSON {
		e.printDeferred(result.Deferred)
	}
	if err != nil || len(result.Problems) == 0 {
		return err
	}
	return fmt.Errorf("the journal is corrupt: %s. Corrupt contents are never restored; the rest is usable. "+
		"To start a new journal and keep this one: %s",
		message.FormatCount(len(result.Problems), "problem"), message.QuoteCommand("mv", dir, dir+".corrupt"))
}

func (e *env) printDeferred(all []types.DeferredRecovery) {
	for _, deferred := range all {
		e.Out.Printlnf("Change %d was interrupted, and may be incomplete. It is recovered when %s exists and is writable.",
			deferred.Change, message.QuoteName(deferred.Directories[0]))
	}
}
