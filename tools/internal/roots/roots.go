//nolint:staticcheck // Roots is deprecated, and clients still rely on it.
package roots

import (
	"context"
	"errors"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
)

// Options are the settings from the command line.
type Options struct {
	Dirs     []string        // the directories as they were given
	Boundary *fsops.Boundary // the boundary around them
	Follow   bool            // the Roots replace the directories
	Confine  bool            // the Roots narrow the directories
	Log      *log.Logger
}

// A Tracker determines the boundary of each request.
type Tracker struct {
	options Options // with Follow set whenever Roots affect the boundary

	// The remaining fields serve only a client that sent initialize. A later client sends its Roots with each request.
	latest   atomic.Pointer[rootsQuery] // nil before the first
	hadRoots atomic.Bool                // Roots have been used, so an empty list now withdraws all access
}

// A rootsQuery is one roots/list request. Its other fields are set before done is closed.
type rootsQuery struct {
	done     chan struct{}
	dirs     []string // the client's Roots, whether or not they are used
	boundary *fsops.Boundary
}

// NewTracker returns a Tracker that starts with the command line's boundary.
func NewTracker(options Options) (*Tracker, error) {
	_, skipped := fsops.ResolveDirectories(options.Dirs)
	for _, dir := range skipped {
		options.Log.Printf("Warning: skipping %s, which is not an accessible directory", dir)
	}
	hasDirs := len(options.Boundary.Allowed()) > 0
	switch {
	case hasDirs:
		options.Log.Printf("From the command line: %s", Describe(options.Boundary))
	case len(skipped) > 0:
		return nil, errors.New("None of the specified directories are accessible")
	case options.Confine:
		options.Log.Print("Warning: --confine-roots has no effect without directories on the command line")
	}
	options.Follow = !hasDirs || options.Follow || options.Confine
	options.Confine = hasDirs && options.Confine
	return &Tracker{options: options}, nil
}

// Describe lists a boundary's directories.
func Describe(b *fsops.Boundary) string {
	text := "Allowed directories:\n" + strings.Join(b.Allowed(), "\n")
	if readOnly := b.ReadOnlyDirs(); len(readOnly) > 0 {
		text += "\n\nRead-only directories (writes refused, whatever the allowed directories in force):\n  " + strings.Join(readOnly, "\n  ")
	}
	return text
}

// ErrNoDirectories means that neither the command line nor the client allows any directory.
var ErrNoDirectories = errors.New("Server cannot operate: No allowed directories available. " +
	"It was started without directories, and the client does not offer Roots. Name the directories on its command line")

func supportsRoots(capabilities *mcp.ClientCapabilities) bool {
	return capabilities != nil && capabilities.RootsV2 != nil
}

// Refresh sends roots/list to a client that sent initialize. It returns [ErrNoDirectories] if the server can never have any.
func (r *Tracker) Refresh(session *mcp.ServerSession, inputEnded <-chan struct{}) error {
	if params := session.InitializeParams(); params == nil || !supportsRoots(params.Capabilities) {
		if len(r.options.Boundary.Allowed()) == 0 {
			return ErrNoDirectories
		}
		return nil
	}
	query := &rootsQuery{done: make(chan struct{}), boundary: r.options.Boundary}
	r.latest.Store(query)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	go func() {
		select {
		case <-inputEnded:
		case <-query.done:
		}
		cancel()
	}()
	go func() {
		defer close(query.done)
		if result, err := session.ListRoots(ctx, nil); err == nil {
			query.dirs = r.resolveRoots(result)
		} else { // the change may have been a withdrawal, so the previous Roots are no longer valid
			r.options.Log.Printf("roots/list failed: %v", err)
		}
		if r.options.Follow && r.latest.Load() == query && (len(query.dirs) > 0 || r.hadRoots.Load()) {
			r.hadRoots.Store(true)
			query.boundary = r.options.Boundary.WithAllowed(query.dirs)
			r.options.Log.Printf("From the client's Roots: %s", Describe(query.boundary))
		}
	}()
	return nil
}

// resolveRoots returns the directories that the Roots allow.
func (r *Tracker) resolveRoots(result *mcp.ListRootsResult) []string {
	var paths []string
	for _, root := range result.Roots {
		if root == nil {
			continue
		}
		path, err := parseRootURI(root.URI)
		if err != nil {
			r.options.Log.Printf("Skipping a Root: %v", err)
			continue
		}
		paths = append(paths, path)
	}
	dirs, skipped := fsops.ResolveDirectories(paths)
	if len(skipped) > 0 {
		r.options.Log.Printf("Skipping Roots that are not directories: %s", strings.Join(skipped, ", "))
	}
	if r.options.Confine {
		return r.intersectWithDirs(dirs)
	}
	return dirs
}

// intersectWithDirs returns the intersection of roots and the command line's directories.
func (r *Tracker) intersectWithDirs(roots []string) (intersection []string) {
	allowed := r.options.Boundary.Allowed()
	for _, root := range roots {
		count := len(intersection)
		if fsops.FindContaining(allowed, root) != "" {
			intersection = append(intersection, root)
		}
		for _, dir := range allowed {
			if dir != root && fsops.Within(dir, root) {
				intersection = append(intersection, dir)
			}
		}
		if len(intersection) == count {
			r.options.Log.Printf("Ignoring the Root %s, which is outside the directories on the command line (--confine-roots)", root)
		}
	}
	return intersection
}

const inputRequestKey = "roots"

// A Request is one that may need the Roots.
type Request interface {
	ProtocolVersion() string
	ClientCapabilities() *mcp.ClientCapabilities
}

// IsModern reports whether a request is of protocol version 2026-07-28 or later.
func IsModern(request Request) bool { return request.ProtocolVersion() >= "2026-07-28" }

// RequestRoots returns the input request for a modern client's Roots, if request needs them and lacks them.
// It returns a protocol error if the server has no directories and the client does not support Roots.
func (r *Tracker) RequestRoots(request Request, responses mcp.InputResponseMap) (mcp.InputRequestMap, error) {
	switch {
	case !r.options.Follow || !IsModern(request) || responses[inputRequestKey] != nil:
		return nil, nil
	case supportsRoots(request.ClientCapabilities()):
		return mcp.InputRequestMap{inputRequestKey: &mcp.ListRootsParams{}}, nil
	case len(r.options.Boundary.Allowed()) > 0:
		return nil, nil
	}
	return nil, &jsonrpc.Error{
		Code: mcp.CodeMissingRequiredClientCapabilities, Message: ErrNoDirectories.Error(),
		Data: []byte(`{"requiredCapabilities":{"roots":{}}}`),
	}
}

// GetBoundary returns the boundary of request. That of a modern request depends only on
// the Roots in its own responses. Any other request waits while a roots/list is pending.
func (r *Tracker) GetBoundary(ctx context.Context, request Request, responses mcp.InputResponseMap) (*fsops.Boundary, error) {
	if !r.options.Follow {
		return r.options.Boundary, nil
	}
	if IsModern(request) {
		if result, found := responses[inputRequestKey].(*mcp.ListRootsResult); found {
			if dirs := r.resolveRoots(result); len(dirs) > 0 {
				return r.options.Boundary.WithAllowed(dirs), nil
			}
		}
		return r.options.Boundary, nil
	}
	query, err := r.waitForRoots(ctx)
	switch {
	case err != nil:
		return nil, err
	case query != nil:
		return query.boundary, nil
	case len(r.options.Boundary.Allowed()) == 0:
		return nil, ErrNoDirectories
	}
	return r.options.Boundary, nil
}

// waitForRoots returns the latest query once it is done, or nil if there has been none.
func (r *Tracker) waitForRoots(ctx context.Context) (query *rootsQuery, err error) {
	for latest := r.latest.Load(); latest != query; latest = r.latest.Load() {
		select {
		case <-latest.done:
			query = latest
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return query, nil
}

// IsPending reports whether calls are waiting for the response to roots/list.
func (r *Tracker) IsPending() bool {
	query := r.latest.Load()
	if query == nil {
		return false
	}
	select {
	case <-query.done:
		return false
	default:
		return r.options.Follow
	}
}

// IsInUnusedRoot reports whether path is in a Root that the command line's directories override.
func (r *Tracker) IsInUnusedRoot(path string) bool {
	if r.options.Follow || path == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	query, _ := r.waitForRoots(ctx) // the hint is optional
	return query != nil && fsops.FindContaining(query.dirs, path) != ""
}
