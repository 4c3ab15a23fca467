package clients

import (
	"path/filepath"
	"strings"

	"undofs/fsops"
)

const codexTrustHint = "Start Codex and trust the hooks when it asks, or with /hooks. Until then it skips them silently."

// Codex sends no closing event for a patch that fails, a command that the model never polls, or apply_patch in a shell.
// An event's cwd is the command's directory, so only a prompt tells the project.
var codex = &Client{
	Name: "codex", aliases: []string{"codexcli"}, mcpNames: []string{"codex"},
	events: []hookEvent{
		{"SessionStart", SessionStarted}, {"UserPromptSubmit", Prompted}, {"PreToolUse", CallStarted},
		{"PostToolUse", CallEnded}, {"Stop", TurnEnded}, {"Interrupt", Interrupted},
		{"SubagentStart", SubagentStarted}, {"SubagentStop", SubagentStopped}, {"SessionEnd", SessionEnded},
	},
	fileTools: []string{"apply_patch"}, shellTools: []string{"Bash"}, mcpTools: "mcp__.*", parseEvent: parseCodexEvent,
	isSender:      func(in object) bool { return in.has("turn_id") },
	contextEvents: []string{"UserPromptSubmit", "PostToolUse"},
	IsInstalled:   func() bool { return fsops.Exists(getCodexHome()) || isOnPath("codex") },
	listFiles: func(c *Client, project string) []File {
		dir := choosePath(project, ".codex", getCodexHome())
		// Without this mode, Codex runs some writing tools unasked, even in its read-only sandbox.
		server := &serverEntry{table: "mcp_servers", directoryArgs: startDirectory, approvalMode: "writes"}
		return []File{{Path: filepath.Join(dir, "config.toml"), server: server}, {Path: filepath.Join(dir, "hooks.json"), client: c}}
	},
	adaptHandler: func(h *handler, event hookEvent) {
		if event.kind == Interrupted || event.kind == SessionEnded {
			h.Timeout = 3 // the longest that Codex accepts
		}
	},
	NextStep: codexTrustHint, InactiveHint: codexTrustHint,
}

func getCodexHome() string { return getHomePath("CODEX_HOME", ".codex") }

func parseCodexEvent(in object, event *Event) {
	if event.Kind == SessionStarted || event.Kind == Prompted {
		event.Project = event.Cwd
	}
	if event.Tool == "Bash" && isPatchOnlyCommand(in.object("tool_input").text("command")) {
		event.Files = readToolPaths(in, event.Cwd) // the call will stay open, and must not claim other files meanwhile
	}
	if as[bool](in["tool_target_is_remote"]) {
		event.Kind = Ignored
	}
	if event.Subagent == "" { // a subagent has turn IDs of its own
		event.TurnKey = in.text("turn_id")
	}
}

// isPatchOnlyCommand reports whether a command is apply_patch with a here-document, and nothing else.
func isPatchOnlyCommand(command string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	word, isPatch := strings.CutPrefix(first, "apply_patch <<")
	_, after, ended := strings.Cut(rest, "\n"+strings.Trim(word, `'" `))
	return isPatch && ended && after == ""
}
