package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/internal/agent/clients"
	"undofs/internal/shell"
	"undofs/journal/types"
)

// readCapture validates the event, and sets h.capture.
func (h *handler) readCapture() error {
	event := h.event
	if event.Session == "" {
		return errors.New("it has no session ID")
	}
	for _, path := range append([]string{event.Project, event.Cwd}, event.Files...) {
		if len(path) > fsops.MaxPath {
			return fmt.Errorf("the path %.60q… has %d bytes, and the limit is %d", path, len(path), fsops.MaxPath)
		}
	}
	h.capture = types.Capture{
		Agent: &h.agent, Tool: event.Tool, Command: event.Command,
		Call: h.formatCallName(event.Call), Project: canonicalize(event.Project), Cwd: canonicalize(event.Cwd),
	}
	if event.Kind != clients.CallStarted && event.Kind != clients.CallEnded {
		return nil
	}
	for _, path := range event.Files {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the path %q is relative, and the event has no absolute cwd", path)
		}
		// A tool writes through a symlink, but removes or moves the link itself.
		link := filepath.Join(fsops.Canonical(filepath.Dir(path)), filepath.Base(path))
		h.capture.Files = append(h.capture.Files, fsops.Canonical(path), link)
	}
	slices.Sort(h.capture.Files)
	h.capture.Files = slices.Compact(h.capture.Files)
	switch {
	case len(event.Files) > 0:
	case event.Kind == clients.CallStarted && h.getProject() == "":
		return errors.New("it has no absolute cwd")
	case event.Command != "" && h.capture.Cwd != "":
		home, _ := os.UserHomeDir()
		environment := shell.Environment{Dir: h.capture.Cwd, Home: home, Variables: os.Environ(), PowerShell: event.PowerShell}
		h.capture.Effects = shell.Parse(event.Command, environment)
	}
	return nil
}

// formatCallName returns a name that is unique across sessions for the call that the client knows as id.
func (h *handler) formatCallName(id string) string { return h.event.Session + " " + id }

// canonicalize returns the canonical form of path, or "" if path is empty or relative.
func canonicalize(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return fsops.Canonical(filepath.Clean(path))
}
