package tools

import (
	"errors"
	"fmt"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"

	"undofs/internal/message"
	"undofs/tools/internal/schema"
)

func newApplyChangesTool() *tool {
	type arguments struct {
		Changes []schema.Arguments `json:"changes" min:"1" jsonschema:"Each has tool, and that tool's arguments"`
		dryRunArgument
	}
	return newTool(toolInfo{
		name: "apply_changes", title: "Apply Changes", commits: true, budgeted: true,
		narrowHint: "history with id and path shows one file at a time; to preview more, send fewer steps.",
		description: "Make several writes, edits, appends, moves, copies, deletes and new directories as one change: all happen or none. " +
			"Each step sees the ones before it. Returns the whole diff. One undo reverts it all.",
	}, func(c *call, args arguments) (*reply, error) {
		r := &reply{text: fmt.Sprintf("Successfully applied %s.", message.FormatCount(len(args.Changes), "step"))}
		if args.DryRun {
			r.text = fmt.Sprintf("Dry run of %s: nothing was changed.", message.FormatCount(len(args.Changes), "step"))
		}
		result, err := c.commit(r, args.DryRun, func(p *planner) error {
			for i, change := range args.Changes {
				name, _ := change["tool"].(string)
				position, earlier := fmt.Sprintf("%d of %d (%.80s)", i+1, len(args.Changes), name), len(p.notices)
				if err := c.addStep(p, findTool(c.tools, name), change, args.DryRun); err != nil {
					return fmt.Errorf("Nothing was changed: step %s failed: %w", position, err)
				}
				for i := earlier; i < len(p.notices); i++ {
					p.notices[i] = "Step " + position + ": " + p.notices[i]
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		return c.endWithDiff(r, result), nil
	})
}

// addStep adds one item of the changes argument to a plan. t is the tool that it names, or nil.
func (c *call) addStep(p *planner, t *tool, change schema.Arguments, dryRun bool) error {
	if t == nil || t.newStep == nil {
		return fmt.Errorf("tool must be one of %v", newStepSchema(c.tools).Properties["tool"].Enum)
	}
	arguments := maps.Clone(change) // the plan may be built again
	delete(arguments, "tool")
	step, err := t.newStep(arguments)
	if err != nil {
		return err
	}
	if step.dryRun && !dryRun {
		return errors.New("dryRun applies to the whole call, not to a step")
	}
	_, err = step.add(p)
	return err
}

// newStepSchema returns the schema of a step: a tool's name, and the arguments of every tool that can be a step.
func newStepSchema(tools []*tool) *jsonschema.Schema {
	name := &jsonschema.Schema{Type: "string"}
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{"tool": name}, Required: []string{"tool"}}
	for _, t := range tools {
		if t.newStep != nil {
			name.Enum = append(name.Enum, t.name)
			maps.Copy(object.Properties, t.getInputSchema().CloneSchemas().Properties)
		}
	}
	delete(object.Properties, "dryRun")
	for property := range schema.Walk(object) {
		property.Description = "" // each tool's own schema has it
	}
	return object
}
