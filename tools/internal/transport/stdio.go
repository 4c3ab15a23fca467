package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is a connection with one JSON message, or one batch, on each line. It is its own [mcp.Transport].
//
// Unlike the SDK's, it survives a malformed or oversized line, and it
// responds to every request that was not cancelled before it reports the end of input.
type Stdio struct {
	lines   lineReader
	unread  []jsonrpc.Message // accepted, and not yet returned to the SDK
	version string            // of the protocol, as the client requested it in initialize
	admit   Admit

	writeMu sync.Mutex
	output  *bufio.Writer

	mu          sync.Mutex
	pending     map[jsonrpc.ID]*pendingRequest
	outstanding sync.WaitGroup // counts the pending requests, until their responses are written
	inputEnded  chan struct{}
	closed      chan struct{}
	closeOnce   sync.Once
}

type pendingRequest struct {
	release    func()
	batch      *batch // nil unless it arrived in one
	cancelable bool
	cancelled  bool
}

// NewStdio returns a connection that refuses lines of more than maxLine bytes.
func NewStdio(input io.Reader, output io.Writer, maxLine int, admit Admit) *Stdio {
	const bufferSize = 64 << 10
	return &Stdio{
		lines: lineReader{input: bufio.NewReaderSize(input, bufferSize), limit: maxLine}, admit: admit,
		output:  bufio.NewWriterSize(output, bufferSize),
		pending: map[jsonrpc.ID]*pendingRequest{}, inputEnded: make(chan struct{}), closed: make(chan struct{}),
	}
}

// Connect implements [mcp.Transport].
func (c *Stdio) Connect(context.Context) (mcp.Connection, error) { return c, nil }

// SessionID implements [mcp.Connection].
func (c *Stdio) SessionID() string { return "" }

// Close implements [mcp.Connection]. It cannot interrupt a read of the input.
func (c *Stdio) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

// Closed is closed when the SDK has closed the connection.
func (c *Stdio) Closed() <-chan struct{} { return c.closed }

// InputEnded is closed at the end of input, after which the server's own requests get no response.
func (c *Stdio) InputEnded() <-chan struct{} { return c.inputEnded }

// Read implements [mcp.Connection].
func (c *Stdio) Read(context.Context) (jsonrpc.Message, error) {
	for len(c.unread) == 0 {
		line, tooLong, err := c.lines.readLine()
		if err != nil {
			close(c.inputEnded)
			c.waitForResponses()
			return nil, err
		}
		if err := c.acceptLine(line, tooLong); err != nil {
			return nil, err
		}
	}
	message := c.unread[0]
	c.unread = c.unread[1:]
	return message, nil
}

// waitForResponses delays the end of input, at which the SDK would drop the pending requests.
func (c *Stdio) waitForResponses() {
	idle := make(chan struct{})
	go func() {
		c.outstanding.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-c.closed:
	}
}

// acceptLine adds a line's messages to c.unread. It fails only if a refusal cannot be written.
func (c *Stdio) acceptLine(line []byte, tooLong bool) error {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	switch {
	case tooLong:
		return c.refuse(line, nil, newOversizeError(c.lines.limit))
	case len(line) == 0:
		return nil
	case line[0] == '[':
		return c.acceptBatch(line)
	default:
		return c.acceptMessage(line, nil)
	}
}

// acceptMessage adds one message, which is part of b unless that is nil, to c.unread.
func (c *Stdio) acceptMessage(data []byte, b *batch) error {
	var e envelope
	if err := decodeJSON(data, &e); err != nil {
		return c.refuse(data, b, err)
	}
	message, err := e.toMessage(data)
	if request, isRequest := message.(*jsonrpc.Request); isRequest {
		err = c.trackRequest(request, &e, b)
	}
	if err != nil {
		return c.refuse(data, b, err)
	}
	c.unread = append(c.unread, message)
	return nil
}

// trackRequest records a request that needs a response, or the cancellation of one.
func (c *Stdio) trackRequest(request *jsonrpc.Request, e *envelope, b *batch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch request.Method {
	case "initialize":
		c.version = cmp.Or(c.version, e.Params.ProtocolVersion)
	case "notifications/cancelled":
		if target := c.pending[parseID(e.Params.RequestID)]; target != nil {
			target.cancelled = target.cancelable
		}
	case "subscriptions/listen":
		return nil // its response comes only when the connection ends
	}
	if !request.IsCall() {
		return nil
	}
	if c.pending[request.ID] != nil {
		return errIDInUse
	}
	b.expectResponse()
	c.outstanding.Add(1)
	c.pending[request.ID] = &pendingRequest{
		release: e.admitCall(c.admit, "", len(request.Params)), batch: b, cancelable: request.Method != "initialize",
	}
	return nil
}

func (c *Stdio) refuse(data []byte, b *batch, cause error) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	b.expectResponse()
	return c.writeResponse(b, encodeRefusal(data, cause))
}

// Write implements [mcp.Connection].
func (c *Stdio) Write(_ context.Context, message jsonrpc.Message) error {
	parts, err := encodeMessage(message)
	if err != nil {
		return err
	}
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	request := c.takePending(message)
	if request == nil {
		return c.writeLine(parts...)
	}
	defer c.outstanding.Done()
	request.release()
	if request.cancelled {
		parts = nil
	}
	return c.writeResponse(request.batch, parts...)
}

// takePending removes the request that message responds to, if any, so that the client can reuse its ID.
func (c *Stdio) takePending(message jsonrpc.Message) *pendingRequest {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	request := c.pending[response.ID]
	delete(c.pending, response.ID)
	return request
}

// writeLine writes parts and a newline, unless there are no parts. The caller holds c.writeMu.
func (c *Stdio) writeLine(parts ...[]byte) error {
	if len(parts) == 0 {
		return nil
	}
	for _, part := range parts {
		_, _ = c.output.Write(part) // Flush reports the error
	}
	_ = c.output.WriteByte('\n')
	return c.output.Flush()
}
