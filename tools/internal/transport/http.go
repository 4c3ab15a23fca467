package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// HTTPPath is the path of the MCP endpoint.
const HTTPPath = "/mcp"

// These request headers carry what the endpoint knows to the handlers. It overwrites any that a client sent.
const (
	requestHeader = "Undofs-Request"
	hostHeader    = "Undofs-Peer-Host"
	processHeader = "Undofs-Peer-Process"
)

// dispatchTimeout is how long an admitted call keeps its position if no handler starts.
const dispatchTimeout = 5 * time.Second

// HTTPOptions configure [NewHTTPServer].
type HTTPOptions struct {
	// Token is the bearer token that every request must have. If it is empty, only the
	// server's own user may connect, where the system can identify the peer.
	Token      string
	MaxRequest int
	Admit      Admit
	Log        *log.Logger
}

// endpoint checks and admits requests, and passes them to the SDK.
type endpoint struct {
	HTTPOptions
	// The SDK keeps sessions for clients that send initialize, and serves protocol 2026-07-28 only without sessions.
	stateful, stateless http.Handler
}

type peerKey struct{}

// NewHTTPServer returns a Streamable HTTP server for protocol.
func NewHTTPServer(protocol *mcp.Server, options HTTPOptions) *http.Server {
	newHandler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return protocol }, &mcp.StreamableHTTPOptions{
			Stateless: stateless, SessionTimeout: 24 * time.Hour, PropagateRequestCancellation: true,
			MaxRequestBodyBytes: int64(options.MaxRequest),
		})
	}
	mux := http.NewServeMux()
	mux.Handle(HTTPPath, &endpoint{HTTPOptions: options, stateful: newHandler(false), stateless: newHandler(true)})
	return &http.Server{
		Handler: mux, ErrorLog: options.Log, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() peer { return findPeer(conn) }))
		},
	}
}

// A peer is the other end of a connection.
type peer struct {
	isOtherUser bool // also true if the system could identify the owner, but the lookup failed
	processID   int  // 0 if unknown
}

func getPeer(r *http.Request) peer { return r.Context().Value(peerKey{}).(func() peer)() }

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status, err := e.authorize(r); err != nil {
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		writeRefusal(w, status, nil, err)
		return
	}
	handler := e.stateless
	if r.Header.Get("Mcp-Session-Id") != "" {
		handler = e.stateful
	}
	if r.Method != http.MethodPost {
		handler.ServeHTTP(w, r)
		return
	}
	body, status, err := e.readBody(w, r)
	if err != nil {
		writeRefusal(w, status, nil, err)
		return
	}
	envelopes, err := decodeEnvelopes(body)
	if err != nil {
		writeRefusal(w, http.StatusBadRequest, body, err)
		return
	}
	requestID := rand.Text()
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	r.Header.Set(requestHeader, requestID)
	r.Header.Set(hostHeader, host)
	r.Header.Set(processHeader, strconv.Itoa(getPeer(r).processID))
	for _, message := range envelopes {
		if message.Method == "initialize" {
			handler = e.stateful
		}
		release := message.admitCall(e.Admit, requestID, len(body))
		defer release()
		// A call that the SDK rejects must not block the rest of its batch, and so the response, forever.
		defer time.AfterFunc(dispatchTimeout, release).Stop()
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	handler.ServeHTTP(w, r)
}

// authorize checks a request's origin and sender. The SDK checks its Host header.
func (e *endpoint) authorize(r *http.Request) (status int, err error) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || !isLoopbackHost(parsed.Hostname()) {
			return http.StatusForbidden, fmt.Errorf("Origin %q is not on localhost", origin)
		}
	}
	if e.Token == "" {
		if getPeer(r).isOtherUser {
			return http.StatusForbidden, errors.New("the connection is not from the server's user; to share the server, set UNDOFS_TOKEN")
		}
		return http.StatusOK, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(e.Token)) != 1 {
		return http.StatusUnauthorized, errors.New("the Authorization header must be Bearer, followed by the value of UNDOFS_TOKEN")
	}
	return http.StatusOK, nil
}

func isLoopbackHost(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// readBody refuses a body whose declared length exceeds the limit without reading it, and stops reading any other at the limit.
func (e *endpoint) readBody(w http.ResponseWriter, r *http.Request) (body []byte, status int, err error) {
	limit := int64(e.MaxRequest)
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		if _, isOversize := errors.AsType[*http.MaxBytesError](err); !isOversize {
			return body, http.StatusBadRequest, err
		}
	}
	return nil, http.StatusRequestEntityTooLarge, newOversizeError(e.MaxRequest)
}

// decodeEnvelopes decodes a message or a batch.
func decodeEnvelopes(body []byte) ([]envelope, error) {
	envelopes := make([]envelope, 1)
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		err := decodeJSON(body, &envelopes)
		return envelopes, err
	}
	return envelopes, decodeJSON(body, &envelopes[0])
}

func writeRefusal(w http.ResponseWriter, status int, body []byte, cause error) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Connection", "close") // otherwise net/http reads the rest of the body first
	w.WriteHeader(status)
	_, _ = w.Write(encodeRefusal(body, cause))
}

// A Sender is the client that sent a request, as far as the transport knows.
type Sender struct {
	Call CallID
	// Key is the same for all requests of one HTTP client. It is "" over stdio, which has one client.
	Key       string
	ProcessID int // 0 if unknown
}

// A Request is one that the SDK has passed to a handler.
type Request interface {
	mcp.Request
	ClientInfo() *mcp.Implementation
}

// IdentifySender returns the sender of request. An HTTP client without
// an MCP session is identified by its address, its process and its name.
func IdentifySender(request Request) Sender {
	extra := request.GetExtra()
	if extra == nil {
		return Sender{Call: CallID{id: request.GetID()}, ProcessID: os.Getppid()}
	}
	sender := Sender{Call: CallID{extra.Header.Get(requestHeader), request.GetID()}, Key: request.GetSession().ID()}
	sender.ProcessID, _ = strconv.Atoi(extra.Header.Get(processHeader))
	if sender.Key == "" {
		sender.Key = fmt.Sprintf("%s %d", extra.Header.Get(hostHeader), sender.ProcessID)
		if info := request.ClientInfo(); info != nil {
			sender.Key += " " + info.Name
		}
	}
	return sender
}
