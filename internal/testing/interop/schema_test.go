//go:build linux

package interop

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// schema is the part of a JSON schema that decides which calls are valid.
type schema struct {
	Type       string
	Enum       []string
	Required   []string
	Items      *schema
	Properties map[string]*schema
}

type definition struct {
	Name, Title  string
	Annotations  map[string]any
	InputSchema  *schema
	OutputSchema *schema
}

func (s *serverProcess) listTools() map[string]definition {
	tools := map[string]definition{}
	for _, tool := range decodeResult[struct{ Tools []definition }](s.t, s.request("tools/list", args{})).Tools {
		tools[tool.Name] = tool
	}
	return tools
}

var (
	addedTools = []string{"delete_file", "delete_directory", "search_content", "apply_changes", "history", "undo", "redo", "checkpoint"}

	addedArguments = map[string][]string{
		"read_text_file": {"offset", "limit", "encoding"},
		"read_file":      {"offset", "limit", "encoding"},
		"write_file":     {"encoding"},
		"append_file":    {"encoding"},
		"edit_file":      {"encoding", "replaceAll"},
	}
)

// assertSameTools compares the names, titles, annotations and schemas of the standard tools.
func (p pair) assertSameTools() {
	p.t.Helper()
	expected, got := p.reference.listTools(), p.undofs.listTools()
	for name, tool := range got {
		if slices.Contains(addedTools, name) {
			continue
		}
		standard := expected[name]
		if name == "read_media_file" {
			standard.OutputSchema = nil // its data is sent once
		}
		if standard.Annotations["readOnlyHint"] == false {
			standard.Annotations["destructiveHint"] = true // so that clients ask before every write
		}
		added := append([]string{"change", "notice"}, addedArguments[name]...)
		ignored := cmpopts.IgnoreMapEntries(func(key string, _ *schema) bool { return slices.Contains(added, key) })
		if difference := cmp.Diff(standard, tool, ignored, cmpopts.EquateEmpty()); difference != "" {
			p.t.Errorf("%s (-reference +undofs):\n%s", name, difference)
		}
		delete(expected, name)
	}
	for name := range expected {
		p.t.Errorf("undofs lacks %s", name)
	}
}

func TestToolDefinitions(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, pair.assertSameTools)
}

func TestInvalidCalls(t *testing.T) {
	runInBothProtocolVersions(t, []string{work}, func(p pair) {
		p.assertSameErrorCode("tools/call", args{"name": "no_such_tool"})
		p.assertBothRefuse("read_text_file", args{})
		p.assertBothRefuse("read_text_file", args{"path": 7})
		p.assertBothRefuse("read_text_file", args{"path": "plain.txt", "head": -1})
		p.assertBothRefuse("read_text_file", args{"path": "plain.txt", "tail": 1.5})
		p.assertBothRefuse("read_multiple_files", args{"paths": []string{}})
		p.assertBothRefuse("write_file", newPathArguments("plain.txt"))
		p.assertBothRefuse("write_file", args{"path": "plain.txt", "content": args{}})
		p.assertBothRefuse("edit_file", args{"path": "plain.txt", "edits": []args{{"oldText": "one"}}})
		p.assertBothRefuse("list_directory_with_sizes", args{"path": work, "sortBy": "age"})
		p.assertBothRefuse("directory_tree", args{"path": work, "depth": 0})
		p.assertSame("read_text_file", args{"path": "plain.txt", "unknown": true})
		p.assertSameTrees()
	})
}
