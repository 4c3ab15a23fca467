package message

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"undofs/fsops"
	"undofs/journal/types"
)

// Formatter formats an undo's skipped paths and conflicts, with the commands that resolve them.
// The zero value suggests shell commands with absolute paths.
type Formatter struct {
	// ForTools suggests tool calls instead of shell commands.
	ForTools bool
	// Dir, if set, is the working directory of the suggested commands. Paths under it are made relative.
	Dir string
	// Flags are appended to every command.
	Flags []string
	// MaxListed is the maximum number of paths in one list, or 0 for no limit.
	MaxListed int
}

func (f Formatter) formatPath(path string) string { return QuoteName(MakeRelative(path, f.Dir)) }

// formatArgument returns the name of an undo's parameter as a tool argument or as a flag.
func (f Formatter) formatArgument(name string) string {
	if f.ForTools {
		return name
	}
	return "--" + name
}

// FormatUndoCommand returns the command or the tool call that reverts change id, or only its steps under path if that is set.
func (f Formatter) FormatUndoCommand(id uint64, path string, force bool) string {
	if f.ForTools {
		call := fmt.Sprintf(`undo {"id": %d`, id)
		if path != "" {
			call += `, "path": ` + QuoteJSON(path)
		}
		if force {
			call += `, "force": true`
		}
		return call + "}"
	}
	command := []string{"undo", strconv.FormatUint(id, 10)}
	if path != "" && (f.Dir == "" || !fsops.Within(f.Dir, path)) {
		command = append(command, "--path", MakeRelative(path, f.Dir))
	}
	if force {
		command = append(command, "--force")
	}
	if path != "" && f.Dir != "" && !fsops.Within(path, f.Dir) && !slices.Contains(f.Flags, "--all") {
		command = append(command, "--all")
	}
	return f.FormatCommand(command...)
}

// FormatCommand returns the undofs command with the given arguments, quoted for a shell.
func (f Formatter) FormatCommand(arguments ...string) string {
	return QuoteCommand(slices.Concat([]string{"undofs"}, arguments, f.Flags)...)
}

// FormatUndoError formats a conflict or an undo that skipped everything, with suggested commands. Other errors go to [AddHint].
func (f Formatter) FormatUndoError(err error) string {
	if conflicts, ok := errors.AsType[*types.ConflictError](err); ok {
		return f.describeConflicts(conflicts)
	}
	if all, ok := errors.AsType[*types.AllSkippedError](err); ok {
		return "Nothing that was selected can be reverted; no files changed.\n" + f.DescribeOutcome(all.UndoOutcome)
	}
	return AddHint(err).Error()
}

// MakeRelative returns path relative to dir if it is inside dir, and otherwise unchanged. An empty dir contains nothing.
func MakeRelative(path, dir string) string {
	if dir == "" || !fsops.Within(path, dir) {
		return path
	}
	return cmp.Or(filepath.FromSlash(fsops.Relative(path, dir)), ".")
}
