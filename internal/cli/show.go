package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"undofs/internal/cli/terminal"
	"undofs/internal/message"
	"undofs/journal/types"
)

func newShowCommand(e *env) *cobra.Command {
	return e.newCommand(&cobra.Command{
		Use: "show ID [PATH...]", Short: "Show one change and its diff", Args: cobra.MinimumNArgs(1), ValidArgsFunction: e.completeChanges,
	}, e.runShow, "json", "all")
}

func (e *env) runShow(ctx context.Context, args []string) error {
	id, err := parseID(args[0])
	if err != nil {
		return err
	}
	scope, err := e.resolveScope(ctx, args[1:])
	if err != nil {
		return err
	}
	change, err := e.journal.Change(ctx, scope, id)
	if err != nil {
		return err
	}
	if e.asJSON {
		return e.Out.WriteJSON(change)
	}
	e.Page()
	return e.printChange(ctx, change)
}

func (e *env) printChange(ctx context.Context, change *types.Change) error {
	heading := fmt.Sprint("change ", change.ID)
	if change.ID == 0 {
		heading = "command"
	}
	if status := message.FormatStatus(change); status != "" {
		heading += " (" + status + ")"
	}
	e.Out.Println(e.Out.Paint(terminal.Yellow, heading))
	var fields terminal.Table
	addField := func(label, value string) {
		if value = strings.TrimSpace(value); value != "" {
			fields.Add(label+":", e.Out.Escape(value))
		}
	}
	addField("Tool", message.QuoteName(change.Tool))
	addField("Session", message.QuoteName(change.Session)+" "+message.QuoteName(change.Client))
	addField("Time", change.Time.Local().Format("2006-01-02 15:04:05 -0700")+" ("+humanize.Time(change.Time)+")")
	for _, head := range change.Heads {
		addField("HEAD", message.FormatHead(head))
	}
	if change.Turn != 0 {
		addField("Turn", fmt.Sprint(change.Turn))
	}
	addField("Prompt", change.Prompt)
	addField("Command", change.Command)
	for _, note := range change.Notes {
		addField("Note", message.QuoteName(note))
	}
	fields.Write(e.Out)
	e.Out.Println("")
	for _, line := range e.formatSteps(change) {
		e.Out.Println("  " + line)
	}
	for _, file := range change.Files {
		if file.Followed {
			e.Out.Println("  " + e.formatFileLine(file) + " " + e.Out.Paint(terminal.Faint, "(followed HEAD)"))
		}
	}
	e.Out.Println("")
	diff := e.journal.DiffOf(change)
	return e.writePatch(ctx, diff, e.newDisplayStyle(diff))
}
