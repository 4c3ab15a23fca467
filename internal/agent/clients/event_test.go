//go:build unix

package clients

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

var update = flag.Bool("update", false, "rewrite testdata/*.events")

func formatEvent(e *Event) string {
	kinds := []string{
		"ignored", "session started", "prompted", "notified", "call started", "call ended", "server called", "turn ended", "session ended",
		"permission requested", "interrupted", "subagent started", "subagent stopped", "server deleted",
	}
	text := kinds[e.Kind]
	if e.Kind == Ignored {
		return text + "\n"
	}
	if e.Kind != Prompted {
		e.Prompt = ""
	}
	tail := func(id string) string { return id[max(0, len(id)-4):] }
	for _, field := range []struct {
		name  string
		value any
	}{
		{"client", e.Client}, {"session", tail(e.Session)}, {"turn", tail(e.TurnKey)}, {"project", e.Project}, {"cwd", e.Cwd},
		{"subagent", tail(e.Subagent)}, {"prompt", e.Prompt}, {"call", tail(e.Call)}, {"tool", e.Tool}, {"command", e.Command}, {"files", strings.Join(e.Files, ",")},
		{"took", e.Duration}, {"background", e.Background}, {"task", e.Task}, {"ends", strings.Join(e.Calls, ",")},
		{"serverTool", e.ServerTool}, {"arguments", tail(e.ArgumentsDigest)},
	} {
		if value := fmt.Sprint(field.value); value != "" && value != "false" && value != "0s" {
			text += fmt.Sprintf(" %s=%q", field.name, value)
		}
	}
	return text + "\n"
}

func readEvent(t *testing.T, input, configured string) *Event {
	t.Helper()
	event, err := Read(strings.NewReader(input), Find(configured))
	treetest.Must(t, err)
	return event
}

// The inputs were recorded from the real clients, but for Cursor's and VS Code's, which follow their documentation.
func TestRecordedEvents(t *testing.T) {
	for name, alsoThrough := range map[string][]string{
		"claude-code": {""}, "codex": nil, "gemini": nil, "opencode": nil,
		"copilot-cli": {"", "claude-code", "vscode"}, "cursor": {"", "claude-code"}, "vscode": {"", "claude-code", "copilot-cli"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CLAUDE_PROJECT_DIR", "")
			t.Setenv("COPILOT_PROJECT_DIR", "")
			// A client that is started from Copilot's shell inherits this.
			t.Setenv("COPILOT_CLI", map[bool]string{true: "1"}[name != "vscode"])
			inputs, err := os.ReadFile("testdata/" + name + ".jsonl")
			treetest.Must(t, err)
			var events strings.Builder
			for input := range strings.Lines(string(inputs)) {
				for _, other := range alsoThrough {
					if diff := cmp.Diff(readEvent(t, input, name), readEvent(t, input, other)); diff != "" {
						t.Errorf("through the hook of %q: %s", other, diff)
					}
				}
				events.WriteString(formatEvent(readEvent(t, input, name)))
			}
			if *update {
				treetest.Must(t, os.WriteFile("testdata/"+name+".events", []byte(events.String()), 0o644))
			}
			expectedEvents, err := os.ReadFile("testdata/" + name + ".events")
			treetest.Must(t, err)
			if diff := cmp.Diff(string(expectedEvents), events.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUnknownEventsAreIgnored(t *testing.T) {
	for _, client := range All {
		for _, input := range []string{
			`{}`, `null`, "\uFEFF{}", `{"hook_event_name":"New","session_id":"s"}`, `{"hook_event_name":7,"tool_input":[]}`,
			`{"hook_event_name":"PreToolUse","session_id":{},"tool_name":"New","tool_input":"x"}`,
		} {
			if event := readEvent(t, input, client.Name); event.Kind != Ignored {
				t.Errorf("%s takes %s for %s", client.Name, input, formatEvent(event))
			}
		}
	}
}

func TestNewFieldDoesNotChangeSender(t *testing.T) {
	const call = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"1","timestamp":"now"`
	for client, input := range map[string]string{"claude-code": call + `,"prompt_id":"1","turn_id":"1"}`, "copilot-cli": call + "}"} {
		if event := readEvent(t, input, client); event.Client != client || event.Kind != CallStarted {
			t.Errorf("%s is taken for %s", input, formatEvent(event))
		}
	}
}

func TestEventKinds(t *testing.T) {
	for _, c := range []struct {
		client, members string
		expected        Kind
		serverTool      string
	}{
		{"claude-code", `"PreToolUse","tool_name":"mcp__undofs__undo"`, ServerCalled, "undo"},
		{"claude-code", `"PostToolUse","tool_name":"mcp__undofs__undo"`, Ignored, ""},
		{"claude-code", `"PreToolUse","tool_name":"mcp__undofs__read_text_file"`, Ignored, ""},
		{"claude-code", `"PreToolUse","tool_name":"mcp__filesystem__write_file"`, CallStarted, "write_file"},
		{"claude-code", `"PostToolUse","tool_name":"mcp__serena__replace_symbol"`, CallEnded, ""},
		{"claude-code", `"PermissionRequest","tool_name":"Bash"`, PermissionRequested, ""},
		{"claude-code", `"PermissionRequest","tool_name":"WebFetch"`, Ignored, ""},
		{"claude-code", `"Interrupt"`, Interrupted, ""},
		{"claude-code", `"SubagentStop","agent_id":"a"`, SubagentStopped, ""},
		{"codex", `"PreToolUse","tool_name":"mcp__serena__replace_symbol"`, CallStarted, ""},
		{"codex", `"UserPromptSubmit","agent_id":"a"`, SubagentStarted, ""},
		{"codex", `"SessionEnd","agent_id":"a"`, Ignored, ""},
		{"vscode", `"PreToolUse","tool_name":"read_file"`, Ignored, ""},
	} {
		event := readEvent(t, `{"hook_event_name":`+c.members+`}`, c.client)
		if event.Kind != c.expected || event.ServerTool != c.serverTool {
			t.Errorf("%s %s: got %s, expected kind %d and ServerTool %q", c.client, c.members, formatEvent(event), c.expected, c.serverTool)
		}
	}
}

func TestPatchNamesItsFiles(t *testing.T) {
	const patch = `"*** Begin Patch\r\n*** Add File: a b\r\n+*** Delete File: text\n*** Update File: /b\n*** Move to: ../c\n*** Delete File: d\n"`
	for client, call := range map[string]string{
		"codex":       `"tool_name":"apply_patch","tool_input":{"command":` + patch + `}`,
		"copilot-cli": `"tool_name":"Edit","tool_input":` + patch,
	} {
		event := readEvent(t, `{"hook_event_name":"PreToolUse","cwd":"/p/q",`+call+`}`, client)
		if diff := cmp.Diff([]string{"/p/q/a b", "/b", "/p/c", "/p/q/d"}, event.Files); diff != "" {
			t.Errorf("%s: %s", client, diff)
		}
	}
}

func TestOnlyPatchOnlyCommandNamesFiles(t *testing.T) {
	const patch = `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEOF`
	for command, files := range map[string]int{patch: 1, patch + `\nrm b`: 0, "cd sub && " + patch: 0} {
		event := readEvent(t, `{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"Bash","tool_input":{"command":"`+command+`"}}`, "codex")
		if len(event.Files) != files {
			t.Errorf("%s names %q", command, event.Files)
		}
	}
}

func TestIdentify(t *testing.T) {
	t.Setenv("COPILOT_AGENT_SESSION_ID", "inherited")
	codexMeta := func(thread string) map[string]any {
		return map[string]any{"sessionId": "s", "threadId": thread, "x-codex-turn-metadata": map[string]any{"turn_id": "t"}}
	}
	for _, c := range []struct {
		name   string
		meta   map[string]any
		caller types.Agent
	}{
		{"claude-code", map[string]any{"claudecode/toolUseId": "u"}, types.Agent{Client: "claude-code"}},
		{"codex-mcp-client", codexMeta("s"), types.Agent{Client: "codex", Session: "s", TurnKey: "t"}},
		{"an editor around Codex", codexMeta("subagent"), types.Agent{Client: "codex", Session: "s"}},
		{"copilot-cli", nil, types.Agent{Client: "copilot-cli", Session: "inherited"}},
		{"gemini-cli-mcp-client", map[string]any{"sessionId": "other"}, types.Agent{Client: "gemini"}},
		{"claude-ai", nil, types.Agent{Client: "claude-desktop"}},
	} {
		if caller, id := Identify(c.name, c.meta); caller != c.caller || id != as[string](c.meta["claudecode/toolUseId"]) {
			t.Errorf("%s: caller = %+v with the call ID %q, expected %+v", c.name, caller, id, c.caller)
		}
	}
}
