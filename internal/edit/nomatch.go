package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"undofs/internal/text"
)

// Limits on the text that a no-match error compares and quotes.
const (
	maxComparedLines = 2_000_000
	quotedContext    = 2
	quotedLines      = 30
	quotedLineLength = 500
	quotedOldLength  = 20_000
)

// newNoMatchError explains an edit that matches nowhere, in the reference server's format, with enough
// of the file for the caller to correct it.
func (d *document) newNoMatchError(oldText, position string) error {
	content, normalized := text.NormalizeEndings(trimBOM(d.content)), text.NormalizeEndings([]byte(oldText))
	paragraphs := slices.Concat([]string{
		fmt.Sprintf("Could not find exact match for %s. oldText must match the file's text exactly; only line endings, "+
			"and leading and trailing whitespace on whole lines, may differ. No edits were applied.", position),
		"oldText:\n" + truncateRunes([]byte(oldText), quotedOldLength),
	}, describeNormalizationMismatch(content, normalized), d.describeClosestText(content, normalized))
	if d.ambiguity != text.Unambiguous {
		paragraphs = append(paragraphs, "The file is not valid UTF-8. To match its non-ASCII text, pass its `encoding`.")
	}
	return errors.New(strings.Join(paragraphs, "\n\n"))
}

func (d *document) describeClosestText(content, oldText []byte) []string {
	const hint = "Read the file and copy oldText from it exactly."
	if len(content) == 0 {
		return []string{"The file is empty."}
	}
	if bytes.Count(content, []byte("\n")) > maxComparedLines {
		return []string{"The file has too many lines to search for the closest text. " + hint}
	}
	lines, oldLines := bytes.Split(bytes.TrimSuffix(content, []byte("\n")), []byte("\n")), bytes.Split(oldText, []byte("\n"))
	best := findClosestLines(lines, oldLines)
	if best < 0 {
		return []string{"No line of the file resembles oldText. " + hint}
	}
	start := max(0, best-quotedContext)
	end := min(len(lines), best+len(oldLines)+quotedContext, start+quotedLines)
	excerpt := fmt.Sprintf("Closest text in the file (lines %d-%d of %d%s):", start+1, end, len(lines), d.lineNumberNote)
	for i := start; i < end; i++ {
		excerpt += fmt.Sprintf("\n%d: %s", i+1, truncateRunes(lines[i], quotedLineLength))
	}
	closest := slices.Concat(lines[best:min(len(lines), best+len(oldLines))]...)
	return slices.Concat([]string{excerpt, describeFirstDifference(lines, oldLines, best)}, describeConfusables(closest, oldText),
		[]string{"Retry with oldText copied exactly from the file, without the line-number prefixes."})
}

// describeFirstDifference compares oldLines with the lines from index start on. Since they match nowhere,
// either a line differs or the file ends first. Quoting shows tabs, trailing spaces and invisible characters.
func describeFirstDifference(lines, oldLines [][]byte, start int) string {
	for i, oldLine := range oldLines[:min(len(oldLines), len(lines)-start)] {
		if line := lines[start+i]; !bytes.Equal(bytes.TrimFunc(oldLine, isSpace), bytes.TrimFunc(line, isSpace)) {
			return fmt.Sprintf("First difference, oldText line %d against file line %d:\n  oldText: %q\n  file:    %q",
				i+1, start+i+1, truncateRunes(oldLine, quotedLineLength), truncateRunes(line, quotedLineLength))
		}
	}
	i := min(len(lines)-start, len(oldLines)-1)
	return fmt.Sprintf("oldText line %d (%q) runs past the end of the file, which ends at line %d.",
		i+1, truncateRunes(oldLines[i], quotedLineLength), len(lines))
}

// truncateRunes returns up to limit characters of data, with U+FFFD for invalid bytes.
func truncateRunes(data []byte, limit int) string {
	shown := strings.ToValidUTF8(fmt.Sprintf("%.*s", limit, data), "\uFFFD")
	if length := utf8.RuneCount(data); length > limit {
		shown += fmt.Sprintf(" [... truncated from %d characters]", length)
	}
	return shown
}
