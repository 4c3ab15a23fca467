package clients

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"undofs/internal/agent/configfile"
	"undofs/internal/agent/worker"
)

// hookTimeout is the timeout that clients are configured with. It exceeds the hook's own.
const hookTimeout = worker.Timeout + 10*time.Second

// handler is a hook entry in a client's file. Each client uses a subset of the members. A group has only Matcher and Hooks.
type handler struct {
	Type       string    `json:"type,omitempty"`
	Command    string    `json:"command,omitempty"`
	Bash       string    `json:"bash,omitempty"`
	PowerShell string    `json:"powershell,omitempty"`
	Shell      string    `json:"shell,omitempty"`
	Matcher    string    `json:"matcher,omitempty"`
	Timeout    int64     `json:"timeout,omitzero"`
	TimeoutSec int64     `json:"timeoutSec,omitzero"`
	Hooks      []handler `json:"hooks,omitempty"`
}

// ownHandler is a handler that runs undofs, in a file's "hooks" object, which has a list of entries for each event.
type ownHandler struct {
	command Command
	// path leads to the whole entry, unless that is a group with other handlers.
	path    []string
	isEntry bool
}

// findHandlers returns undofs's handlers for an event, in order.
func findHandlers(doc *configfile.Document, setup *Setup, event string) (own []ownHandler) {
	for entryIndex, entry := range asList[map[string]any](doc.Get("hooks", event)) {
		handlers := asList[map[string]any](entry["hooks"])
		if len(handlers) == 0 { // the file is flat
			handlers = append(handlers, entry)
		}
		for index, members := range handlers {
			command := getHostShell().parse(object(members).text("command", "bash", "powershell")).withoutNpx()
			path := []string{"hooks", event, strconv.Itoa(entryIndex)}
			if len(handlers) > 1 {
				path = append(path, "hooks", strconv.Itoa(index))
			}
			if setup.isUndofs(command) && slices.Contains(command, "hook") {
				own = append(own, ownHandler{command, path, len(handlers) == 1})
			}
		}
	}
	return own
}

// findHookCommand returns the command of undofs's handlers in doc, or nil. If they differ, the longest has the user's flags.
func findHookCommand(doc *configfile.Document, setup *Setup) (longest Command) {
	for _, event := range slices.Sorted(maps.Keys(asObject(doc.Get("hooks")))) {
		for _, own := range findHandlers(doc, setup, event) {
			if len(own.command) > len(longest) {
				longest = own.command
			}
		}
	}
	return longest
}

// addHooks leaves exactly one undofs handler for each event. It preserves an entry's index, by which Codex stores the user's trust.
func (c *Client) addHooks(doc *configfile.Document, setup *Setup) {
	if c.hasFlatHooks && doc.Get("version") == nil {
		doc.Set(1, "version")
	}
	command := setup.buildHookCommand(c.Name, findHookCommand(doc, setup))
	events := c.events
	if c.Harness != nil {
		events = slices.Concat(events, c.Harness.events)
	}
	for _, event := range events {
		if own := findHandlers(doc, setup, event.name); len(own) > 0 && own[0].isEntry {
			removeHandlers(doc, own[1:])
			doc.Set(c.newHookEntry(event, command), own[0].path...)
		} else {
			removeHandlers(doc, own)
			doc.Append(c.newHookEntry(event, command), "hooks", event.name)
		}
	}
}

// newHookEntry returns the handler or the group that runs command for event.
func (c *Client) newHookEntry(event hookEvent, command Command) handler {
	h := handler{Type: "command", Command: getHostShell().format(command), Timeout: int64(hookTimeout.Seconds())}
	if event.kind.isCallEvent() {
		h.Matcher = strings.Join(slices.Concat(c.fileTools, c.shellTools, []string{c.mcpTools}), "|")
	}
	if c.adaptHandler(&h, event); c.hasFlatHooks {
		return h
	}
	matcher := h.Matcher
	h.Matcher = ""
	return handler{Matcher: matcher, Hooks: []handler{h}}
}

func removeHandlers(doc *configfile.Document, handlers []ownHandler) {
	for _, own := range slices.Backward(handlers) {
		doc.Remove(own.path...)
	}
}

func (c *Client) removeHooks(doc *configfile.Document, setup *Setup) {
	events := asObject(doc.Get("hooks"))
	for event := range events {
		removeHandlers(doc, findHandlers(doc, setup, event))
	}
	if c.hasFlatHooks && len(events) > 0 && len(asObject(doc.Get())) == 1 {
		doc.Remove("version")
	}
}
