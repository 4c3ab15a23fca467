package clients

import (
	"encoding/json"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

func addToFile(t *testing.T, file File, text, program string) string {
	t.Helper()
	data, err := file.Add([]byte(text), &Setup{Program: program})
	treetest.Must(t, err)
	return string(data)
}

func TestAddIsIdempotentAndRemoveReversesIt(t *testing.T) {
	for _, client := range All {
		for _, file := range append(client.Files(""), client.Files("project")...) {
			once := addToFile(t, file, "", "/bin/undofs")
			moved := addToFile(t, file, addToFile(t, file, "", "/old place/undofs-1.2"), "/bin/undofs")
			if twice := addToFile(t, file, once, "/bin/undofs"); twice != once || moved != once {
				t.Errorf("%s is\n%s\nbut after a second run\n%s\nand after a move\n%s", file.Path, once, twice, moved)
			}
			left, err := file.Remove([]byte(once), &Setup{})
			if len(left) > 0 || err != nil {
				t.Errorf("%s keeps %q, with the error %v", file.Path, left, err)
			}
		}
	}
}

func TestTheFirstReleasesSettingsAreUpgraded(t *testing.T) {
	const old = `{
  "permissions": {"allow": ["mcp__undofs__history"], "ask": ["Bash(rm:*)", "mcp__undofs__write_file", "mcp__undofs__undo"]},
  "hooks": {
    "PreToolUse": [
      {"matcher": "Write|Bash", "hooks": [{"type": "command", "command": "/go/bin/undofs hook --keep-for 30d"}]},
      {"matcher": "Edit", "hooks": [{"type": "command", "command": "npx -y undofs hook"}]}
    ],
    "PostToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "undofs hook"}, {"type": "command", "command": "other hook"}]}]
  }
}`
	file := Find("claude-code").Files("")[1]
	eventCount := len(Find("claude-code").events)
	upgraded := addToFile(t, file, old, "/bin/undofs")
	for text, count := range map[string]int{
		"/bin/undofs hook --keep-for 30d --client claude-code": eventCount, "undofs hook": eventCount, "other hook": 1,
		`"ask": ["Bash(rm:*)", "mcp__undofs__write_file", "mcp__undofs__undo"]`: 1, "mcp__undofs__history": 0,
	} {
		if strings.Count(upgraded, text) != count {
			t.Errorf("expected %q to occur %d times in:\n%s", text, count, upgraded)
		}
	}
	// A rule that the user adds afterwards is the user's.
	customized := strings.Replace(upgraded, `"ask"`, `"allow": ["mcp__undofs__history"], "ask"`, 1)
	if again := addToFile(t, file, customized, "/bin/undofs"); again != customized {
		t.Errorf("a second run gives\n%s", again)
	}
}

func TestServerRestrictionsArePreserved(t *testing.T) {
	file := Find("cursor").Files("")[0]
	for before, after := range map[string]string{
		`{"undofs":{"command":"/old/undofs","args":["--deny",".env","/app"]}}`:    `{"undofs":{"command":"/bin/undofs","args":["--deny", ".env", "/app", "--ask-before-reads"]}}`,
		`{"undofs":{"command":"/bin/undofs","args":["serve","--keep-for","1d"]}}`: `{"undofs":{"command":"/bin/undofs","args":["serve", "--keep-for", "1d", "--follow-roots", ".", "--ask-before-reads"]}}`,
		`{"files":{"command":"undofs","args":["--read-only","/app"]}}`:            "",
		`{"files":{"command":"npx","args":["-y","undofs@1.2.0","/app"]}}`:         "",
		`{"undofs":{"command":"docker","args":["run","undofs"]}}`:                 "",
	} {
		if after == "" {
			after = before
		}
		edited := addToFile(t, file, `{"mcpServers":`+before+"}", "/bin/undofs")
		if edited != `{"mcpServers":`+after+"}" || !json.Valid([]byte(edited)) {
			t.Errorf("%s: got %s, expected %s", before, edited, after)
		}
	}
}

func TestCodexApprovalMode(t *testing.T) {
	const entry = "[mcp_servers.undofs]\ncommand = '/bin/undofs'\nargs = ['serve', '--ask-before-reads=false', '.']\n"
	const mode = "default_tools_approval_mode = "
	for before, expected := range map[string]string{
		entry:                       entry + mode + "'writes'\n",
		entry + mode + "'prompt'\n": entry + mode + "'prompt'\n",
	} {
		if actual := addToFile(t, Find("codex").Files("")[0], before, "/bin/undofs"); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestGeneratedGeminiPolicyIsRemoved(t *testing.T) {
	for before, expected := range map[string]string{"# " + generatedMarker + "\n[[rule]]\n": "", "# mine\n": "# mine\n"} {
		if actual := addToFile(t, Find("gemini").Files("")[1], before, "/bin/undofs"); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestForeignPluginIsPreserved(t *testing.T) {
	file, theirs := Find("opencode").Files("")[1], []byte("export const Mine = 1\n")
	if _, err := file.Add(theirs, &Setup{}); err == nil {
		t.Error("Add overwrote a plugin that undofs did not generate")
	}
	if left, _ := file.Remove(theirs, &Setup{}); string(left) != string(theirs) {
		t.Errorf("Remove returned %q, expected the plugin unchanged", left)
	}
}
