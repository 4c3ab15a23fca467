package diff

import (
	"bytes"
	"cmp"
	"strings"

	"undofs/internal/text"
)

// reformatting is a change of whitespace that holds for a whole file.
type reformatting struct {
	// Each leading oldUnit became newUnit. Both are empty if the indentation is unchanged.
	oldUnit, newUnit string
	// ending replaced every line ending. It is empty if the endings are unchanged.
	ending string
	// finalEnding was added to the last line, which had none.
	finalEnding string
}

// detectReformatting returns the changes of indentation and of line endings that hold
// for every line that ours has kept from base. A change with any exception is omitted,
// and so remains an ordinary edit of the lines that it affects.
func detectReformatting(base, ours, theirs tokens) (format reformatting) {
	candidate := reformatting{oldUnit: findIndentUnit(base, theirs), newUnit: findIndentUnit(ours)}
	candidate.ending = text.FindDominantEnding(ours.data)
	mayIndent := candidate.oldUnit != candidate.newUnit && candidate.oldUnit != "" && candidate.newUnit != ""
	hasCR := bytes.ContainsRune(base.data, '\r') || bytes.ContainsRune(ours.data, '\r')
	if !mayIndent && !hasCR && !endsMidLine(base.data) {
		return format
	}
	var indentChanged, endingChanged bool
	indentHolds, endingHolds := mayIndent, true
	forEachKeptLine(base, ours, func(oldLine, newLine []byte) {
		oldText, oldEnding := text.CutEnding(oldLine)
		newText, newEnding := text.CutEnding(newLine)
		switch {
		case len(newEnding) == 0:
		case len(oldEnding) == 0:
			format.finalEnding = candidate.ending
		default:
			endingHolds = endingHolds && string(newEnding) == candidate.ending
			endingChanged = endingChanged || !bytes.Equal(oldEnding, newEnding)
		}
		oldIndent, body := cutIndent(oldText)
		if newIndent, _ := cutIndent(newText); len(body) > 0 {
			indentHolds = indentHolds && candidate.mapIndent(oldIndent) == newIndent
			indentChanged = indentChanged || oldIndent != newIndent
		}
	})
	if indentHolds && indentChanged {
		format.oldUnit, format.newUnit = candidate.oldUnit, candidate.newUnit
	}
	if endingHolds && endingChanged {
		format.ending = candidate.ending
	}
	return format
}

// forEachKeptLine calls visit with the lines that base and ours share if indentation and endings are disregarded.
func forEachKeptLine(base, ours tokens, visit func(oldLine, newLine []byte)) {
	oldIndex, newIndex := 0, 0
	for _, edit := range append(Lines(stripLayout(base), stripLayout(ours)).Edits(), Edit{OldStart: base.len()}) {
		for ; oldIndex < edit.OldStart; oldIndex++ {
			visit(base.at(oldIndex), ours.at(newIndex))
			newIndex++
		}
		oldIndex, newIndex = edit.OldEnd, edit.NewEnd
	}
}

// stripLayout returns lines without their indentation, each ending in LF.
func stripLayout(lines tokens) []byte {
	stripped := make([]byte, 0, len(lines.data)+1)
	for i := range lines.len() {
		line, _ := text.CutEnding(lines.at(i))
		_, body := cutIndent(line)
		stripped = append(append(stripped, body...), '\n')
	}
	return stripped
}

// apply returns lines reformatted. It keeps their number.
func (f reformatting) apply(lines tokens) tokens {
	result := tokens{data: make([]byte, 0, len(lines.data)), bounds: make([]int, 1, len(lines.bounds))}
	for i := range lines.len() {
		line, ending := text.CutEnding(lines.at(i))
		indent, body := cutIndent(line)
		if len(body) > 0 {
			indent = f.mapIndent(indent)
		}
		result.data = append(append(result.data, indent...), body...)
		if len(ending) > 0 {
			result.data = append(result.data, cmp.Or(f.ending, string(ending))...)
		} else {
			result.data = append(result.data, f.finalEnding...)
		}
		result.bounds = append(result.bounds, len(result.data))
	}
	return result
}

// mapIndent replaces the leading units of indent, and keeps any alignment that follows them.
func (f reformatting) mapIndent(indent string) string {
	depth := 0
	for f.oldUnit != "" && strings.HasPrefix(indent, f.oldUnit) {
		indent = indent[len(f.oldUnit):]
		depth++
	}
	return strings.Repeat(f.newUnit, depth) + indent
}

// findIndentUnit returns the shortest indentation in files. A single space does not
// count, since it aligns the lines of a block comment.
func findIndentUnit(files ...tokens) (unit string) {
	for _, lines := range files {
		for i := range lines.len() {
			line, _ := text.CutEnding(lines.at(i))
			indent, body := cutIndent(line)
			if len(body) > 0 && indent != "" && indent != " " && (unit == "" || len(indent) < len(unit)) {
				unit = indent
			}
		}
	}
	return unit
}

func cutIndent(line []byte) (indent string, body []byte) {
	body = bytes.TrimLeft(line, " \t")
	return string(line[:len(line)-len(body)]), body
}
