package clients

import (
	"cmp"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"undofs/fsops"
	"undofs/tools"
)

// opencodePlugin sends opencode's activity to the hook in Claude Code's format, because opencode has no hooks.
//
//go:embed opencode.js
var opencodePlugin string

var opencode = &Client{
	Name: "opencode", mcpNames: []string{"opencode"},
	events: []hookEvent{
		{"chat.message", Prompted}, {"tool.execute.before", CallStarted}, {"tool.execute.after", CallEnded}, {"session.idle", TurnEnded},
	},
	// opencode 1 has apply_patch and bash. opencode 2 has patch and shell.
	fileTools: []string{"write", "edit", "multiedit", "apply_patch", "patch"}, shellTools: []string{"bash", "shell"},
	mcpTools: ".*_.*", parseEvent: parseOpencodeEvent,
	contextEvents: []string{"chat.message"},
	IsInstalled:   func() bool { return fsops.Exists(getOpencodeHome()) || isOnPath("opencode") },
	listFiles:     listOpencodeFiles,
	NextStep:      "Restart opencode.",
	InactiveHint:  "Restart opencode and send a prompt. Its log shows whether the plugin undofs was loaded.",
}

// CheckServerEnvironment returns an error if the server's client has disabled what applies its permission rules to the server's tools.
func CheckServerEnvironment() error {
	if pure := strings.ToLower(os.Getenv("OPENCODE_PURE")); pure == "1" || pure == "true" {
		return errors.New("OPENCODE_PURE is set: opencode has not loaded the plugin that applies its permission rules to this server")
	}
	return nil
}

func getOpencodeHome() string {
	return filepath.Join(getHomePath("XDG_CONFIG_HOME", ".config"), "opencode")
}

func listOpencodeFiles(c *Client, project string) []File {
	settings := filepath.Join(cmp.Or(project, getOpencodeHome()), "opencode.json")
	if !fsops.Exists(settings) && fsops.Exists(settings+"c") {
		settings += "c" // opencode.jsonc
	}
	plugin := filepath.Join(choosePath(project, ".opencode", getOpencodeHome()), "plugins/undofs.js")
	return []File{
		{Path: settings, server: &serverEntry{table: "mcp", transport: "local", commandIsArray: true, directoryArgs: rootsOrStartDirectory}},
		{Path: plugin, client: c, template: strings.Replace(opencodePlugin, "toolActions = {}", "toolActions = "+encodeToolActions(), 1)},
	}
}

// encodeToolActions returns a JSON object with the action whose rules apply to each of the server's tools.
func encodeToolActions() string {
	actions := map[string]string{}
	for _, definition := range tools.Definitions() {
		if !definition.Annotations.ReadOnlyHint && definition.Name != "checkpoint" {
			actions[ServerName+"_"+definition.Name] = "edit"
		}
	}
	for _, name := range tools.ListContentTools() {
		actions[ServerName+"_"+name] = "read"
	}
	return strings.TrimSpace(encodeLine(&actions))
}

func parseOpencodeEvent(in object, event *Event) {
	event.Project = event.Cwd
	event.TurnKey = in.text("turn_id")
	if event.Tool == "bash" || event.Tool == "shell" {
		event.Cwd = resolvePath(event.Cwd, in.object("tool_input").text("workdir"))
	}
}
