package tools

import (
	"bytes"
	"cmp"
	"slices"

	"undofs/internal/diff"
	"undofs/internal/edit"
	"undofs/internal/text"
	"undofs/journal"
)

type contentArguments struct {
	pathArgument
	Content string `json:"content"`
	encodingArgument
}

type dryRunArgument struct {
	DryRun bool `json:"dryRun,omitempty" jsonschema:"Show the diff and change nothing"`
}

func (a dryRunArgument) isDryRun() bool { return a.DryRun }

// maxCompared is the number of bytes of the old file that write_file inspects for its notices.
const maxCompared = 16 << 20

func newWriteFileTool() *tool {
	return newStepTool(toolInfo{
		name: "write_file", title: "Write File", idempotent: true,
		description: "Create a file and any missing directories, or overwrite a file without asking, with exactly this content. Can be undone.",
	}, func(p *planner, args contentArguments) (string, error) {
		old, err := p.plan.Peek(args.Path, maxCompared)
		if err != nil {
			return "", err
		}
		previous := p.fingerprints.get(old.Path)
		data, notices, err := text.Overwrite{Old: old.Head, ReadAs: previous.encoding, Text: []byte(args.Content), Label: args.Encoding}.Encode()
		if err != nil {
			return "", err
		}
		if previous.isStale(old) && !bytes.Equal(old.Head, data) {
			notices = append(notices, "The file had been edited since it was last read or written here, and this write replaces that edit. "+
				"The diff of this change shows it, and undoing the change restores it.")
		}
		p.notices = append(p.notices, notices...)
		p.setFingerprint(old.Path, hashFingerprint(data, cmp.Or(args.Encoding, previous.encoding)))
		return "Successfully wrote to " + args.Path, p.plan.Write(args.Path, data)
	})
}

func newAppendFileTool() *tool {
	return newStepTool(toolInfo{
		name: "append_file", title: "Append File",
		description: "Add text to the end of a file, creating it if necessary. No newline is added. Can be undone.",
	}, func(p *planner, args contentArguments) (string, error) {
		old, _ := p.plan.Peek(args.Path, 0) // Append reports the same error
		return "Successfully appended to " + args.Path, p.plan.Append(args.Path, func(head []byte) ([]byte, error) {
			addition, err := text.EncodeAppend(head, []byte(args.Content), args.Encoding)
			old.Head = head
			after := fingerprint{isKnown: true, size: old.Size + int64(len(addition))}
			if int64(len(head)) == old.Size {
				after = hashFingerprint(slices.Concat(head, addition), "")
			}
			p.updateFingerprint(old, after)
			return addition, err
		})
	})
}

func newEditFileTool() *tool {
	type replacement struct {
		OldText    string `json:"oldText" jsonschema:"Text in the file. It must match only once; add nearby lines until it does"`
		NewText    string `json:"newText"`
		ReplaceAll bool   `json:"replaceAll,omitempty" jsonschema:"Replace every match"`
	}
	type arguments struct {
		pathArgument
		Edits []replacement `json:"edits" jsonschema:"Applied in order; if one fails, none is"`
		dryRunArgument
		encodingArgument
	}
	return newStepTool(toolInfo{
		name: "edit_file", title: "Edit File",
		description: "Replace text in a file, and return the diff. Line endings and the indentation of whole lines need not match. Can be undone.",
	}, func(p *planner, args arguments) (diffText string, err error) {
		edits := make([]edit.Edit, len(args.Edits))
		for i, e := range args.Edits {
			edits[i] = edit.Edit(e)
		}
		err = p.plan.Edit(args.Path, func(path string, data []byte) ([]byte, error) {
			result, err := edit.Apply(data, edits, args.Encoding)
			if err != nil {
				return nil, err
			}
			diffText = fenceDiff(diff.Unified(path, result.Before, result.After))
			old := journal.File{Path: path, Exists: true, Size: int64(len(data)), Head: data}
			p.updateFingerprint(old, hashFingerprint(result.Data, ""))
			return result.Data, nil
		})
		return diffText, err
	})
}

func newCreateDirectoryTool() *tool {
	return newStepTool(toolInfo{
		name: "create_directory", title: "Create Directory", idempotent: true,
		description: "Create a directory and any missing parents. One that exists is left as it is.",
	}, func(p *planner, args pathArgument) (string, error) {
		return "Successfully created directory " + args.Path, p.plan.MakeDir(args.Path)
	})
}

type endpoints struct {
	Source      string `json:"source"`
	Destination string `json:"destination" jsonschema:"The new path, with the name. It must not exist"`
}

func newMoveFileTool() *tool {
	return newStepTool(toolInfo{
		name: "move_file", title: "Move File",
		description: "Move or rename a file, symlink or directory. It never overwrites. Can be undone.",
	}, func(p *planner, args endpoints) (string, error) {
		return "Successfully moved " + args.Source + " to " + args.Destination, p.plan.Move(args.Source, args.Destination)
	})
}

func newCopyFileTool() *tool {
	return newStepTool(toolInfo{
		name: "copy_file", title: "Copy File", idempotent: true,
		description: "Copy a file or a whole directory without reading it. It never overwrites. Can be undone.",
	}, func(p *planner, args endpoints) (string, error) {
		return "Successfully copied " + args.Source + " to " + args.Destination, p.plan.Copy(args.Source, args.Destination)
	})
}

func newDeleteFileTool() *tool {
	type arguments struct {
		pathArgument
		Recursive bool `json:"recursive,omitempty" jsonschema:"Delete a directory with its contents"`
	}
	return newStepTool(toolInfo{
		name: "delete_file", title: "Delete File", idempotent: true,
		description: "Delete a file, a symlink (not its target) or a directory. Everything is saved first, so it can be undone.",
	}, func(p *planner, args arguments) (string, error) {
		return "Successfully deleted " + args.Path, p.plan.Delete(args.Path, args.Recursive)
	})
}

func newDeleteDirectoryTool() *tool {
	return newStepTool(toolInfo{
		name: "delete_directory", title: "Delete Directory", idempotent: true,
		description: "Delete an empty directory. Can be undone.",
	}, func(p *planner, args pathArgument) (string, error) {
		return "Successfully deleted directory " + args.Path, p.plan.DeleteEmptyDir(args.Path)
	})
}
