//go:build unix

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"undofs/fsops"
	"undofs/internal/testing/mcptest"
	"undofs/internal/testing/treetest"
)

// makeSpecialCharacterDir returns a directory whose name needs quoting in JSON, TOML and the shell.
func makeSpecialCharacterDir(t *testing.T) string {
	const name = `it's a "directory" \ é`
	root := fsops.Canonical(t.TempDir())
	treetest.Write(t, root, treetest.Tree{name: treetest.Directory})
	return filepath.Join(root, name)
}

func runUndofs(t *testing.T, args ...string) []byte {
	t.Helper()
	output, err := exec.Command("undofs", args...).Output()
	treetest.Must(t, err)
	return output
}

func TestSetupStartsAServer(t *testing.T) {
	type servers map[string]struct {
		Command string
		Args    []string
	}
	for _, name := range []string{"claude-code", "claude-desktop", "cursor", "vscode", "gemini", "codex", "copilot-cli"} {
		t.Run(name, func(t *testing.T) {
			dir, state := makeSpecialCharacterDir(t), makeSpecialCharacterDir(t)
			decode := json.Unmarshal
			if name == "codex" {
				decode = toml.Unmarshal
			}
			var config struct {
				Servers    servers `json:"servers"`
				MCPServers servers `json:"mcpServers" toml:"mcp_servers"`
			}
			treetest.Must(t, decode(runUndofs(t, "setup", name, dir, "--server-only", "--state-dir", state), &config))

			entry := config.MCPServers["undofs"]
			if name == "vscode" {
				entry = config.Servers["undofs"]
			}
			if !filepath.IsAbs(entry.Command) || !slices.Contains(entry.Args, state) {
				t.Fatalf("the configuration is %+v", config)
			}
			server := exec.Command(entry.Command, entry.Args...)
			client, err := mcptest.Start(server)
			treetest.Must(t, err)
			treetest.Must(t, client.Initialize())
			_, err = client.Call("write_file", mcptest.Args{"path": filepath.Join(dir, "a"), "content": "written"})
			treetest.Must(t, err)
			treetest.Must(t, client.Close())
			treetest.Must(t, server.Wait())
			treetest.Equal(t, treetest.Tree{"a": "written"}, treetest.Read(t, dir))
		})
	}
}

func TestSetupForClaudeCode(t *testing.T) {
	dir, state := t.TempDir(), makeSpecialCharacterDir(t)
	var settings struct {
		Permissions struct{ Allow, Ask []string }
		Hooks       map[string][]struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}
	treetest.Must(t, json.Unmarshal(runUndofs(t, "setup", "claude-code", "--state-dir", state), &settings))

	if len(settings.Permissions.Allow)+len(settings.Permissions.Ask) > 0 {
		t.Errorf("got the permission rules %+v, expected none", settings.Permissions)
	}

	// The hooks run through a shell, as Claude Code runs them.
	for _, name := range []string{"PreToolUse", "PostToolUse"} {
		group := settings.Hooks[name][0]
		if !regexp.MustCompile(group.Matcher).MatchString("Bash") {
			t.Fatalf("%s does not match Bash: %s", name, group.Matcher)
		}
		event, err := json.Marshal(map[string]string{"hook_event_name": name, "session_id": "s", "cwd": dir, "tool_name": "Bash", "tool_use_id": "1"})
		treetest.Must(t, err)
		hook := exec.Command("sh", "-c", group.Hooks[0].Command)
		hook.Env, hook.Stdin = []string{}, strings.NewReader(string(event))
		treetest.Must(t, hook.Run())
		treetest.Write(t, dir, treetest.Tree{"made": "by Bash"})
	}
	runUndofs(t, "undo", "--all", "--state-dir", state)
	treetest.Equal(t, treetest.Tree{}, treetest.Read(t, dir))
}
