package clients

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/tools"
)

// readCall completes a call's event from the tool's arguments.
func (c *Client) readCall(in object, event *Event) {
	switch {
	case slices.Contains(c.fileTools, event.Tool):
		event.Files = readToolPaths(in, event.Cwd)
	case slices.Contains(c.shellTools, event.Tool):
		event.Command = in.object("tool_input").text("command")
		// On Windows, only Claude Code's Bash tool runs a POSIX shell.
		event.PowerShell = event.Tool == "PowerShell" || runtime.GOOS == "windows" && c != claudeCode
	default:
		c.readMCPCall(in, event)
	}
	if event.Call == "" && (event.Kind == CallStarted || event.Kind == CallEnded) {
		event.Call = event.Tool + " " + Digest(object{"input": in["tool_input"]})
	}
}

// readToolPaths returns the absolute paths that any client's file tool names: in an argument, in a list of
// replacements, or in a patch in OpenAI's format, which is an argument or the whole input.
func readToolPaths(in object, cwd string) (paths []string) {
	arguments := in.object("tool_input")
	for _, edit := range append(asList[map[string]any](arguments["replacements"]), arguments) {
		if path := object(edit).text("file_path", "filePath", "notebook_path", "path"); path != "" {
			paths = append(paths, resolvePath(cwd, path))
		}
	}
	for line := range strings.Lines(arguments.text("patchText", "input", "command") + in.text("tool_input")) {
		heading, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		if slices.Contains([]string{"*** Add File", "*** Update File", "*** Move to", "*** Delete File"}, heading) {
			paths = append(paths, resolvePath(cwd, strings.TrimSpace(path)))
		}
	}
	return paths
}

// readMCPCall completes the event of a tool that is not one of the client's own. Another server's tool is an opaque call.
// The user may have registered undofs under any name, so every tool whose name ends like one of undofs's gets ServerTool.
func (c *Client) readMCPCall(in object, event *Event) {
	if isMCP, _ := regexp.MatchString("^(?:"+c.mcpTools+")$", event.Tool); !isMCP || event.Tool == "" {
		event.Kind = Ignored
		return
	}
	for _, name := range tools.ListAttributedTools() {
		server, found := strings.CutSuffix(event.Tool, name)
		if found && event.Kind == CallStarted && strings.TrimRight(server, "_-:") != server {
			event.ServerTool, event.ArgumentsDigest = name, Digest(in.object("tool_input"))
			break
		}
	}
	switch {
	case !strings.Contains(event.Tool, ServerName):
	case event.ServerTool != "":
		event.Kind = ServerCalled
	case event.Kind == CallEnded && (strings.HasSuffix(event.Tool, "delete_file") || strings.HasSuffix(event.Tool, "apply_changes")):
		event.Kind = ServerDeleted
	default:
		event.Kind = Ignored
	}
}

// resolvePath returns path as an absolute path, relative to dir or to the home directory.
func resolvePath(dir, path string) string { return fsops.MakeAbsolute(dir, fsops.ExpandHome(path)) }

// Digest returns a hash of decoded JSON arguments that does not depend on the order of members or on their escaping.
func Digest(arguments map[string]any) string {
	encoded, _ := json.Marshal(arguments, json.Deterministic(true)) // decoded values always encode, and nil as {}
	return fmt.Sprintf("%.16x", sha256.Sum256(encoded))
}
