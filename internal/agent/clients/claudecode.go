package clients

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"undofs/fsops"
	"undofs/internal/agent/configfile"
)

// Claude Code sends no closing event for a call that is interrupted or refused, and no Stop after
// an interruption. Subagents share the session and the turn. In a worktree only cwd moves.
var claudeCode = &Client{
	Name: "claude-code", aliases: []string{"claude"}, mcpNames: []string{"claude-code"},
	events: []hookEvent{
		{"UserPromptSubmit", Prompted}, {"PreToolUse", CallStarted}, {"PostToolUse", CallEnded},
		{"PostToolUseFailure", CallEnded}, {"Stop", TurnEnded}, {"SessionEnd", SessionEnded},
		{"PermissionRequest", PermissionRequested}, {"Interrupt", Interrupted},
		{"SubagentStart", SubagentStarted}, {"SubagentStop", SubagentStopped},
	},
	fileTools:  []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
	shellTools: []string{"Bash", "PowerShell", "Monitor"},
	mcpTools:   "mcp__.*", parseEvent: parseClaudeEvent, sharesHooks: true,
	isSender:      func(in object) bool { return in.has("prompt_id") },
	contextEvents: []string{"UserPromptSubmit", "PostToolUse", "PostToolUseFailure"}, canAsk: true,
	IsInstalled: func() bool {
		return fsops.Exists(getClaudeHome()) || fsops.Exists(getClaudeStatePath()) || isOnPath("claude")
	},
	listFiles: listClaudeFiles, PrintedFileIndex: 1,
	adaptHandler: func(h *handler, _ hookEvent) {
		// The default shell on Windows is Git Bash, if it is installed, which reads quotes differently.
		if getHostShell() == powerShell && strings.Contains(h.Command, "'") {
			h.Shell = "powershell"
		}
	},
	NextStep:     "Start a new session.",
	InactiveHint: "Start a new session. Its /hooks command shows whether hooks are turned off.",
}

func getClaudeHome() string { return getHomePath("CLAUDE_CONFIG_DIR", ".claude") }
func getClaudeStatePath() string {
	return filepath.Join(getHomePath("CLAUDE_CONFIG_DIR", ""), ".claude.json")
}

//go:embed claudemod.js
var claudeMod string

func listClaudeFiles(c *Client, project string) []File {
	const description = `"description": "Adds /undofs. ` + generatedMarker + `."`
	server := &serverEntry{table: "mcpServers", transport: "stdio", directoryArgs: rootsOrStartDirectory}
	// Claude Code loads a plugin from its skills directory without any setting.
	mod := filepath.Join(choosePath(project, ".claude", getClaudeHome()), "skills", "undofs")
	return []File{
		{Path: choosePath(project, ".mcp.json", getClaudeStatePath()), server: server},
		{Path: choosePath(project, ".claude/settings.local.json", getClaudeHome()+"/settings.json"), client: c},
		{Path: filepath.Join(mod, ".claude-plugin/plugin.json"), template: `{"name": "undofs", ` + description + "}\n"},
		// The empty "hooks" keeps the file valid for versions without mods.
		{Path: filepath.Join(mod, "hooks/hooks.json"), template: `{` + description + `, "hooks": {}, "modules": ["./register.js"]}` + "\n"},
		{Path: filepath.Join(mod, "hooks/register.js"), client: c, template: claudeMod},
	}
}

func parseClaudeEvent(in object, event *Event) {
	event.Project = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), event.Cwd)
	event.TurnKey = in.text("prompt_id")
	event.Scheduled = !slices.Contains([]string{"", "user", "sdk"}, in.text("source"))
	switch {
	case event.Kind == CallEnded:
		event.Duration = in.milliseconds("duration_ms")
		// A command that outlasts its timeout is moved to the background too.
		event.Background = in.object("tool_response").text("backgroundTaskId") != "" ||
			event.Tool == "Monitor" && in.has("tool_response")
	case event.Kind == Prompted && strings.HasPrefix(strings.TrimSpace(event.Prompt), "<task-notification>"):
		event.Kind = Notified
		for notification := range strings.SplitSeq(event.Prompt, "<task-notification>") {
			// A monitor reports each event as it comes, and keeps running.
			isRunning := strings.Contains(notification, "<event>") && !strings.Contains(notification, "<status>")
			if call := findSubmatch(`<tool-use-id>(.*?)</tool-use-id>`, notification); call != "" && !isRunning {
				event.Calls = append(event.Calls, call)
			}
		}
	}
}

// formerApprovals are the tools that earlier releases added to permissions.allow. The client's
// Read rules do not cover a server's tools, so these approvals exposed files that the user had denied.
var formerApprovals = []string{
	"read_text_file", "read_file", "read_media_file", "read_multiple_files", "list_directory", "list_directory_with_sizes",
	"directory_tree", "get_file_info", "list_allowed_directories", "search_files", "search_content", "history",
}

// removeFormerApprovals acts only on an earlier release's settings, which have no Interrupt hook.
// In later ones every rule is the user's, and so is any rule in f.Original.
func (f File) removeFormerApprovals(doc *configfile.Document, setup *Setup) {
	const prefix = "mcp__" + ServerName + "__"
	allowed := asList[string](doc.Get("permissions", "allow"))
	hasAll := !slices.ContainsFunc(formerApprovals, func(name string) bool { return !slices.Contains(allowed, prefix+name) })
	if findHookCommand(doc, setup) == nil && !hasAll || len(findHandlers(doc, setup, "Interrupt")) > 0 {
		return
	}
	for index, rule := range slices.Backward(allowed) {
		name, isServerRule := strings.CutPrefix(rule, prefix)
		if isServerRule && slices.Contains(formerApprovals, name) && !strings.Contains(string(f.Original), strconv.Quote(rule)) {
			doc.Remove("permissions", "allow", strconv.Itoa(index))
		}
	}
}
