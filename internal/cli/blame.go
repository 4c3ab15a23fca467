package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/journal/types"
)

func newBlameCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "blame PATH", Short: "Show the change that last wrote each line", Args: cobra.ExactArgs(1),
	}, e.withQuery(e.runBlame), "json")
}

func (e *env) runBlame(ctx context.Context, query types.Query) error {
	lines, err := e.journal.Blame(ctx, query.Boundary, query.FirstRoot())
	if err != nil {
		return err
	}
	if e.asJSON {
		return e.Out.WriteJSON(lines...)
	}
	table, prompts := terminal.Table{RightAligned: []int{0, 4}}, map[uint64]string{}
	for _, line := range lines {
		table.Add(append(e.formatAuthor(line), e.Out.Paint(terminal.Faint, strconv.Itoa(line.Line)), e.Out.Escape(line.Text))...)
		if line.Prompt != "" {
			prompts[line.Turn] = line.Prompt
		}
	}
	e.Page()
	for _, turn := range slices.Sorted(maps.Keys(prompts)) {
		e.Out.Println(e.formatTurnLine(turn, prompts[turn]))
	}
	if len(prompts) > 0 {
		e.Out.Println("")
	}
	table.Write(e.Out)
	return nil
}

// formatAuthor returns the cells for the change ID, age, session and turn of line.
func (e *env) formatAuthor(line types.BlamedLine) []string {
	switch {
	case line.Followed:
		return []string{"-", "", "git", ""}
	case line.Change == 0:
		return []string{"-", "", "", ""}
	}
	session, turn := e.formatSession(line.Session), ""
	if line.Uncertain {
		session += "?"
	}
	if line.Turn != 0 {
		turn = e.Out.Paint(terminal.Cyan, fmt.Sprint("turn ", line.Turn))
	}
	return []string{e.Out.Paint(terminal.Yellow, fmt.Sprint(line.Change)), e.formatAge(line.Time), session, turn}
}
