package hook

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"undofs/internal/agent/clients"
	"undofs/journal"
	"undofs/journal/types"
)

const (
	// maxSmallTreeEntries is the size up to which a scan takes about as long as starting the hook's processes.
	// An early reply gains little there, and would let the next writer race with the scan.
	maxSmallTreeEntries = 1000
	// smallTreeTimeout bounds the wait for a prompt or a read-only call in a small tree, whose files may be large.
	smallTreeTimeout = 500 * time.Millisecond
)

// scheduleReply waits for the earlier deferred events in the project, and sends the reply early if the agent need not wait
// for this event to be recorded. Otherwise [handler.finish] sends it afterwards.
//
//	event                                            in a large tree, the reply is sent
//	a prompt; either event of a read-only call       at once
//	the end of a turn, a check or an opaque call     after the earlier events, with their warnings
//	any other                                        after it has been recorded
func (h *handler) scheduleReply(ctx context.Context) error {
	dir := h.getProject()
	if dir != "" {
		dir = journal.FindProjectRoot(dir)
	}
	kind, class := h.event.Kind, h.capture.Effects.Class
	isIndependent := kind == clients.Prompted || class == types.ReadOnlyCall
	scansTree := kind == clients.TurnEnded || kind == clients.CallEnded && len(h.capture.Files) == 0 && class != types.ExplicitCall
	// If the journal has vanished, this event's own reply must say so.
	isLarge := (isIndependent || scansTree && h.journal.Exists()) && h.isLargeTree(dir)
	if isIndependent && isLarge {
		h.replyEarly(dir)
	} else if isIndependent {
		time.AfterFunc(smallTreeTimeout, func() { h.replyEarly(dir) })
	}
	err := h.journal.WaitForDeferred(ctx, h.agent.Session, dir)
	if isLarge {
		h.replyEarly(dir)
		h.agent.RepliedAt = h.repliedAt
	}
	return err
}

// replyEarly sends the reply without h.warnings, unless it has been sent, or the event cannot be marked as deferred.
func (h *handler) replyEarly(dir string) {
	h.earlyReply.Do(func() {
		if finish, err := h.spool.Defer(h.agent.Session, dir); err == nil {
			h.finishDeferred, h.repliedAt = finish, time.Now()
			_ = h.sendReply(nil) // the event is recorded even if the supervisor is gone
		}
	})
}

// finish sends the reply or, if that has been sent early, leaves the warnings for the session's next hook.
func (h *handler) finish() error {
	h.earlyReply.Do(func() {}) // waits for the timer's reply, or prevents it
	if h.finishDeferred == nil {
		return h.sendReply(h.warnings)
	}
	h.finishDeferred(strings.Join(h.warnings, "\n"))
	return nil
}

func (h *handler) sendReply(warnings []string) error {
	if h.journal != nil {
		warnings = slices.Concat(h.spool.TakeWarnings(h.agent.Session), warnings)
	}
	h.response.Warning = strings.Join(warnings, "\n")
	return h.send(encodeResponse(h.event, h.response))
}

// warn adds lines to the warning that the person sees.
func (h *handler) warn(lines ...string) { h.warnings = append(h.warnings, lines...) }

// isLargeTree reports whether there are, or recently were, more than maxSmallTreeEntries entries below root.
// Counting up to that limit is a quarter of the work between start-up and an early reply, so a positive result is stored.
func (h *handler) isLargeTree(root string) (isLarge bool) {
	alias := "large tree " + root
	if h.spool.ResolveAlias(alias, &isLarge) {
		return isLarge
	}
	remaining := maxSmallTreeEntries
	for queue := []string{root}; len(queue) > 0 && remaining >= 0; queue = queue[1:] {
		dir, err := os.Open(queue[0])
		if err != nil {
			continue
		}
		entries, _ := dir.ReadDir(remaining + 1)
		_ = dir.Close()
		remaining -= len(entries)
		for _, entry := range entries {
			if entry.IsDir() {
				queue = append(queue, filepath.Join(queue[0], entry.Name()))
			}
		}
	}
	if isLarge = remaining < 0; isLarge {
		_ = h.spool.SetAlias(alias, true) // otherwise the next hook counts again
	}
	return isLarge
}
