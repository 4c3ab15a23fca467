package cli

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/config"
	"undofs/tools"
)

const (
	stdioTransport = "stdio"
	httpTransport  = "streamable-http"
)

func newServeCommand(e *env) *cobra.Command {
	var settings tools.Config
	var transport string
	command := &cobra.Command{
		Use:               "serve [flags] [DIR...]",
		Short:             "Serve directories over MCP (the default command)",
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, dirs []string) error {
			if len(os.Args) == 1 && term.IsTerminal(int(os.Stdin.Fd())) {
				return command.Help() // no client starts a server on a terminal
			}
			if transport != stdioTransport && transport != httpTransport {
				return newUsageError("invalid --transport %q: expected %s or %s", transport, stdioTransport, httpTransport)
			}
			if err := checkDirArguments(command, dirs); err != nil {
				return err
			}
			settings.Rules.Allowed = dirs
			return serve(command.Context(), e, settings, transport)
		},
	}
	flags := command.Flags()
	flags.StringVar(&transport, "transport", stdioTransport, "`NAME` is stdio, or streamable-http to serve /mcp on $HOST and $PORT (127.0.0.1:3001)")
	flags.BoolVar(&settings.Rules.ReadOnly, "read-only", false, "offer only the tools that change nothing")
	flags.StringArrayVar(&settings.Rules.ReadOnlyDirs, "read-only-dir", nil, "allow `DIR`, but no change in it (repeatable)")
	flags.StringArrayVar(&settings.Rules.Deny, "deny", nil, "hide the paths that match `GLOB` from every tool (repeatable)")
	flags.BoolVar(&settings.AllowRepositoryWrites, "allow-repository-writes", false, "let tools write inside repository metadata, such as .git")
	flags.BoolVar(&settings.AskBeforeReads, "ask-before-reads", false, "offer no resources, and do not mark tools that return file contents as read-only")
	flags.BoolVar(&settings.FollowRoots, "follow-roots", false, "let the client's Roots replace the directories")
	flags.BoolVar(&settings.ConfineRoots, "confine-roots", false, "let the client's Roots narrow the directories")
	flags.BoolVar(&settings.NoUndoTools, "no-undo-tools", false, "hide history, undo, redo and checkpoint; changes are still journaled")
	flags.StringArrayVar(&settings.Disabled, "disable-tool", nil, "hide the tool `NAME` (repeatable)")
	flags.BoolVar(&settings.CompactTree, "compact-tree", false, "return directory_tree's JSON without whitespace")
	flags.Bool("allow-unconfirmed-delete", false, "has no effect: a deletion can be undone, so it needs no confirmation")
	flags.Var(config.NewSizeFlag(&settings.MaxRequest, tools.DefaultMaxRequest), "max-request", "maximum size of a request")
	flags.Var(config.NewSizeFlag(&settings.MaxReply, tools.DefaultMaxReply), "max-reply", "maximum size of a reply")
	flags.Var(config.NewAgeFlag(&settings.StallTimeout, tools.DefaultStallTimeout), "stall-timeout", "how long a call may make no progress")
	return command
}

// checkDirArguments refuses an argument that was probably meant as a flag or a command.
func checkDirArguments(command *cobra.Command, dirs []string) error {
	found, skipped := fsops.ResolveDirectories(dirs)
	for _, dir := range skipped {
		// A word processor turns --read-only into an en dash and read-only. Skipping that would leave the server writable.
		if first, _ := utf8.DecodeRuneInString(dir); first != '-' && unicode.Is(unicode.Dash, first) {
			return newUsageError("%q starts with %U and is not a directory; a flag starts with two ASCII hyphens", dir, first)
		}
	}
	if len(found) > 0 || len(skipped) == 0 || command.HasParent() {
		return nil
	}
	const neither = "%q is neither a directory nor a command"
	command.SuggestionsMinimumDistance = 2
	switch word, similar := skipped[0], command.SuggestionsFor(skipped[0]); {
	case word == "version":
		return newUsageError(neither+`; did you mean "--version"?`, word)
	case len(similar) > 0:
		return newUsageError(neither+"; did you mean %q?", word, similar[0])
	case !strings.ContainsAny(word, `/\.~`):
		return newUsageError(neither, word)
	}
	return nil
}

func serve(ctx context.Context, e *env, settings tools.Config, transport string) error {
	if err := clients.CheckServerEnvironment(); err != nil && settings.AskBeforeReads {
		return err
	}
	if err := e.openJournal(); err != nil {
		return err
	}
	settings.Journal = e.journal
	settings.Rules.Private = e.stateDir
	settings.Session = newOrigin().Session
	settings.Version = getVersion()
	settings.Log = log.New(os.Stderr, "undofs: ", 0)
	settings.Identify = identifyCaller(e.journal)
	// Let a running commit finish after a signal, although recovery would handle an interrupted one.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !settings.Rules.ReadOnly {
		go runRetentionPeriodically(ctx, e)
	}
	// The live heap is so small that each large call would cause several collections, which doubles
	// its time. This allocation raises the collector's threshold, and its pages are never touched.
	defer runtime.KeepAlive(make([]byte, 24<<20))
	var err error
	if transport == httpTransport {
		err = serveHTTP(ctx, settings)
	} else {
		fsops.GrowPipe(os.Stdout) // a read of 1 MiB is then a fifth faster
		err = tools.Serve(ctx, settings, os.Stdin, os.Stdout)
	}
	if _, isUnknownTool := errors.AsType[*tools.UnknownToolError](err); isUnknownTool {
		return usageError{err}
	} else if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

func serveHTTP(ctx context.Context, settings tools.Config) error {
	port := cmp.Or(os.Getenv("PORT"), "3001")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return newUsageError("invalid PORT %q: expected an integer from 0 to 65535", port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(os.Getenv("HOST"), "127.0.0.1"), port))
	if err != nil {
		return err
	}
	return tools.ServeHTTP(ctx, settings, listener, os.Getenv("UNDOFS_TOKEN"))
}

func runRetentionPeriodically(ctx context.Context, e *env) {
	for wait := time.Second; ; wait = 10 * time.Minute {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
			e.startRetentionIfDue(ctx)
		}
	}
}
