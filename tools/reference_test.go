package tools

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"undofs/internal/testing/treetest"
)

var update = flag.Bool("update", false, "rewrite the schema snapshots and docs/tools.md")

func assertFileEquals(t *testing.T, path, expected string) {
	t.Helper()
	if *update {
		treetest.Must(t, os.WriteFile(path, []byte(expected), 0o644))
	}
	got, err := os.ReadFile(path)
	treetest.Must(t, err)
	if difference := cmp.Diff(string(got), expected); difference != "" {
		t.Errorf("%s is out of date; run `go test ./tools -update`:\n%s", path, difference)
	}
}

func TestSchemasMatchTheirSnapshots(t *testing.T) {
	const budget = 19_000
	message, err := startServer(t, nil).Request("tools/list", args{})
	treetest.Must(t, err)
	if len(message.Result) > budget {
		t.Errorf("the tool list takes %d bytes, more than %d", len(message.Result), budget)
	}
	var list struct{ Tools []json.RawMessage }
	treetest.Must(t, json.Unmarshal(message.Result, &list))
	assertEqual(t, len(list.Tools), len(newAllTools()))
	for _, raw := range list.Tools {
		var named struct{ Name string }
		treetest.Must(t, json.Unmarshal(raw, &named))
		indented, err := json.MarshalIndent(raw, "", "  ")
		treetest.Must(t, err)
		assertFileEquals(t, filepath.Join("testdata", named.Name+".json"), string(indented)+"\n")
	}
}

func TestTheToolReferenceMatchesTheCode(t *testing.T) {
	const path, marker = "../docs/tools.md", "<!-- The rest is generated: go test ./tools -update -->\n"
	page, err := os.ReadFile(path)
	treetest.Must(t, err)
	introduction, _, _ := strings.Cut(string(page), marker)
	var b strings.Builder
	b.WriteString(introduction + marker)
	for _, tool := range Definitions() {
		fmt.Fprintf(&b, "\n### %s\n\n%s\n\n", tool.Name, escapeMarkdown(tool.Description))
		if tool.Name != "read_file" { // an alias
			describeArguments(&b, "", tool.InputSchema.(*jsonschema.Schema))
		}
	}
	assertFileEquals(t, path, strings.ReplaceAll(b.String(), "\n\n\n", "\n\n"))
}

func escapeMarkdown(text string) string { return strings.ReplaceAll(text, "*", `\*`) }

func describeArguments(b *strings.Builder, prefix string, object *jsonschema.Schema) {
	for _, name := range object.PropertyOrder {
		property, line := object.Properties[name], "`"+prefix+name+"`"
		if slices.Contains(object.Required, name) {
			line = "**" + line + "**"
		}
		if property.Description != "" {
			line += ": " + escapeMarkdown(property.Description)
		}
		b.WriteString("- " + line + "\n")
		if property.Items != nil {
			describeArguments(b, name+"[].", property.Items)
		}
	}
}
