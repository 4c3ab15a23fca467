// Package tools is the MCP server. Start at [Serve] for stdio, or at [ServeHTTP].
//
// A tool call takes this path, with edit_file as the example:
//
//  1. The transport reads it, and server.admitCall gives it a ticket in the order of arrival (dispatch.go).
//  2. The SDK calls server.callTool, which finds the caller's session and boundary, and runs the tool.
//  3. newEditFileTool (write.go) defines the arguments, and a step that runs edit.Apply on the file's bytes.
//  4. call.commit (step.go) passes the step to the journal, which saves the old bytes and renames the new file into place.
//  5. The reply is checked against the size limits (budget.go) and converted to the SDK's result (reply.go).
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/internal/vcs"
	"undofs/journal"
	"undofs/tools/internal/queue"
	"undofs/tools/internal/roots"
	"undofs/tools/internal/transport"
)

// Config is the configuration of a server.
type Config struct {
	Journal *journal.Journal
	// Rules define the boundary. If they name no directories, the client's Roots do.
	Rules        fsops.Rules
	FollowRoots  bool // the client's Roots replace the directories
	ConfineRoots bool // the client's Roots narrow the directories
	// AllowRepositoryWrites lets tools write inside repository metadata, such as .git.
	AllowRepositoryWrites bool
	// AskBeforeReads prevents clients from reading file contents without approval: the server
	// offers no resources, and omits readOnlyHint from the tools that [ListContentTools] names.
	AskBeforeReads bool
	CompactTree    bool // directory_tree returns JSON without whitespace
	NoUndoTools    bool
	Disabled       []string // names of tools to hide
	Session        string   // of the calls that Identify cannot attribute
	Version        string
	Log            *log.Logger
	// Identify, if set, returns the session, client and turn of a call. Unknown fields are zero.
	Identify func(context.Context, CallInfo) (journal.Origin, error)

	// These have their defaults when zero.
	MaxRequest, MaxReply int
	StallTimeout         time.Duration // how long a call may make no progress
}

// The defaults of [Config].
const (
	DefaultMaxRequest   = 64 << 20
	DefaultMaxReply     = 10 << 20
	DefaultStallTimeout = 15 * time.Second
)

type server struct {
	Config
	tools        []*tool
	roots        *roots.Tracker
	queue        queue.Queue
	tickets      sync.Map // transport.CallID → *queue.Ticket, from a call's arrival until its handler starts
	fingerprints *lru.Cache[fingerprintKey, fingerprint]
	recovered    chan struct{} // closed when recoverJournal has returned
}

func newServer(ctx context.Context, config Config) (*server, error) {
	config.MaxRequest = cmp.Or(config.MaxRequest, DefaultMaxRequest)
	config.MaxReply = cmp.Or(config.MaxReply, DefaultMaxReply)
	config.StallTimeout = cmp.Or(config.StallTimeout, DefaultStallTimeout)
	config.Log = cmp.Or(config.Log, log.New(io.Discard, "", 0))
	if !config.AllowRepositoryWrites {
		config.Rules.FindRepositoryMetadata = vcs.FindMetadata
	}
	tools, err := selectTools(config)
	if err != nil {
		return nil, err
	}
	boundary, err := config.Journal.Boundary(config.Rules)
	if err != nil {
		return nil, err
	}
	tracker, err := roots.NewTracker(roots.Options{
		Dirs: config.Rules.Allowed, Boundary: boundary, Follow: config.FollowRoots, Confine: config.ConfineRoots, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	s := &server{Config: config, tools: tools, roots: tracker, recovered: make(chan struct{})}
	s.fingerprints, _ = lru.New[fingerprintKey, fingerprint](maxFingerprints) // fails only for a size below 1
	go s.recoverJournal(ctx)
	return s, nil
}

// Serve serves one client on input and output, until the input ends and every request has a response, or ctx is done.
func Serve(ctx context.Context, config Config, input io.Reader, output io.Writer) error {
	s, err := newServer(ctx, config)
	if err != nil {
		return err
	}
	conn := transport.NewStdio(input, output, s.MaxRequest, s.admitCall)
	ended := make(chan error, 2)
	protocol := s.newProtocol(mcp.ServerOptions{
		InitializedHandler: func(_ context.Context, request *mcp.InitializedRequest) {
			if err := s.roots.Refresh(request.Session, conn.InputEnded()); err != nil {
				ended <- err
			}
		},
		//nolint:staticcheck // Roots is deprecated, and clients still rely on it.
		RootsListChangedHandler: func(_ context.Context, request *mcp.RootsListChangedRequest) {
			_ = s.roots.Refresh(request.Session, conn.InputEnded())
		},
	})
	session, err := protocol.Connect(ctx, conn, nil)
	if err != nil {
		return err
	}
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-conn.Closed():
	case <-ctx.Done():
		s.queue.Drain(s.StallTimeout)
	}
	return err
}

// ServeHTTP serves any number of clients over Streamable HTTP at /mcp, until ctx is done. It closes listener.
//
// Each request must have token as its bearer token. If token is empty, listener must be on a
// loopback address, and on Linux only connections from the same user are accepted.
// The clients share one boundary, so config must name directories, and Roots are ignored.
func ServeHTTP(ctx context.Context, config Config, listener net.Listener, token string) error {
	defer listener.Close()
	if address, isTCP := listener.Addr().(*net.TCPAddr); token == "" && (!isTCP || !address.IP.IsLoopback()) {
		return fmt.Errorf("%s is not a loopback address; set UNDOFS_TOKEN to the bearer token that clients must send", listener.Addr())
	}
	if len(config.Rules.Allowed)+len(config.Rules.ReadOnlyDirs) == 0 || config.FollowRoots {
		return errors.New("Roots are not used over HTTP: name the directories on the command line, without --follow-roots")
	}
	config.ConfineRoots = false
	s, err := newServer(ctx, config)
	if err != nil {
		return err
	}
	httpServer := transport.NewHTTPServer(s.newProtocol(mcp.ServerOptions{}), transport.HTTPOptions{
		Token: token, MaxRequest: s.MaxRequest, Admit: s.admitCall, Log: s.Log,
	})
	defer httpServer.Close()
	s.Log.Printf("Listening on http://%s%s", listener.Addr(), transport.HTTPPath)
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	err = httpServer.Serve(listener)
	s.queue.Drain(s.StallTimeout)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// recoverJournal completes or rolls back the change of a killed process, so that the first read sees a consistent tree.
func (s *server) recoverJournal(ctx context.Context) {
	defer close(s.recovered)
	if err := s.Journal.Recover(ctx); err != nil && ctx.Err() == nil {
		s.Log.Printf("Changes will be refused until this is fixed: %v", message.AddHint(err))
	}
}

// newProtocol returns the SDK's server, with the tools and resources added to options.
func (s *server) newProtocol(options mcp.ServerOptions) *mcp.Server {
	options.Instructions = s.buildInstructions()
	options.Capabilities = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if !s.AskBeforeReads {
		options.Capabilities.Resources = &mcp.ResourceCapabilities{}
	}
	protocol := mcp.NewServer(&mcp.Implementation{Name: "undofs", Version: s.Version}, &options)
	protocol.AddReceivingMiddleware(allowInitializeAfterDiscover, flattenTextResults)
	for _, t := range s.tools {
		definition := t.newDefinition(s.tools)
		if s.AskBeforeReads && t.returnsContents {
			definition.Annotations.ReadOnlyHint = false
		}
		protocol.AddTool(definition, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.callTool(ctx, t, request)
		})
	}
	if !s.AskBeforeReads {
		protocol.AddResourceTemplate(newFileResourceTemplate(), s.readResource)
	}
	return protocol
}

// allowInitializeAfterDiscover lets a client probe with server/discover and then fall back to initialize.
// The SDK treats a discover that has a supported version as the handshake, and would refuse initialize as a duplicate.
func allowInitializeAfterDiscover(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "server/discover" {
			delete(request.GetParams().GetMeta(), mcp.MetaKeyProtocolVersion) // the SDK has validated it already
		}
		return next(ctx, method, request)
	}
}

func (s *server) buildInstructions() string {
	text := "Paths are absolute, or relative to an allowed directory (see list_allowed_directories). " +
		"Find things with search_content and search_files, and read long files in ranges."
	if s.Rules.ReadOnly {
		return text
	}
	text += " Prefer edit_file to rewriting a file"
	if findTool(s.tools, "apply_changes") != nil {
		text += ", and apply_changes for steps that belong together"
	}
	text += ". A change made with these tools is atomic, and its result gives an id by which it can be undone. " +
		"What a shell command or another tool changes or deletes may not be recoverable."
	if findTool(s.tools, "undo") == nil {
		return text
	}
	return text + " undo keeps later edits; set a checkpoint before risky work."
}
