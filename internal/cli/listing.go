package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal/types"
)

// truncateTitle returns as much of a prompt or a command as fits on a line of out after usedColumns.
func truncateTitle(out *terminal.Stream, text string, usedColumns int) string {
	const pipeColumns, minColumns = 200, 24
	if out.Width == 0 {
		return message.FormatTitle(text, pipeColumns)
	}
	return message.FormatTitle(text, max(out.Width-usedColumns, minColumns))
}

func (e *env) formatTurnLine(turn uint64, prompt string) string {
	name := fmt.Sprint("turn ", turn)
	prompt = truncateTitle(e.Out, prompt, len(name)+2)
	return strings.TrimSpace(e.Out.Paint(terminal.Yellow, name) + "  " + e.Out.Paint(terminal.Bold, prompt))
}

func (e *env) formatAge(at time.Time) string { return e.Out.Paint(terminal.Faint, humanize.Time(at)) }

func (e *env) formatSession(id string) string {
	return e.Out.Paint(terminal.Purple, message.FormatSession(id))
}

func (e *env) formatClient(client string) string {
	return e.Out.Paint(terminal.Blue, message.Truncate(message.QuoteName(client), 24))
}

// actionLetters are the status letters of git.
var actionLetters = map[types.Action]string{
	types.Created: "A", types.Modified: "M", types.Deleted: "D", types.Moved: "R", types.Unchanged: "=",
}

var letterStyles = map[string]terminal.Style{"A": terminal.Green, "M": terminal.Yellow, "D": terminal.Red, "R": terminal.Cyan}

// formatSteps returns a line for each of change's ref updates and files, except the files that followed HEAD.
func (e *env) formatSteps(change *types.Change) (lines []string) {
	for _, ref := range change.Refs {
		lines = append(lines, e.Out.Paint(terminal.Blue, "git:")+" "+e.Out.Escape(message.FormatRef(ref, e.cwd)))
	}
	for _, file := range change.Files {
		if !file.Followed {
			lines = append(lines, e.formatFileLine(file))
		}
	}
	return lines
}

func (e *env) formatFileLine(file types.FileChange) string {
	if file.Unsaved {
		phrases := message.ListSideEffects(types.SideEffects{Unsaved: []string{file.Path}}, e.cwd)
		return e.Out.Paint(terminal.Red, "!") + " " + phrases[0]
	}
	if file.RepositoryRemoved {
		file = types.FileChange{Path: file.RepositoryPath, Action: types.Deleted}
	}
	name := e.formatPath(file.Path)
	if file.From != "" {
		name = e.formatPath(file.From) + " -> " + name
	}
	letter := actionLetters[file.Action]
	line := e.Out.Paint(letterStyles[letter], letter) + " " + e.Out.Escape(name)
	if file.Added > 0 {
		line += " " + e.Out.Paint(terminal.Green, "+"+strconv.Itoa(file.Added))
	}
	if file.Removed > 0 {
		line += " " + e.Out.Paint(terminal.Red, "-"+strconv.Itoa(file.Removed))
	}
	return line
}
