package review

import (
	"context"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/internal/web/view"
	"undofs/journal"
	"undofs/journal/types"
)

//go:embed assets
var assets embed.FS

const loopbackAddress = "127.0.0.1"

// reviewSession is the session and the client of the changes that the page makes.
const reviewSession = "review"

var origin = types.Origin{Session: reviewSession, Client: reviewSession}

// Options configure a [Server].
type Options struct {
	Journal *journal.Journal
	// Dir is the canonical directory outside which the page reads and changes nothing.
	Dir string
	// Session, if set, is the only session that the page lists.
	Session string
	// Flags are those that a command shown on the page needs to find the same journal.
	Flags []string
	// Port is 0 for any free port.
	Port uint16
	// IdleTimeout, if not 0, stops the server when no page has made a request for that long.
	IdleTimeout time.Duration
}

// Server serves one review page.
type Server struct {
	Options
	scope    types.Scope
	listener net.Listener
	guard    *guard

	// The page loads a diff in many requests. These caches save computing it for each one.
	changesets *lru.Cache[string, *changeset] // by selection
	parts      *lru.Cache[string, part]       // by view
	fileStates *lru.Cache[string, types.ReviewState]
	knownPaths *lru.Cache[string, []string] // by the journal's fingerprint

	// writeMutex serializes the POST requests, so that none changes what another has checked.
	writeMutex sync.Mutex
}

// Listen opens the server's port.
func Listen(options Options) (*Server, error) {
	const cachedChangesets, cachedParts, cachedFileStates = 16, 256, 50_000
	boundary, err := options.Journal.Boundary(fsops.Rules{Allowed: []string{options.Dir}})
	if err != nil {
		return nil, err
	}
	s := &Server{Options: options, scope: types.Scope{Boundary: boundary, Paths: []string{options.Dir}}}
	s.changesets, _ = lru.New[string, *changeset](cachedChangesets) // only a size below 1 fails
	s.parts, _ = lru.New[string, part](cachedParts)
	s.fileStates, _ = lru.New[string, types.ReviewState](cachedFileStates)
	s.knownPaths, _ = lru.New[string, []string](1)
	s.listener, err = net.Listen("tcp4", net.JoinHostPort(loopbackAddress, fmt.Sprint(options.Port)))
	if err != nil {
		return nil, err
	}
	s.guard = newGuard(strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port), s.buildRoutes())
	return s, nil
}

// Address returns the page's URL, which contains its token.
func (s *Server) Address() string {
	return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.guard.token)
}

// OneTimeAddress returns a URL that redirects to the page once.
func (s *Server) OneTimeAddress() string {
	return fmt.Sprintf("http://%s/%s", s.listener.Addr(), s.guard.ticket)
}

// Serve handles requests until ctx ends or the idle timeout expires, and then waits for a running POST.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.guard, ReadHeaderTimeout: time.Minute}
	if s.IdleTimeout > 0 {
		timer := time.AfterFunc(s.IdleTimeout, func() { _ = server.Close() })
		defer timer.Stop()
		server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			timer.Reset(s.IdleTimeout + maxWait)
			defer timer.Reset(s.IdleTimeout)
			s.guard.ServeHTTP(w, r)
		})
	}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	err := server.Serve(s.listener)
	s.writeMutex.Lock()
	defer s.writeMutex.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) buildRoutes() http.Handler {
	mux := http.NewServeMux()
	serveAsset := func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, path.Join("assets", r.URL.Path))
	}
	mux.HandleFunc("GET /{$}", serveAsset)
	mux.HandleFunc("GET /{name}", serveAsset)
	mux.HandleFunc("GET /view.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "view.css", time.Time{}, strings.NewReader(view.StyleSheet))
	})
	mux.Handle("GET /api/wait", handleQuery(s.waitForChange))
	mux.Handle("GET /api/outline", handleQuery(s.getOutline))
	mux.Handle("GET /api/work", handleQuery(s.getChangeset))
	mux.Handle("GET /api/changes", handleQuery(s.listChanges))
	mux.Handle("GET /api/file", handleQuery(s.getFileDiff))
	mux.Handle("GET /api/lines", handleQuery(s.getLines))
	mux.Handle("GET /api/timeline", handleQuery(s.getTimeline))
	mux.Handle("GET /api/version", handleQuery(s.getVersion))
	mux.Handle("GET /api/paths", handleQuery(s.findPaths))
	mux.HandleFunc("GET /api/image", s.serveImage)
	mux.Handle("POST /api/keep", handleMutation(&s.writeMutex, s.keep))
	mux.Handle("POST /api/undo", handleMutation(&s.writeMutex, s.undo))
	mux.Handle("POST /api/restore", handleMutation(&s.writeMutex, s.restore))
	mux.Handle("POST /api/stage", handleMutation(&s.writeMutex, s.stage))
	mux.Handle("POST /api/comment", handleMutation(&s.writeMutex, s.comment))
	mux.Handle("POST /api/delete-comment", handleMutation(&s.writeMutex, s.deleteComment))
	return mux
}

func handleQuery[Response any](read func(context.Context, url.Values) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		response, err := read(r.Context(), r.URL.Query())
		writeResponse(w, response, err)
	}
}

func handleMutation[Request, Response any](mutex *sync.Mutex, apply func(context.Context, Request) (Response, error)) http.HandlerFunc {
	const maxBodyBytes = 4 << 20 // enough for the IDs of 200,000 files
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxBodyBytes), &request, json.RejectUnknownMembers(true)); err != nil {
			writeResponse(w, nil, err)
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		response, err := apply(r.Context(), request)
		writeResponse(w, response, err)
	}
}

// errStale means that the subject of a request has changed since the page showed it.
var errStale = errors.New("that has changed since it was shown, so nothing was done")

func writeResponse(w http.ResponseWriter, response any, err error) {
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, response, jsontext.AllowInvalidUTF8(true)) // it fails only if the client has disconnected
		return
	}
	status := http.StatusBadRequest
	if errors.Is(err, errStale) || errors.Is(err, types.ErrNoSuchHunk) || errors.As(err, new(*types.StaleError)) {
		status = http.StatusConflict
	}
	http.Error(w, message.Escape(message.AddHint(err).Error()), status)
}

func (s *Server) getJournalFingerprint() string { return computeDigest(s.Journal.Fingerprint()) }

// maxWait is how long a request of waitForChange stays open.
const maxWait = 45 * time.Second

// waitForChange responds with the journal's fingerprint when it differs from the parameter "stamp", or after maxWait.
// It sleeps before the first check, so that a busy agent does not keep the page refreshing.
func (s *Server) waitForChange(ctx context.Context, query url.Values) (fingerprint string, err error) {
	const pollInterval = 250 * time.Millisecond
	for range maxWait / pollInterval {
		time.Sleep(pollInterval)
		if fingerprint = s.getJournalFingerprint(); fingerprint != query.Get("stamp") || ctx.Err() != nil {
			break
		}
	}
	return fingerprint, nil
}
