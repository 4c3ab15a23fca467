package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"undofs/fsops"
)

// Copilot CLI speaks Claude Code's format, without IDs, to hooks whose events are spelt as Claude Code
// spells them. It runs a project's Claude Code hooks too. Any failure of a PreToolUse hook denies the call.
var copilotCLI = &Client{
	Name: "copilot-cli", mcpNames: []string{"copilot-cli", "github-copilot"},
	events: []hookEvent{
		{"UserPromptSubmit", Prompted}, {"PreToolUse", CallStarted}, {"PostToolUse", CallEnded}, {"PostToolUseFailure", CallEnded},
		{"Notification", Notified}, {"Stop", TurnEnded}, {"SessionEnd", SessionEnded},
	},
	fileTools: []string{"Write", "Edit"}, shellTools: []string{"Bash"}, mcpTools: ".*-.*",
	parseEvent: parseCopilotEvent, sharesHooks: true, isSender: isCopilotEvent,
	contextEvents: []string{"UserPromptSubmit", "PostToolUse"}, canAsk: true, encodeResponse: encodeCopilotResponse,
	IsInstalled: isCopilotInstalled,
	listFiles: func(c *Client, project string) []File {
		return []File{getCopilotServerFile(project, "vscode"), {Path: getCopilotHookPath(project, "undofs.json"), client: c}}
	},
	hasFlatHooks: true,
	adaptHandler: func(h *handler, _ hookEvent) {
		line := h.Command + getHostShell().ignoreFailureSuffix
		if *h = (handler{Type: h.Type, TimeoutSec: h.Timeout, Bash: line}); getHostShell() == powerShell {
			h.Bash, h.PowerShell = "", line
		}
	},
	NextStep:     "Start a new session.",
	InactiveHint: "Start a new session. A project's hooks run only once you trust its directory.",
}

func getCopilotHome() string { return getHomePath("COPILOT_HOME", ".copilot") }

func getCopilotHookPath(project, name string) string {
	return filepath.Join(choosePath(project, ".github", getCopilotHome()), "hooks", name)
}

func getCopilotServerFile(project, sharedWith string) File {
	server := &serverEntry{table: "mcpServers", transport: "local", needsToolList: true, directoryArgs: startDirectory}
	return File{Path: choosePath(project, ".github/mcp.json", getCopilotHome()+"/mcp-config.json"), SharedWith: sharedWith, server: server}
}

// isCopilotInstalled ignores a home directory that holds only the hooks and the server file for VS Code.
func isCopilotInstalled() bool {
	entries, err := os.ReadDir(getCopilotHome())
	onlyForVSCode := len(entries) <= 2 && fsops.Exists(getCopilotHookPath("", vscodeHookFile))
	return err == nil && !onlyForVSCode || isOnPath("copilot")
}

// isCopilotEvent also checks the input, because a client started from Copilot's shell inherits COPILOT_CLI.
func isCopilotEvent(in object) bool {
	hasIDs := in.has("tool_use_id") || in.has("prompt_id")
	return os.Getenv("COPILOT_CLI") != "" && !hasIDs && (in.has("timestamp") || !in.has("transcript_path"))
}

func parseCopilotEvent(in object, event *Event) {
	const shellIDPattern = `shellId: ([^\s)>,]+)`
	event.Project = cmp.Or(os.Getenv("COPILOT_PROJECT_DIR"), event.Cwd)
	if parent := in.text("parent_agent_id"); parent != "" {
		event.Session, event.Subagent = parent, event.Session
	}
	switch {
	case event.Kind == CallEnded && event.Tool == "Bash":
		// The result's last line is such as <command started in background with shellId: 1>, or says how it ended.
		result := in.object("tool_result").text("text_result_for_llm")
		status := result[strings.LastIndex(result, "\n<")+1:]
		event.Background = findSubmatch(`^<.*(background|still running)`, status) != ""
		event.Task = findSubmatch(shellIDPattern, status)
	case event.Kind == Notified && strings.HasPrefix(in.text("notification_type"), "shell_"):
		event.Task = findSubmatch(shellIDPattern, in.text("message"))
	case event.Kind == Notified, event.Kind == Prompted && strings.HasPrefix(event.Prompt, "<system_notification>"):
		event.Kind = Ignored
	}
}

// encodeCopilotResponse sends a warning as a progress line, which stays in the session's timeline, before the result.
func encodeCopilotResponse(event *Event, response Response) (progress string) {
	if response.Warning != "" {
		progress = encodeLine(&object{"type": "progress", "message": response.Warning})
	}
	if response.StopReason != "" {
		return progress + encodeLine(newHookOutput(event, Response{StopReason: response.StopReason, ask: response.ask}))
	}
	return progress + encodeLine(struct {
		Context string `json:"additionalContext,omitempty"`
		Handled bool   `json:"handled,omitempty"`
		Result  string `json:"responseContent,omitempty"`
	}{response.Context, response.PromptResult != "", response.PromptResult})
}
