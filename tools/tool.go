package tools

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/tools/internal/schema"
)

// toolInfo describes a tool.
type toolInfo struct {
	name, title, description string
	readOnly, idempotent     bool
	// returnsContents means that a read-only tool's result includes the contents of files.
	returnsContents bool
	// withholdsIgnored means that its diffs omit the contents of files that git ignores, as `undofs diff` does.
	withholdsIgnored bool
	// narrowHint tells the model how to request less when a reply is too large.
	narrowHint string
	// budgeted means that a reply is truncated to [replyBudget], and then ends with narrowHint.
	budgeted bool
	// commits means that the tool changes files through [call.commit].
	commits bool
}

type tool struct {
	toolInfo
	getInputSchema func() *jsonschema.Schema
	run            func(*call, schema.Arguments) (*reply, error)
	// newStep is set for a tool that can be a step of apply_changes.
	newStep func(schema.Arguments) (boundStep, error)
}

type label = schema.Label

// newTool returns a tool that binds its arguments to A and passes them to run.
func newTool[A any](info toolInfo, run func(*call, A) (*reply, error)) *tool {
	t := &tool{toolInfo: info, getInputSchema: sync.OnceValue(schema.For[A])}
	t.run = func(c *call, arguments schema.Arguments) (r *reply, err error) {
		var args A
		var notice string
		if info.readOnly {
			args, notice, err = schema.BindLoosely[A](t.getInputSchema(), arguments)
		} else {
			args, err = schema.Bind[A](t.getInputSchema(), arguments)
		}
		if err == nil {
			r, err = run(c, args)
		}
		if err != nil {
			return nil, err
		}
		r.notices = append(r.notices, c.notices...)
		return r.addNotice(notice), nil
	}
	return t
}

func newAllTools() []*tool {
	alias := newReadTextFileTool()
	alias.name, alias.title, alias.description = "read_file", "Read File (Deprecated)", "An older name of read_text_file."
	return []*tool{
		newReadTextFileTool(), alias, newReadMediaFileTool(), newReadMultipleFilesTool(),
		newWriteFileTool(), newAppendFileTool(), newEditFileTool(), newCreateDirectoryTool(),
		newMoveFileTool(), newCopyFileTool(), newDeleteFileTool(), newDeleteDirectoryTool(), newApplyChangesTool(),
		newListDirectoryTool(), newListDirectoryWithSizesTool(), newDirectoryTreeTool(),
		newGetFileInfoTool(), newListAllowedDirectoriesTool(), newSearchFilesTool(), newSearchContentTool(),
		newHistoryTool(), newUndoTool(), newRedoTool(), newCheckpointTool(),
	}
}

func findTool(tools []*tool, name string) *tool {
	if i := slices.IndexFunc(tools, func(t *tool) bool { return t.name == name }); i >= 0 {
		return tools[i]
	}
	return nil
}

func listToolNames(isSelected func(*tool) bool) (names []string) {
	for _, t := range newAllTools() {
		if isSelected(t) {
			names = append(names, t.name)
		}
	}
	return names
}

// ListContentTools returns the names of the read-only tools whose results include the contents of files.
func ListContentTools() []string {
	return listToolNames(func(t *tool) bool { return t.returnsContents })
}

// UnknownToolError means that Config.Disabled names no tool. Ignoring that would leave the intended tool enabled.
type UnknownToolError struct{ Name string }

func (e *UnknownToolError) Error() string {
	return fmt.Sprintf("there is no tool named %q to disable", e.Name)
}

// selectTools returns the tools that config offers.
func selectTools(config Config) ([]*tool, error) {
	tools, hidden := newAllTools(), slices.Clone(config.Disabled)
	for _, name := range hidden {
		if findTool(tools, name) == nil {
			return nil, &UnknownToolError{name}
		}
	}
	// Disabling a tool also disables the one that does a subset of its work.
	for name, subset := range map[string]string{"read_text_file": "read_file", "delete_file": "delete_directory"} {
		if slices.Contains(hidden, name) {
			hidden = append(hidden, subset)
		}
	}
	if config.NoUndoTools {
		hidden = append(hidden, "history", "undo", "redo", "checkpoint")
	}
	return slices.DeleteFunc(tools, func(t *tool) bool {
		return slices.Contains(hidden, t.name) || config.Rules.ReadOnly && !t.readOnly
	}), nil
}

// Definitions returns every tool as a client sees it, in the order of docs/tools.md.
func Definitions() (definitions []*mcp.Tool) {
	tools := newAllTools()
	for _, t := range tools {
		definitions = append(definitions, t.newDefinition(tools))
	}
	return definitions
}

// newDefinition returns t's entry in the tool list of a server that offers the given tools.
func (t *tool) newDefinition(enabled []*tool) *mcp.Tool {
	input := t.getInputSchema()
	if t.name == "apply_changes" {
		input = input.CloneSchemas()
		input.Properties["changes"].Items = newStepSchema(enabled)
	}
	definition := &mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description, InputSchema: input,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: t.readOnly, IdempotentHint: t.readOnly || t.idempotent,
			// Clients skip their approval for a tool that is not destructive, even in a read-only sandbox.
			DestructiveHint: new(t.changesFiles()), OpenWorldHint: new(false),
		},
	}
	switch {
	case t.name == "read_media_file": // its data is sent once, as content
	case t.name == "history":
		definition.OutputSchema = newOutputSchema("changes")
	case t.name == "undo" || t.name == "redo":
		definition.OutputSchema = newOutputSchema("change", "left")
	case t.changesFiles():
		definition.OutputSchema = newOutputSchema("change")
	default:
		definition.OutputSchema = newOutputSchema()
	}
	return definition
}

func (t *tool) changesFiles() bool { return !t.readOnly && t.name != "checkpoint" }
