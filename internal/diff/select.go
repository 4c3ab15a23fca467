package diff

import (
	"bytes"
	"sort"

	"undofs/internal/text"
)

// Conversion is a change of a whole file's line endings. The zero value is no change.
type Conversion struct{ From, To string }

// FindConversion returns the conversion between two versions: every line ending that
// dominated before has been replaced by the one that after uses throughout.
func FindConversion(before, after []byte) Conversion {
	from, to := text.ListEndings(before), text.ListEndings(after)
	if len(from) == 0 || len(to) != 1 || from[0] == to[0] {
		return Conversion{}
	}
	return Conversion{from[0], to[0]}
}

// Apply returns data with every line ending replaced by To. The number of lines stays the same.
func (c Conversion) Apply(data []byte) []byte {
	if c.To == "" {
		return data
	}
	return bytes.ReplaceAll(text.NormalizeEndings(data), []byte("\n"), []byte(c.To))
}

// ApplyEdits returns before with only some of the edits that lead to after. They must be in order.
func ApplyEdits(before, after []byte, edits []Edit) []byte {
	oldLines, newLines := splitLines(before), splitLines(after)
	result, next := []byte{}, 0
	for _, edit := range edits {
		result = append(result, oldLines.slice(next, edit.OldStart)...)
		result = append(result, newLines.slice(edit.NewStart, edit.NewEnd)...)
		next = edit.OldEnd
	}
	return append(result, oldLines.slice(next, oldLines.len())...)
}

// MapRange returns the new lines that correspond to the old lines [start, end) under all the edits of a diff.
// The result includes the whole replacement of any edit that overlaps the range.
func MapRange(edits []Edit, start, end int) (newStart, newEnd int) {
	// shift maps a line that lies after edits[:count] and before the rest.
	shift := func(line, count int) int {
		if count == 0 {
			return line
		}
		return line - edits[count-1].OldEnd + edits[count-1].NewEnd
	}
	first := sort.Search(len(edits), func(i int) bool { return edits[i].OldEnd > start })
	newStart = shift(start, first)
	if first < len(edits) {
		newStart = min(newStart, edits[first].NewStart)
	}
	last := sort.Search(len(edits), func(i int) bool { return edits[i].OldStart >= end })
	newEnd = shift(end, last)
	if last > 0 {
		newEnd = max(newEnd, edits[last-1].NewEnd)
	}
	return min(newStart, newEnd), max(newStart, newEnd)
}
