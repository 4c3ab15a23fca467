package clients

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
)

// Gemini CLI gives calls and turns no IDs, and never reports the end of a background command.
var gemini = &Client{
	Name: "gemini", aliases: []string{"geminicli"}, mcpNames: []string{"gemini-cli"},
	events: []hookEvent{
		{"BeforeAgent", Prompted}, {"BeforeTool", CallStarted}, {"AfterTool", CallEnded},
		{"AfterAgent", TurnEnded}, {"SessionEnd", SessionEnded},
	},
	fileTools: []string{"write_file", "replace"}, shellTools: []string{"run_shell_command"},
	mcpTools: "mcp_.*", parseEvent: parseGeminiEvent,
	// `gemini hooks migrate` copies Claude Code's commands to its own events.
	isSender: func(in object) bool {
		return slices.Contains([]string{"BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"}, in.text("hook_event_name"))
	},
	contextEvents: []string{"BeforeAgent", "AfterTool"}, encodeResponse: encodeGeminiResponse,
	IsInstalled: func() bool { return fsops.Exists(getGeminiHome()) || isOnPath("gemini") },
	listFiles: func(c *Client, project string) []File {
		dir := choosePath(project, ".gemini", getGeminiHome())
		server := &serverEntry{table: "mcpServers", directoryArgs: rootsOrStartDirectory}
		return []File{
			{Path: filepath.Join(dir, "settings.json"), server: server, client: c},
			{Path: filepath.Join(dir, "policies/undofs.toml")}, // obsolete: it approved every read-only tool
		}
	},
	adaptHandler: func(h *handler, _ hookEvent) { h.Timeout = hookTimeout.Milliseconds() },
	NextStep:     "Start a new session. Gemini starts servers only in a directory that you trust.",
	InactiveHint: "Start a new session in a directory that you trust. Its /hooks command shows whether hooks are turned off.",
}

func getGeminiHome() string { return filepath.Join(getHomePath("GEMINI_CLI_HOME", ""), ".gemini") }

// encodeGeminiResponse never asks, because that hangs a headless run.
func encodeGeminiResponse(event *Event, response Response) string {
	output := newHookOutput(event, Response{Warning: response.Warning, Context: response.Context})
	if reason := cmp.Or(response.StopReason, response.PromptResult); reason != "" {
		output.Decision, output.Reason = "deny", reason
	}
	return encodeLine(output)
}

func parseGeminiEvent(in object, event *Event) {
	event.Project = event.Cwd
	if event.Tool != "run_shell_command" {
		return
	}
	arguments := in.object("tool_input")
	event.Cwd = resolvePath(event.Cwd, arguments.text("dir_path"))
	// The person can send a command to the background too.
	event.Background = as[bool](arguments["is_background"]) ||
		strings.HasPrefix(in.object("tool_response").text("returnDisplay"), "Command moved to background")
}
