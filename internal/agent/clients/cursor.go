package clients

import (
	"cmp"
	"path/filepath"
	"strings"

	"undofs/fsops"
)

// Cursor also runs Claude Code's hooks, with its own input format. This adapter follows its documentation.
var cursor = &Client{
	Name: "cursor", mcpNames: []string{"cursor", "Cursor"},
	events: []hookEvent{
		{"beforeSubmitPrompt", Prompted}, {"preToolUse", CallStarted}, {"postToolUse", CallEnded},
		{"postToolUseFailure", CallEnded}, {"stop", TurnEnded}, {"subagentStart", SubagentStarted}, {"subagentStop", SubagentStopped},
	},
	fileTools: []string{"Write", "Delete"}, shellTools: []string{"Shell"}, mcpTools: "MCP:.*", parseEvent: parseCursorEvent,
	isSender:      func(in object) bool { return in.has("conversation_id") || in.has("cursor_version") },
	contextEvents: []string{"beforeSubmitPrompt", "postToolUse", "postToolUseFailure"}, encodeResponse: encodeCursorResponse,
	IsInstalled: func() bool {
		return fsops.Exists(getHomePath("", ".cursor")) || isOnPath("cursor") || isOnPath("cursor-agent")
	},
	listFiles: func(c *Client, project string) []File {
		dir := choosePath(project, ".cursor", getHomePath("", ".cursor"))
		server := &serverEntry{table: "mcpServers", transport: "stdio", directoryArgs: rootsOrStartDirectory}
		return []File{{Path: filepath.Join(dir, "mcp.json"), server: server}, {Path: filepath.Join(dir, "hooks.json"), client: c}}
	},
	hasFlatHooks: true,
	adaptHandler: func(h *handler, _ hookEvent) { h.Type = "" },
	NextStep:     "Restart Cursor, and turn the server on in its MCP settings. It asks before each tool until you allow that one there.",
	InactiveHint: "Restart Cursor. The Hooks tab of its settings shows which hooks have run.",
}

func parseCursorEvent(in object, event *Event) {
	event.Session = cmp.Or(in.text("conversation_id"), event.Session)
	event.TurnKey = in.text("generation_id")
	// A subagent's calls have a conversation and a generation of their own.
	event.SubagentAliases = []string{in.text("parent_tool_call_id"), event.Session}
	if id := in.text("subagent_id"); id != "" {
		event.Session, event.Subagent, event.TurnKey = cmp.Or(in.text("parent_conversation_id"), event.Session), id, ""
		event.SubagentAliases = []string{in.text("tool_call_id"), id}
	}
	event.Duration = in.milliseconds("duration")
	cwd := normalizeCursorPath(cmp.Or(in.object("tool_input").text("working_directory", "cwd"), event.Cwd))
	for _, root := range asList[string](in["workspace_roots"]) {
		root = normalizeCursorPath(root)
		if event.Project == "" || fsops.Within(cwd, root) {
			event.Project = root
		}
	}
	event.Cwd = resolvePath(event.Project, cwd)
}

// normalizeCursorPath removes the slash that Cursor puts before a drive letter, as in /c:/project.
func normalizeCursorPath(path string) string {
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	return filepath.FromSlash(path)
}

// encodeCursorResponse always returns an object, because Cursor can treat empty output as a failure and block the call.
func encodeCursorResponse(event *Event, response Response) string {
	output := &struct {
		Permission   string `json:"permission,omitempty"`
		Continue     *bool  `json:"continue,omitempty"`
		UserMessage  string `json:"user_message,omitempty"`
		AgentMessage string `json:"agent_message,omitempty"`
		Context      string `json:"additional_context,omitempty"`
	}{
		UserMessage:  cmp.Or(response.StopReason, response.PromptResult, response.Warning),
		AgentMessage: response.StopReason, Context: response.Context,
	}
	if response.StopReason != "" {
		output.Permission = "deny"
	}
	// An event that could not be read has no name, and may be a prompt.
	if event.Name == "beforeSubmitPrompt" || event.Name == "" {
		output.Continue = new(response.PromptResult == "")
	}
	return encodeLine(output)
}
