package clients

import (
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"undofs/journal/types"
)

// Kind is the client-independent type of an event.
type Kind int

// The values of Kind.
const (
	Ignored             Kind = iota
	SessionStarted           // a session has started in Project
	Prompted                 // a person has submitted Prompt
	Notified                 // the client has prompted its model; the calls in Calls and Task have ended
	CallStarted              // a tool that may change files is about to run, or to ask for permission
	CallEnded                // that tool has returned; with Background, its command is still running
	ServerCalled             // the agent is about to call a tool of undofs's own server
	TurnEnded                // the main agent has stopped
	SessionEnded             // the client has exited or cleared the conversation
	PermissionRequested      // a started call is waiting for the person's permission
	Interrupted              // the person has interrupted the running calls
	SubagentStarted
	SubagentStopped
	ServerDeleted // a tool of undofs's own server that can delete many files has returned
)

// Event is a hook's input in a client-independent form.
type Event struct {
	types.Agent
	Kind Kind
	Name string // the client's name for the event
	// Project is empty if the client sends it only with a session's earlier events.
	Project string
	Cwd     string
	Prompt  string
	// Scheduled means that the client submitted Prompt on a timer or for another program.
	Scheduled bool
	// Timestamp is the client's, if it sends one. It is equal for all hooks that get the event.
	Timestamp string
	// SubagentAliases are IDs that identify a subagent in events that do not name its parent's session.
	SubagentAliases []string
	// PermissionMode is the client's name for the session's permission mode, if the event has it.
	PermissionMode string

	// Call is the client's ID for the call or, without one, a digest that is equal in its opening and closing events.
	Call    string
	Tool    string
	Command string
	// PowerShell means that Command is in PowerShell's syntax.
	PowerShell bool
	// Files are the absolute paths that a file tool changes. A call with no Files and no Command may change anything.
	Files      []string
	Duration   time.Duration
	Background bool
	Task       string   // the client's ID for a background command
	Calls      []string // the IDs of the calls that a notification names
	// ServerTool is the name of undofs's tool that an MCP call may reach, and ArgumentsDigest identifies its arguments.
	ServerTool, ArgumentsDigest string
}

// hookEvent maps a client's name for an event to its Kind.
type hookEvent struct {
	name string
	kind Kind
}

// Read parses one event from input. configured is the client whose configuration has the hook, or nil.
// It fails only if input does not start with a JSON object.
func Read(input io.Reader, configured *Client) (*Event, error) {
	var in object
	// PowerShell writes a byte order mark to a pipe.
	if err := json.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop))).Decode(&in); err != nil {
		return nil, err
	}
	// The first release's hooks named no client, and were all Claude Code's.
	c := cmp.Or(configured, claudeCode)
	// A call that arrives through two clients' hooks must be parsed into equal events.
	if i := slices.IndexFunc(All, func(peer *Client) bool { return peer.isSender != nil && peer.isSender(in) }); c.sharesHooks && i >= 0 {
		c = All[i]
	}
	event := &Event{
		// Copilot CLI and VS Code spell some members in camel case.
		Name: in.text("hook_event_name", "hookEventName"), Session: in.text("session_id", "sessionId"),
		Client: c.Name, Cwd: in.text("cwd"), Prompt: in.text("prompt"), Call: in.text("tool_use_id"), Tool: in.text("tool_name"),
		Subagent: in.text("agent_id"), PermissionMode: in.text("permission_mode"), Timestamp: in.text("timestamp"),
	}
	if i := slices.IndexFunc(c.events, func(known hookEvent) bool { return known.name == event.Name }); i >= 0 {
		event.Kind = c.events[i].kind
		c.parseEvent(in, event)
	}
	if event.Kind.isCallEvent() {
		c.readCall(in, event)
	} else if event.Subagent != "" {
		event.Kind = subagentKinds[event.Kind]
	}
	return event, nil
}

func (k Kind) isCallEvent() bool {
	return k == CallStarted || k == CallEnded || k == PermissionRequested
}

// findSubmatch returns the text of the first group in the first match of pattern, or "".
func findSubmatch(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// subagentKinds maps the kind of a subagent's event to its meaning for the session. Other kinds are ignored.
var subagentKinds = map[Kind]Kind{
	Prompted: SubagentStarted, SubagentStarted: SubagentStarted,
	TurnEnded: SubagentStopped, SubagentStopped: SubagentStopped,
	Interrupted: Interrupted,
}
