package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

func TestAWriteMakesItsDirectoriesInTheSameChange(t *testing.T) {
	h := startServer(t, nil)
	h.mustCall("write_file", args{"path": "src/new/a", "content": "1"})
	assertEqual(t, h.readTree()["src/new/a"], "1")
	h.mustCall("undo", args{})
	assertEqual(t, len(h.readTree()), 0)
}

func TestWritePreservesAWideEncoding(t *testing.T) {
	h := startServer(t, tree{"marked": "\xff\xfea\x00", "bare": "\x00a", "latin": "caf\xe9"})
	assertEqual(t, h.callForText("read_text_file", args{"path": "bare", "encoding": "utf-16be"}), "a")
	for _, content := range []string{"b", "é"} {
		assertEqual(t, h.mustCall("write_file", args{"path": "marked", "content": content}).Structured.Notice, "")
		assertEqual(t, h.mustCall("write_file", args{"path": "bare", "content": content}).Structured.Notice, "")
	}
	h.expectError("write_file", args{"path": "latin", "content": "caf\uFFFD!"}, "`encoding`")
	treetest.Equal(t, tree{"marked": "\xff\xfe\xe9\x00", "bare": "\x00\xe9", "latin": "caf\xe9"}, h.readTree())
}

func TestWriteReportsAnExternalModification(t *testing.T) {
	for script, expected := range map[string]bool{
		"read":                  false,
		"type":                  false,
		"read type":             true,
		"head type":             true,
		"head":                  false,
		"write type":            true,
		"read type read":        false,
		"read edit append":      false,
		"read append edit type": true,
		"read type edit":        true,
		"read type append":      true,
		"read write undo":       false,
		"read preview":          false,
		"read type failure":     true,
	} {
		t.Run(script, func(t *testing.T) {
			h := startServer(t, tree{"a": "x\n"})
			write := args{"tool": "write_file", "path": "a", "content": "x, written\n"}
			actions := map[string]func(){
				"read":    func() { h.mustCall("read_multiple_files", args{"paths": "a"}) },
				"head":    func() { h.mustCall("read_text_file", args{"path": "a", "head": 1}) },
				"type":    func() { treetest.Must(t, os.WriteFile(filepath.Join(h.root, "a"), []byte("x, typed\n"), 0o644)) },
				"edit":    func() { h.mustCall("edit_file", args{"path": "a", "edits": newEdits("x", "y")[0]}) },
				"append":  func() { h.mustCall("append_file", args{"path": "a", "content": "more\n"}) },
				"write":   func() { h.mustCall("apply_changes", args{"changes": write}) },
				"undo":    func() { h.mustCall("undo", args{}) },
				"preview": func() { h.mustCall("apply_changes", args{"changes": write, "dryRun": true}) },
				"failure": func() {
					h.expectError("apply_changes", args{"changes": []args{write, {"tool": "delete_file", "path": "none"}}}, "step 2")
				},
			}
			for action := range strings.FieldsSeq(script) {
				actions[action]()
			}
			notice := h.mustCall("write_file", args{"path": "a", "content": "last\n"}).Structured.Notice
			assertEqual(t, strings.Contains(notice, "edited since"), expected)
			assertEqual(t, h.readTree()["a"], "last\n")
		})
	}
}

func TestABatchNamesTheStepOfANotice(t *testing.T) {
	h := startServer(t, tree{"a": "1\r\n"})
	reply := h.mustCall("apply_changes", args{"changes": []args{
		{"tool": "write_file", "path": "b", "content": "1\n"}, {"tool": "write_file", "path": "a", "content": "2\n"},
	}})
	assertContains(t, reply.Structured.Notice, "Step 2 of 2 (write_file): The file's line endings were CRLF")
}

func TestLargeBatchStaysWithinTheBudget(t *testing.T) {
	reply := startServer(t, nil).mustCall("apply_changes", args{"changes": args{"tool": "write_file", "path": "a", "content": strings.Repeat("\t\"x\"\n", 50_000)}})
	if size := len(reply.Raw); size > 2*32_000 || size < 32_000 { // the text is sent twice
		t.Errorf("the reply has %d bytes", size)
	}
	const closingFence = "\n```\n"
	assertEqual(t, reply.Text[len(reply.Text)-len(closingFence):], closingFence)
	assertContains(t, reply.Content[len(reply.Content)-1].Text, "history with id")
}
