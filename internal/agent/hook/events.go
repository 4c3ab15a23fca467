package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/agent/worker"
	"undofs/internal/message"
	"undofs/internal/spool"
	"undofs/journal"
	"undofs/journal/types"
)

// handler records one event in the journal, and builds the response to it.
type handler struct {
	Options
	event      *clients.Event
	receivedAt time.Time
	agent      types.Agent
	// capture describes the event's call. Its Project and Cwd are set for every event.
	capture types.Capture
	// journal is nil if it could not be opened. spool belongs to it, and scope selects all its changes.
	journal *journal.Journal
	spool   spool.Spool
	scope   types.Scope
	// needsRetention means that the journal has grown, or may be full.
	needsRetention bool
	send           func(reply string) error

	// response may be sent by scheduleReply for a prompt, a read-only call or a closing event.
	// For those events, every field but Warning must be set before that.
	response clients.Response
	warnings []string

	// earlyReply can run in a timer's goroutine. It sets the fields below if it has sent the reply.
	earlyReply     sync.Once
	repliedAt      time.Time
	finishDeferred func(warning string)
}

// openJournal sets h.journal, which the caller must close unless there is an error.
func (h *handler) openJournal() (err error) {
	if h.journal, err = h.OpenJournal(); err != nil {
		return message.AddHint(err)
	}
	h.spool = spool.New(h.journal.Dir())
	h.scope.Boundary, err = h.journal.Boundary(fsops.Rules{Everywhere: true})
	return err
}

// getProject returns the canonical directory in which the agent works, or "".
func (h *handler) getProject() string { return cmp.Or(h.capture.Project, h.capture.Cwd) }

func (h *handler) handleEvent(ctx context.Context) {
	h.agent = h.event.Agent
	h.agent.Session = cmp.Or(os.Getenv("UNDOFS_SESSION"), h.agent.Session)
	if h.runPromptCommand(ctx) {
		return
	}
	err := h.readCapture()
	if err != nil {
		h.warn(fmt.Sprintf("this %s event is not journaled: %v", h.event.Name, err))
		return
	}
	if err = h.openJournal(); err != nil {
		h.guardUnjournaled("nothing is journaled: " + err.Error())
		return
	}
	defer h.journal.Close()
	h.resolveSubagent()
	h.deliverNotes(ctx)
	if err = h.scheduleReply(ctx); err == nil {
		err = h.recordEvent(ctx)
	}
	if err != nil {
		consequence := map[clients.Kind]string{
			clients.Prompted:    "this prompt or its scan is not recorded: ",
			clients.CallStarted: "this " + h.event.Tool + " call is not captured, so it may not be undoable: ",
			clients.CallEnded:   "this " + h.event.Tool + " call is not recorded yet: ",
		}[h.event.Kind]
		h.guardUnjournaled(consequence + message.AddHint(err).Error())
	}
	if h.needsRetention {
		if warning := h.RunRetention(ctx); warning != "" {
			h.warn(warning)
		}
	}
	// These must follow the recording of the event, which creates the state directory.
	h.spool.RecordActivity(h.event.Client, spool.Hooks)
	switch h.event.Kind {
	case clients.Prompted, clients.CallEnded:
		h.spool.Subscribe(h.agent.Session)
	case clients.TurnEnded, clients.SessionEnded:
		h.spool.RemoveAnnouncements(h.agent.Session)
	}
}

// resolveSubagent joins a subagent's events to its parent's session, for a client that names the parent only at the start.
func (h *handler) resolveSubagent() {
	for _, alias := range h.event.SubagentAliases {
		if alias != "" && h.event.Subagent != "" {
			_ = h.spool.SetAlias(alias, h.agent) // without it, the subagent is a session of its own
		} else if h.spool.ResolveAlias(alias, &h.agent) {
			h.event.Subagent = h.agent.Subagent
			return
		}
	}
}

func (h *handler) recordEvent(ctx context.Context) error {
	j, event := h.journal, h.event
	switch event.Kind {
	case clients.SessionStarted:
		return j.SetProject(ctx, h.agent.Session, h.capture.Project)
	case clients.Prompted:
		prompt := types.Prompt{Project: h.capture.Project, Cwd: h.capture.Cwd}
		if !h.NoPrompts {
			prompt.Text = event.Prompt
		}
		return h.reportScan(j.BeginTurn(ctx, h.agent, prompt))
	case clients.Notified:
		var names []string
		for _, id := range event.Calls {
			names = append(names, h.formatCallName(id))
		}
		if name := ""; h.spool.ResolveAlias(h.formatCallName(event.Task), &name) {
			names = append(names, name)
		}
		return h.reportScan(j.ContinueTurn(ctx, h.agent, names...))
	case clients.ServerCalled:
		return h.announceCall(ctx)
	case clients.ServerDeleted:
		h.warnOfMassDeletion(ctx, h.findServerChange(ctx))
	case clients.CallStarted:
		return h.beginCall(ctx)
	case clients.PermissionRequested:
		return j.RecordPermissionRequest(ctx, h.agent, event.Tool, event.Command)
	case clients.CallEnded:
		return h.endCall(ctx)
	case clients.Interrupted:
		return h.reportScan(j.InterruptTurn(ctx, h.agent))
	case clients.SubagentStarted:
		_, err := j.JoinTurn(ctx, h.agent)
		return err
	case clients.TurnEnded, clients.SubagentStopped:
		h.needsRetention = true
		return h.reportScan(j.EndTurn(ctx, h.agent, h.capture.Project, h.capture.Cwd))
	case clients.SessionEnded:
		return h.reportScan(j.EndSession(ctx, h.agent.Session))
	}
	return nil
}

// reportScan warns of what a scan could not save, and returns err.
func (h *handler) reportScan(result types.ScanResult, err error) error {
	h.warn(message.FormatUnsavedPaths(result.Unsaved)...)
	h.needsRetention = h.needsRetention || len(result.Changes) > 0 || err != nil
	return err
}

func (h *handler) announceCall(ctx context.Context) error {
	if h.event.ServerTool == "" {
		return nil
	}
	turn, err := h.journal.JoinTurn(ctx, h.agent)
	if err != nil {
		return err
	}
	parent, _ := strconv.Atoi(worker.ParentPID)
	return h.spool.Announce(spool.Call{
		Origin: types.Origin{Session: h.agent.Session, Client: h.agent.Client, Turn: turn},
		Tool:   h.event.ServerTool, ID: h.event.Call, Digest: h.event.ArgumentsDigest, Parent: parent, Time: h.receivedAt,
	})
}

func (h *handler) beginCall(ctx context.Context) error {
	if err := h.announceCall(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(h.capture.Effects.Targets, func(target types.Target) bool { return target.Destroys }) {
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, h.receivedAt.Add(saveTimeout))
		defer cancel()
	}
	result, err := h.journal.BeginCapture(ctx, h.capture)
	if err = h.reportScan(result, err); err != nil {
		return err
	}
	return h.guardUnsavable(ctx, result.Unsavable)
}

func (h *handler) endCall(ctx context.Context) error {
	j, event := h.journal, h.event
	callResult := types.CallResult{Duration: event.Duration, EndTime: h.receivedAt, Background: event.Background}
	result, err := j.EndCapture(ctx, h.capture, callResult)
	h.warnOfMassDeletion(ctx, result.OwnChanges)
	for _, path := range result.Unprotected {
		h.warn(fmt.Sprintf("what this %s call changed in %s cannot be undone: the journal in %s has no earlier scan of it. "+
			"The journal was removed during the call, or the opening hook failed", event.Tool, path, j.Dir()))
	}
	if event.Background && event.Task != "" {
		err = errors.Join(err, h.spool.SetAlias(h.formatCallName(event.Task), h.capture.Call))
	}
	return h.reportScan(result, err)
}
