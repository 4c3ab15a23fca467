package diff

import (
	"bytes"
	"fmt"

	"undofs/internal/text"
)

// Hunk is a group of nearby edits with the unchanged lines around them. Its
// numbers are those of an "@@" header: lines count from 1, and a side with no
// lines starts at the line before the hunk.
type Hunk struct {
	OldStart, OldLines, NewStart, NewLines int
	Lines                                  []Line
}

// Line is one line of a Hunk.
type Line struct {
	Op   byte   // ' ', '-' or '+'
	Text []byte // with its terminator, if it has one
}

// Hunks groups the edits, with up to context unchanged lines on each side.
// Hunks that would touch are one.
func (d Diff) Hunks(context int) (hunks []Hunk) {
	for rest := d.edits; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].OldStart-rest[n-1].OldEnd-context <= context {
			n++
		}
		hunks = append(hunks, d.buildHunk(rest[:n], context))
		rest = rest[n:]
	}
	return hunks
}

func (d Diff) buildHunk(edits []Edit, context int) Hunk {
	whole := joinEdits(edits[0], edits[len(edits)-1])
	leading, trailing := min(context, whole.OldStart), min(context, d.oldLines.len()-whole.OldEnd)
	h := Hunk{OldLines: leading + whole.removed() + trailing, NewLines: leading + whole.added() + trailing}
	h.OldStart, h.NewStart = whole.OldStart-leading+min(h.OldLines, 1), whole.NewStart-leading+min(h.NewLines, 1)
	addLines := func(op byte, lines tokens, from, to int) {
		for i := from; i < to; i++ {
			h.Lines = append(h.Lines, Line{op, lines.at(i)})
		}
	}
	next := whole.OldStart - leading
	for _, edit := range edits {
		addLines(' ', d.oldLines, next, edit.OldStart)
		addLines('-', d.oldLines, edit.OldStart, edit.OldEnd)
		addLines('+', d.newLines, edit.NewStart, edit.NewEnd)
		next = edit.OldEnd
	}
	addLines(' ', d.oldLines, next, next+trailing)
	return h
}

// writeLines writes the lines of a patch, which always end in LF. Unless exact is set, a lone CR counts as a line ending.
func (h Hunk) writeLines(out *bytes.Buffer, exact bool) {
	for _, line := range h.Lines {
		out.WriteByte(line.Op)
		out.Write(line.Text)
		switch {
		case bytes.HasSuffix(line.Text, []byte("\n")):
		case exact || endsMidLine(line.Text):
			out.WriteString("\n\\ No newline at end of file\n")
		default:
			out.WriteByte('\n')
		}
	}
}

// Unified returns the diff that edit_file shows, in the format of the npm
// package "diff". It is for reading: CRLF and CR are compared and shown as LF.
func Unified(path string, before, after []byte) string {
	const (
		context = 4
		rule    = "==================================================================="
	)
	var out bytes.Buffer
	fmt.Fprintf(&out, "Index: %[1]s\n%[2]s\n--- %[1]s\toriginal\n+++ %[1]s\tmodified\n", path, rule)
	before, after = text.NormalizeEndings(before), text.NormalizeEndings(after)
	head, tail := measureSharedEnds(before, after)
	skipped := bytes.Count(before[:head], []byte("\n"))
	for _, h := range Lines(before[head:len(before)-tail], after[head:len(after)-tail]).Hunks(context) {
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n", skipped+h.OldStart, h.OldLines, skipped+h.NewStart, h.NewLines)
		h.writeLines(&out, true)
	}
	return out.String()
}
