package tools

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/progress"
	"undofs/journal"
	"undofs/tools/internal/queue"
	"undofs/tools/internal/roots"
	"undofs/tools/internal/schema"
	"undofs/tools/internal/transport"
)

// call is the state of one tool call or resource read.
type call struct {
	*server
	tool     *tool
	sender   transport.Sender
	ticket   *queue.Ticket
	origin   journal.Origin
	ctx      context.Context // set by runWithStallTimeout
	boundary *fsops.Boundary // set by prepare
	notices  []string        // to be added to the reply
}

// admitCall gives a call its ticket when it arrives, before the SDK can reorder it.
// The call's handler takes the ticket over; release covers a call that the SDK rejected.
func (s *server) admitCall(incoming transport.Call) (release func()) {
	t := findTool(s.tools, incoming.Tool)
	ticket := s.queue.Join(t != nil && !t.readOnly, incoming.Size)
	if _, isDuplicate := s.tickets.LoadOrStore(incoming.ID, ticket); isDuplicate {
		s.queue.Leave(ticket)
	}
	return func() {
		if s.tickets.CompareAndDelete(incoming.ID, ticket) {
			s.queue.Leave(ticket)
		}
	}
}

// newCall starts a call. The caller must pass its ticket to [queue.Queue.Leave].
func (s *server) newCall(t *tool, request transport.Request) *call {
	c := &call{server: s, tool: t, sender: transport.IdentifySender(request)}
	c.origin = journal.Origin{Session: s.deriveSession(c.sender), Tool: t.name}
	if ticket, found := s.tickets.LoadAndDelete(c.sender.Call); found {
		c.ticket = ticket.(*queue.Ticket)
	} else {
		c.ticket = s.queue.Join(!t.readOnly, 0) // the SDK is retrying the call, or its HTTP client has disconnected
	}
	return c
}

// callTool is the SDK's handler for t. A failure of the tool is a result, not an error.
func (s *server) callTool(ctx context.Context, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c := s.newCall(t, request)
	defer s.queue.Leave(c.ticket)
	if requests, err := s.roots.RequestRoots(request, request.Params.InputResponses); requests != nil || err != nil {
		return &mcp.CallToolResult{InputRequests: requests}, err
	}
	reportProgress := func(steps float64) {
		if token := request.Params.GetProgressToken(); token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: steps})
		}
	}
	result, err := runWithStallTimeout(ctx, c, reportProgress, func() (*mcp.CallToolResult, error) {
		r, err := c.runTool(request)
		if err == nil {
			err = c.enforceLimits(r)
		}
		if err != nil {
			return nil, c.addHint(err)
		}
		return r.toResult(), nil
	})
	if err != nil {
		return c.newErrorResult(err), nil
	}
	return result, nil
}

func (c *call) runTool(request *mcp.CallToolRequest) (*reply, error) {
	arguments, err := schema.ParseArguments(request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	if err := c.identifyCaller(request); err != nil {
		return nil, err
	}
	if err := c.prepare(request, request.Params.InputResponses); err != nil {
		return nil, err
	}
	return c.tool.run(c, arguments)
}

// prepare sets the call's boundary, and waits for recovery and for earlier calls.
func (c *call) prepare(request roots.Request, responses mcp.InputResponseMap) (err error) {
	c.boundary, err = c.roots.GetBoundary(c.ctx, request, responses)
	if err != nil || c.tool.commits {
		return err // a tool that commits waits in call.submit, so that it can join a group
	}
	select {
	case <-c.recovered:
	case <-time.After(2 * time.Second): // reads proceed while another process holds the journal's lock
	}
	return c.queue.Await(c.ctx, c.ticket)
}

// runWithStallTimeout runs fn on its own goroutine, which a stalled disk may block forever.
// It calls reportProgress every second, and fails once fn has made no progress for Config.StallTimeout.
func runWithStallTimeout[T any](
	ctx context.Context, c *call, reportProgress func(steps float64), fn func() (T, error),
) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	var meter progress.Meter
	var cancel context.CancelCauseFunc
	c.ctx, cancel = context.WithCancelCause(progress.WithMeter(ctx, &meter))
	defer cancel(nil)
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if value := recover(); value != nil {
				c.Log.Printf("panic in %s: %v\n%s", c.tool.name, value, debug.Stack())
				o.err = fmt.Errorf("internal error, which is a bug in undofs: %v", value)
			}
			done <- o
		}()
		o.result, o.err = fn()
	}()

	timeout, period := c.StallTimeout, min(time.Second, c.StallTimeout)
	if c.ticket.IsWrite {
		timeout += c.Journal.Limits().LockWait
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for ticks, steps, idle := int64(1), int64(0), time.Duration(0); ; ticks++ {
		select {
		case o := <-done:
			return o.result, o.err
		case <-ticker.C:
		}
		idle += period
		// An earlier write and a request for Roots have timeouts of their own.
		if meter.Steps() != steps || c.queue.IsBlocked(c.ticket) || c.roots.IsPending() {
			steps, idle = meter.Steps(), 0
		}
		if idle >= timeout {
			err = c.newStallError(timeout)
			cancel(err)
			return result, err
		}
		if ctx.Err() == nil {
			reportProgress(float64(steps + ticks))
		} else if !c.ticket.IsWrite {
			return result, context.Cause(ctx)
		}
	}
}

func (c *call) newStallError(timeout time.Duration) error {
	hint := "try a narrower path, or exclude the directory with excludePatterns"
	if c.ticket.IsWrite {
		hint = "the change is cancelled unless it had already started, and the history will show which"
	}
	return fmt.Errorf("Filesystem call timed out after %d ms (--stall-timeout). The path may be on a slow network or cloud drive; %s",
		timeout.Milliseconds(), hint)
}
