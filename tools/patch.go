package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"undofs/internal/message"
	"undofs/journal"
)

// boundedText stores whole lines while they fit, and then fails with [io.ErrShortWrite]. Each write must end with a newline.
type boundedText struct {
	text      strings.Builder
	remaining int // in bytes of JSON
}

func (b *boundedText) Write(p []byte) (n int, err error) {
	for line := range bytes.Lines(p) {
		b.remaining -= encodedLength(string(line))
		if b.remaining < 0 {
			return n, io.ErrShortWrite
		}
		b.text.Write(line)
		n += len(line)
	}
	return n, nil
}

// addDiff adds as many lines of a diff to a reply as limit allows, and reports whether all of them fit.
func (c *call) addDiff(r *reply, d *journal.Diff, limit int) (isComplete bool) {
	const maxNotes = 10
	patch := boundedText{remaining: limit}
	if c.tool.withholdsIgnored {
		message.WithholdIgnored(&patch, d, journal.PatchStyle{})
	}
	notes, err := d.WritePatch(c.ctx, &patch, journal.PatchStyle{})
	if text := patch.text.String(); text != "" {
		r.text += "\n" + strings.TrimSuffix(fenceDiff(text), "\n")
	}
	for _, note := range notes[:min(len(notes), maxNotes)] {
		r.addNotice("Note: " + note + ".")
	}
	if len(notes) > maxNotes {
		r.addNotice(fmt.Sprintf("There are %d more such notes.", len(notes)-maxNotes))
	}
	// A change has succeeded already, so a diff that cannot be shown is not an error.
	if err != nil && !errors.Is(err, io.ErrShortWrite) {
		r.addNotice("Note: the diff cannot be shown: " + message.AddHint(err).Error() + ".")
	}
	return patch.remaining >= 0
}

// describeFullDiffCommand says how to get all of a change's diff.
func describeFullDiffCommand(id uint64) string {
	return fmt.Sprintf("For one file's diff, call history with id %d and path; `undofs show %[1]d` in a shell prints it whole.", id)
}

// endWithDiff adds to a change's reply as much of its diff as the budget allows.
func (c *call) endWithDiff(r *reply, result *journal.Result) *reply {
	diff := result.Diff()
	pathCount := len(diff.Files)
	if c.addDiff(r, diff, min(c.remainingBudget(r), c.guaranteedTextCapacity()-len(r.text))-noticeBudget/2) {
		return r
	}
	r.continuation = fmt.Sprintf("The diff of %s is truncated. ", message.FormatCount(pathCount, "path"))
	if result.ID == 0 {
		r.continuation += "For the rest, repeat the dry run on fewer files."
	} else {
		r.continuation += describeFullDiffCommand(result.ID)
	}
	return r
}

// fenceDiff puts a diff in a Markdown code block whose fence is longer than any run of backticks in it.
func fenceDiff(diff string) string {
	longest := 2
	for _, rest, found := strings.Cut(diff, "```"); found; _, rest, found = strings.Cut(rest, "```") {
		afterRun := strings.TrimLeft(rest, "`")
		longest, rest = max(longest, len("```")+len(rest)-len(afterRun)), afterRun
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "diff\n" + diff + fence + "\n\n"
}
