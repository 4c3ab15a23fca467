package clients

import (
	"strings"
	"unicode"

	"undofs/fsops"
)

const vscodeHookFile = "undofs-vscode.json"

// VS Code's own agent runs the hooks of Claude Code and Copilot CLI too, ignores matchers, and sends no closing event
// for a call that fails. Sessions with the Copilot harness behave as Copilot CLI's. This adapter follows its documentation.
var vscode = &Client{
	Name: "vscode", aliases: []string{"code", "visualstudiocode"}, mcpNames: []string{"Visual Studio Code"}, Harness: copilotCLI,
	events: []hookEvent{
		{"UserPromptSubmit", Prompted}, {"PreToolUse", CallStarted}, {"PostToolUse", CallEnded}, {"Stop", TurnEnded},
	},
	fileTools: []string{
		"create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file", "multi_replace_string_in_file", "apply_patch",
	},
	shellTools: []string{"create_directory", "run_in_terminal", "run_task", "create_and_run_task"},
	mcpTools:   "mcp_.*", sharesHooks: true, isSender: isVSCodeEvent,
	// No event tells that a command in the background, or its session, has ended. So the call ends when the tool returns.
	parseEvent:    func(_ object, event *Event) { event.Project = event.Cwd },
	contextEvents: []string{"PostToolUse"}, canAsk: true, encodeResponse: encodeVSCodeResponse,
	IsInstalled: func() bool { return fsops.Exists(getUserConfigPath("Code")) || isOnPath("code") },
	listFiles: func(c *Client, project string) []File {
		server := &serverEntry{table: "servers", transport: "stdio"}
		return []File{
			{Path: choosePath(project, ".vscode/mcp.json", getUserConfigPath("Code/User/mcp.json")), server: server},
			{Path: getCopilotHookPath(project, vscodeHookFile), client: c},
			getCopilotServerFile(project, c.Harness.Name),
		}
	},
	hasFlatHooks: true,
	// Copilot CLI also runs the command, and denies the call if it fails.
	adaptHandler: func(h *handler, _ hookEvent) {
		h.Command, h.Matcher = h.Command+getHostShell().ignoreFailureSuffix, ""
	},
	NextStep:     "Reload the window, and trust the server when VS Code asks.",
	InactiveHint: "Reload the window. The chat's Diagnostics show which hooks are loaded; an organisation can turn them off.",
}

// encodeVSCodeResponse stops the session to keep a prompt from the model, because a prompt hook there cannot block.
func encodeVSCodeResponse(event *Event, response Response) string {
	if response.PromptResult == "" {
		return encodeLine(newHookOutput(event, response))
	}
	return encodeLine(&object{"continue": false, "stopReason": response.PromptResult})
}

// isVSCodeEvent distinguishes the input from Claude Code's by its timestamp, and from Copilot CLI's by the members that it lacks.
func isVSCodeEvent(in object) bool {
	if strings.IndexFunc(in.text("tool_name"), unicode.IsUpper) == 0 {
		return false // only those two clients capitalize tool names
	}
	unlikeCopilot := in.has("tool_use_id") || in.has("transcript_path") && !in.has("stop_reason")
	return in.has("hookEventName") || in.has("timestamp") && unlikeCopilot
}
