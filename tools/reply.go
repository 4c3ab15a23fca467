package tools

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/journal"
	"undofs/journal/types"
)

// reply is a tool's result while it is being built.
type reply struct {
	text    string
	notices []string
	// continuation says how to get what the reply omits. It becomes the last notice.
	continuation string
	// unbudgeted is set when the arguments request more than [replyBudget] allows.
	unbudgeted bool
	change     uint64
	changes    []*types.Change // of history
	skipped    []types.Skipped // of undo and redo
	media      mcp.Content     // replaces all of the above
}

// output is the structured content of a result.
type output struct {
	Content string          `json:"content"`
	Change  uint64          `json:"change,omitzero"`
	Notice  string          `json:"notice,omitzero"`
	Changes []*types.Change `json:"changes,omitzero"`
	Skipped []types.Skipped `json:"left,omitzero"`
}

var getOutputSchema = sync.OnceValue(func() *jsonschema.Schema {
	// The fields of a change would double the size of the tool list, so docs/commands.md describes them.
	objects := &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "object"}}
	object, err := jsonschema.For[output](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]*types.Change](): objects, reflect.TypeFor[[]types.Skipped](): objects,
	}})
	if err != nil {
		panic(err) // the type is a constant of the program
	}
	object.AdditionalProperties, object.PropertyOrder = nil, nil
	return object
})

// newOutputSchema returns the schema of [output] with only content, notice and the named properties.
func newOutputSchema(names ...string) *jsonschema.Schema {
	object := getOutputSchema().CloneSchemas()
	maps.DeleteFunc(object.Properties, func(name string, _ *jsonschema.Schema) bool {
		return name != "content" && name != "notice" && !slices.Contains(names, name)
	})
	return object
}

// addResult adds a change's id and notices.
func (r *reply) addResult(result *journal.Result) *reply {
	r.change = result.ID
	r.notices = append(r.notices, result.Notices...)
	return r
}

func (r *reply) addNotice(text string) *reply {
	if text != "" {
		r.notices = append(r.notices, text)
	}
	return r
}

// toResult puts everything in both the text blocks and the structured
// content, since some clients show the model only the former and others only the latter.
func (r *reply) toResult() *mcp.CallToolResult {
	if r.media != nil {
		return &mcp.CallToolResult{Content: []mcp.Content{r.media}}
	}
	notice := strings.Join(r.notices, "\n")
	blocks := []mcp.Content{&mcp.TextContent{Text: r.text}}
	if r.change != 0 {
		blocks = append(blocks, &mcp.TextContent{Text: fmt.Sprintf("Recorded as change %d.", r.change)})
	}
	if notice != "" {
		blocks = append(blocks, &mcp.TextContent{Text: notice})
	}
	return &mcp.CallToolResult{
		Content:           blocks,
		StructuredContent: output{Content: r.text, Change: r.change, Notice: notice, Changes: r.changes, Skipped: r.skipped},
	}
}

func (c *call) newErrorResult(err error) *mcp.CallToolResult {
	limit := c.replyCapacity() / 8
	if c.tool.budgeted {
		limit = min(limit, replyBudget)
	}
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: truncateKeepingLastLine(err.Error(), limit)}}}
}
