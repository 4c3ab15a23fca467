package hook

import (
	"context"
	"strings"
	"time"

	"undofs/internal/agent/clients"
	"undofs/internal/agent/worker"
	"undofs/internal/message"
	"undofs/journal"
	"undofs/journal/types"
)

// saveTimeout ends an opening scan while the supervisor still waits, so that the guard can stop the call.
const saveTimeout = worker.Timeout - 5*time.Second

// guardUnsavable stops a call that has just been opened, if it would destroy the unsavable paths.
func (h *handler) guardUnsavable(ctx context.Context, unsavable []types.UnsavedPath) error {
	if !h.stopCall(unsavable) {
		return nil
	}
	if h.event.CanAsk() {
		return h.journal.RecordPermissionRequest(ctx, h.agent, h.event.Tool, h.event.Command)
	}
	return h.journal.CancelCapture(ctx, h.capture.Call)
}

// guardUnjournaled adds the warning for an event that could not be journaled, and stops its call if that would destroy anything.
func (h *handler) guardUnjournaled(warning string) {
	h.warn(warning)
	if h.event.Kind == clients.CallStarted {
		h.stopCall(journal.ListDestroyedPaths(h.capture.Project, h.capture.Effects.Targets))
	}
}

// stopCall makes the response ask the person or deny the call, and reports whether it did.
func (h *handler) stopCall(unsavable []types.UnsavedPath) bool {
	const maxListed = 5
	if len(unsavable) == 0 || !h.IsGuardEnabled() {
		return false
	}
	describe := func(path types.UnsavedPath) string {
		return message.QuoteName(path.Path) + ": " + message.FormatUnsavedReason(path)
	}
	h.response.StopReason = "undofs: this command would destroy data that undofs cannot save, so it could not be undone:\n  " +
		strings.Join(message.FormatList(unsavable, maxListed, describe), "\n  ")
	if !h.event.CanAsk() {
		h.response.StopReason += "\nThe command was not run. Do not destroy this data another way: ask the user, who can run it themselves."
	}
	return true
}
