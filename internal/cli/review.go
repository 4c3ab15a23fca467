package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"undofs/internal/message"
	"undofs/internal/web/review"
	"undofs/journal/types"
)

func newReviewCommand(e *env) *cobra.Command {
	var options review.Options
	var noOpen bool
	command := e.newCommand(&cobra.Command{
		Use: "review", Short: "Read the changes in a browser, and keep, undo, comment on or stage them", Args: cobra.NoArgs,
		Long: "Serve a page on 127.0.0.1 that shows each turn's changes under the current directory,\n" +
			"to keep or undo hunk by hunk. Its address holds a token: whoever has it can change these files.",
	}, e.withQuery(func(ctx context.Context, query types.Query) error { return e.runReview(ctx, query, options, noOpen) }), "session")
	command.Flags().DurationVar(&options.IdleTimeout, "idle-timeout", 0, "exit when no page has been open for `DURATION`, such as 30m")
	command.Flags().Uint16Var(&options.Port, "port", 0, "listen on port `N`, instead of any free one")
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the address")
	return command
}

func (e *env) runReview(ctx context.Context, query types.Query, options review.Options, noOpen bool) error {
	options.Journal, options.Dir, options.Session, options.Flags = e.journal, e.cwd, query.Session, e.newFormatter(e.cwd).Flags
	server, err := review.Listen(options)
	if err != nil {
		return fmt.Errorf("cannot serve the review page: %w", err)
	}
	ctx, stop := withInterrupt(ctx)
	defer stop()
	e.Out.Println(server.Address())
	e.Inform("Reviewing " + message.QuoteName(e.cwd) + ". Ctrl-C stops.")
	if !noOpen {
		go func() { // OpenURL may block until the browser exits
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			if err := browser.OpenURL(server.OneTimeAddress()); err != nil {
				e.Inform("No browser could be opened. Open the address above in one.")
			}
		}()
	}
	return server.Serve(ctx)
}
