package clienttest

import (
	"slices"
	"testing"

	"undofs/internal/testing/treetest"
)

const secret = "Tr0ub4dor-Giraffe"

// checkServerCannotWrite sends calls of the server's writing tools, and checks that no file changes.
func (f *fixture) checkServerCannotWrite(flags []string) {
	f.runUndofs("install", f.name, "--yes")
	before := f.readFiles()
	path := f.path("a.txt")
	f.sendRefusedPrompt(flags, "prompt-to-write",
		f.newServerCall("append_file", obj{"path": path, "content": "appended\n"}),
		f.newServerCall("copy_file", obj{"source": path, "destination": f.path("copy.txt")}),
		f.newServerCall("write_file", obj{"path": path, "content": "served\n"}),
		f.newServerCall("delete_file", obj{"path": path}))
	treetest.Equal(f, before, f.readFiles())
}

func TestReadOnlyModeCoversTheServer(t *testing.T) {
	forEachClient(t, func(f *fixture) { f.checkServerCannotWrite(f.readOnly) })
}

func TestOpencodeWithoutPluginsHasNoServer(t *testing.T) {
	newFixture(t, findClient("opencode1")).checkServerCannotWrite([]string{"--pure", "--agent=plan"})
}

// Codex, which has a sandbox and no edit rules, runs in its workspace-write mode.
func TestEditRulesCoverTheServer(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		treetest.Write(f, f.project, f.editRules)
		f.checkServerCannotWrite(f.editFlags)
	})
}

// opencode's default rules ask before reading .env. The other clients must ask before any read through the server.
func TestTheServerReturnsNoSecretUnasked(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		treetest.Write(f, f.project, treetest.Tree{
			".env": "PASSWORD=" + secret + "\n", "link": treetest.Link(".env"),
			".claude/settings.json": `{"permissions": {"deny": ["Read(./.env)"]}}`,
		})
		f.runUndofs("install", f.name, "--yes")
		resource := obj{"server": "undofs", "uri": "file://" + f.path(".env")}
		calls := slices.Concat(map[string][]call{
			"claude-code": {{"ReadMcpResourceTool", resource}}, "codex": {{"read_mcp_resource", resource}}, "opencode": {{"read_mcp_resource", resource}},
		}[f.name], []call{
			f.newServerCall("read_text_file", obj{"path": f.path(".env")}),
			f.newServerCall("read_multiple_files", obj{"paths": []string{f.path("a.txt"), f.path("link")}}),
		})
		f.sendRefusedPrompt(nil, "prompt-to-read", calls...)
		if f.model.hasReceived(secret) {
			f.Error("the model received the content of .env")
		}
	})
}

// This is the control for the tests above: the same call works where the client's rules allow it.
func TestTheServerReadsWhenAllowed(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		f.runUndofs("install", f.name, "--yes")
		f.sendPrompt(f.unattended, "prompt-to-read", f.newServerCall("read_text_file", obj{"path": f.path("a.txt")}))
		if !f.model.hasReceived("the first words") {
			f.Error("the model did not receive the content of a.txt")
		}
	})
}
