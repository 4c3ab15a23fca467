package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/internal/testing/treetest"
)

func TestAFlattenedResultHasTheSameJSON(t *testing.T) {
	original := (&reply{text: "<a>\n\xff", change: 3, notices: []string{"note"}}).toResult()
	original.Meta = mcp.Meta{"key": "value"}
	handler := flattenTextResults(func(context.Context, string, mcp.Request) (mcp.Result, error) { return original, nil })
	flat, err := handler(t.Context(), "tools/call", &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{}})
	treetest.Must(t, err)
	actual, err := json.Marshal(flat.(*textResult))
	treetest.Must(t, err)
	expected, err := json.Marshal(original)
	treetest.Must(t, err)
	assertEqual(t, string(actual), string(expected))
}

// BenchmarkLargeFile is for profiling. Its client decodes nothing.
func BenchmarkLargeFile(b *testing.B) {
	const line = "\tif err := parse(\"some input\", &options); err != nil && count < limit {\n"
	content := strings.Repeat(line, 1<<20/len(line))
	for _, tool := range []string{"read_text_file", "write_file"} {
		b.Run(tool, func(b *testing.B) {
			h := startServer(b, tree{"a": content})
			var requests [2][]byte
			for i := range requests {
				arguments := args{"path": "a"}
				if tool == "write_file" {
					arguments["content"] = strings.ReplaceAll(content, "\n", fmt.Sprintln(i))
				}
				requests[i], _ = h.EncodeCall(tool, arguments)
			}
			for i := 0; b.Loop(); i++ {
				treetest.Must(b, h.Send(requests[i%2]))
				_, err := h.ReadLine()
				treetest.Must(b, err)
			}
		})
	}
}
