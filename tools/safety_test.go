package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/internal/testing/treetest"
)

func TestWritesInsideRepositoryMetadataAreRefused(t *testing.T) {
	files := tree{
		"a": "1", "app/.git/config": "1", ".jj/repo/x": "1", "linked/.git": "gitdir: ../store",
		"store/HEAD": "ref", "store/objects/x": "1", "store/refs/x": "1",
	}
	type toolCall struct {
		tool      string
		arguments args
	}
	calls := []toolCall{
		{"write_file", args{"path": "app/.git/hooks/pre-commit", "content": "x"}},
		{"write_file", args{"path": "new/.GIT/config", "content": "x"}},
		{"write_file", args{"path": "linked/.git", "content": "x"}},
		{"write_file", args{"path": "store/config", "content": "x"}},
		{"append_file", args{"path": "app/.git/config", "content": "x"}},
		{"edit_file", args{"path": ".jj/repo/x", "edits": newEdits("1", "2")}},
		{"create_directory", args{"path": "app/.git/hooks"}},
		{"move_file", args{"source": "a", "destination": "app/.git/a"}},
		{"move_file", args{"source": "app/.git/config", "destination": "b"}},
		{"move_file", args{"source": "store", "destination": "b"}},
		{"copy_file", args{"source": "a", "destination": ".jj/a"}},
		{"copy_file", args{"source": "app", "destination": "b"}},
		{"delete_file", args{"path": "app/.git/config"}},
		{"delete_file", args{"path": "app", "recursive": true}},
		{"apply_changes", args{"changes": []args{{"tool": "delete_file", "path": "a"}, {"tool": "delete_file", "path": "store/HEAD"}}}},
	}
	if link := treetest.LinkIfSupported("app/.git"); link == treetest.Link("app/.git") {
		files["link"] = link
		calls = append(calls, toolCall{"write_file", args{"path": "link/config", "content": "x"}})
	}
	h := startServer(t, files)
	for _, call := range calls {
		h.expectError(call.tool, call.arguments, "--allow-repository-writes")
		startServer(t, files, func(_ string, s *setup) { s.config.AllowRepositoryWrites = true }).mustCall(call.tool, call.arguments)
	}
	h.mustCall("copy_file", args{"source": "app/.git/config", "destination": "copy"})
	h.mustCall("write_file", args{"path": "app/.gitignore", "content": "x"})
	h.mustCall("move_file", args{"source": "app", "destination": "renamed"})
}

func TestIsUnusableRepository(t *testing.T) {
	root := t.TempDir()
	treetest.Write(t, root, tree{
		"whole/.git/HEAD": "ref", "whole/.git/objects/x": "", "whole/.git/refs/x": "", "linked/.git": "gitdir: x",
		"emptied/.git/objects/x": "", "whole/.hg/requires": "", "emptied/.hg/x": "",
	})
	for dir, expected := range map[string]bool{
		"whole/.git": false, "linked/.git": false, "whole/.hg": false, "emptied/.git": true, "emptied/.hg": true, "missing/.git": true,
	} {
		if actual := isUnusableRepository(root + "/" + dir); actual != expected {
			t.Errorf("%s: got %t, expected %t", dir, actual, expected)
		}
	}
}

func TestDiffsFromTheJournalWithholdIgnoredFiles(t *testing.T) {
	h := startServer(t, tree{".gitignore": ".env\n", ".env": "KEY=secret\n", "a": "public\n"})
	h.mustCall("apply_changes", args{"changes": []args{{"tool": "delete_file", "path": ".env"}, {"tool": "delete_file", "path": "a"}}})
	for _, call := range []struct {
		tool      string
		arguments args
	}{
		{"history", args{"diff": true}}, {"history", args{"id": 1}}, {"undo", args{"dryRun": true}}, {"undo", args{}}, {"redo", args{}},
	} {
		reply := h.mustCall(call.tool, call.arguments)
		assertContains(t, reply.Text, "ignored by git, so not shown: ")
		assertContains(t, reply.Text, "public")
		if strings.Contains(string(reply.Raw), "secret") {
			t.Errorf("%s shows the ignored file: %s", call.tool, reply.Raw)
		}
	}
}

func TestHistoryWithholdsAnUntrackedCredentialFile(t *testing.T) {
	h := startServer(t, tree{".env": "KEY=hunter2\n"})
	h.mustCall("delete_file", args{"path": ".env"})
	reply := h.mustCall("history", args{"diff": true})
	assertContains(t, reply.Text, "may hold secrets, so not shown: ")
	if strings.Contains(string(reply.Raw), "hunter2") {
		t.Errorf("history shows the file: %s", reply.Raw)
	}
}

func TestAnnotationsDoNotHideEffects(t *testing.T) {
	for _, askBeforeReads := range []bool{false, true} {
		h := startServer(t, nil, func(_ string, s *setup) { s.config.AskBeforeReads = askBeforeReads })
		message, err := h.Request("tools/list", args{})
		treetest.Must(t, err)
		var list mcp.ListToolsResult
		treetest.Must(t, json.Unmarshal(message.Result, &list))
		for _, listed := range list.Tools {
			readOnly := findTool(newAllTools(), listed.Name).readOnly
			needsApproval := askBeforeReads && slices.Contains(ListContentTools(), listed.Name)
			assertEqual(t, listed.Annotations.ReadOnlyHint, readOnly && !needsApproval)
			assertEqual(t, *listed.Annotations.DestructiveHint, !readOnly && listed.Name != "checkpoint")
		}
		message, err = h.Request("resources/templates/list", args{})
		treetest.Must(t, err)
		assertEqual(t, strings.Contains(string(message.Result), "file://"), !askBeforeReads)
	}
}
