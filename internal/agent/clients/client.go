package clients

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Client is a program that runs agents.
type Client struct {
	// Name is the CLIENT argument of commands, and the client in the journal.
	Name    string
	aliases []string
	// mcpNames lists prefixes of the client name that it sends to an MCP server.
	mcpNames []string

	// events lists the hooked events. A client without any has only the server.
	events []hookEvent
	// fileTools and shellTools are the built-in tools that can change files. mcpTools matches the names of servers' tools.
	fileTools, shellTools []string
	mcpTools              string
	// parseEvent reads the client-specific members of a hook's input into event.
	parseEvent func(in object, event *Event)
	// sharesHooks means that other clients run the hooks in its files too.
	sharesHooks bool
	// isSender reports whether this client sent an input that arrived through a shared hook.
	isSender func(in object) bool

	// encodeResponse returns the hook's output. If it is nil, the client uses Claude Code's format.
	encodeResponse func(event *Event, response Response) string
	// contextEvents names the events whose response can carry text for the model.
	contextEvents []string
	// canAsk is true if a hook can make the client prompt the person before a call.
	canAsk bool

	// IsInstalled reports whether the client seems to be installed.
	IsInstalled func() bool
	// listFiles implements [Client.Files].
	listFiles func(c *Client, project string) []File
	// hasFlatHooks means that its hook file has a "version", and lists handlers instead of groups of them.
	hasFlatHooks bool
	// adaptHandler converts the handler of an event from Claude Code's format, if the client's differs.
	adaptHandler func(h *handler, event hookEvent)
	// Harness is another client that this one embeds for some sessions, or nil.
	Harness *Client
	// PrintedFileIndex is the index in [Client.Files] of the file that `setup` writes to standard output.
	PrintedFileIndex int
	// NeedsDirectory is true if the client neither starts the server in a project nor sends it Roots.
	NeedsDirectory bool
	// NextStep is what the user must still do once the files are written.
	NextStep string
	// InactiveHint says what to check if the hooks are configured but have not run.
	InactiveHint string
}

// All lists the clients. If several match a hook's input, the first one is the sender.
var All = []*Client{claudeCode, codex, gemini, cursor, copilotCLI, vscode, opencode, claudeDesktop}

// Names returns the names of all clients.
func Names() (names []string) {
	for _, c := range All {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client with a name or an alias, whatever its case and punctuation, or nil.
func Find(name string) *Client {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	name = bare(strings.ToLower(name))
	for _, c := range All {
		if name == bare(c.Name) || slices.Contains(c.aliases, name) {
			return c
		}
	}
	return nil
}

// HasHooks reports whether undofs can journal the client's built-in tools.
func (c *Client) HasHooks() bool { return len(c.events) > 0 }

// EncodePrompt returns a minimal input of the client's prompt hook.
func (c *Client) EncodePrompt(prompt, cwd string) string {
	event := c.events[slices.IndexFunc(c.events, func(event hookEvent) bool { return event.kind == Prompted })]
	return encodeLine(&object{"hook_event_name": event.name, "session_id": "undofs", "cwd": cwd, "prompt": prompt})
}

// Files returns the configuration files in the directory project or, if that is "", the user's. The first has the server's entry.
func (c *Client) Files(project string) []File { return c.listFiles(c, project) }

// choosePath returns the slash-separated name in the directory project or, if project is "", userPath.
func choosePath(project, name, userPath string) string {
	if project == "" {
		return filepath.Clean(userPath)
	}
	return filepath.Join(project, name)
}

// getHomePath returns the value of the environment variable or, if it is unset, the path of name in the home directory.
func getHomePath(variable, name string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, name))
}

// getUserConfigPath returns the path of name in the directory where desktop programs keep their settings.
func getUserConfigPath(name string) string {
	dir, _ := os.UserConfigDir()
	return filepath.Join(dir, name)
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
