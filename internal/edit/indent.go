package edit

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"
)

// An indentStyle describes how a text is indented.
type indentStyle struct {
	hasTabs    bool
	spaceWidth int // the narrowest indentation that has no tab, or 0
}

func detectIndentStyle(texts ...[]byte) (s indentStyle) {
	for line := range bytes.Lines(bytes.Join(texts, []byte("\n"))) {
		indent, body := cutIndent(line)
		switch width := utf8.RuneCount(indent); {
		case width == 0 || len(body) == 0:
		case countTabs(indent) > 0:
			s.hasTabs = true
		case s.spaceWidth == 0 || width < s.spaceWidth:
			s.spaceWidth = width
		}
	}
	return s
}

// An indenter translates an edit's changes of indentation to the file's style.
type indenter struct{ edit, file indentStyle }

// reindent gives newLine the indentation of fileLine, changed as it changes from oldLine to newLine.
// If the edit is in the file's style, the change counts characters. Otherwise a tab is one level and a space is one column.
func (in indenter) reindent(newLine, oldLine, fileLine []byte) []byte {
	const defaultLevelWidth = 4
	updated, body := cutIndent(newLine)
	if len(body) == 0 {
		return newLine
	}
	old, _ := cutIndent(oldLine)
	indent, _ := cutIndent(fileLine)
	growth, tabGrowth := utf8.RuneCount(updated)-utf8.RuneCount(old), countTabs(updated)-countTabs(old)
	isSpaceFile := !in.file.hasTabs && in.file.spaceWidth > 0
	isNested := bytes.HasPrefix(old, updated) || bytes.HasPrefix(updated, old)
	var added []byte
	changesTabs := growth == tabGrowth
	switch hasTabs := countTabs(old)+countTabs(updated) > 0; {
	case !hasTabs && !in.file.hasTabs || hasTabs && isNested && !isSpaceFile:
		added = updated[len(dropLastRunes(updated, growth)):]
	case isSpaceFile:
		growth += tabGrowth * (in.file.spaceWidth - 1)
		added = bytes.Repeat([]byte(" "), min(max(0, growth), maxResultSize))
	default:
		levelWidth := cmp.Or(in.edit.spaceWidth, defaultLevelWidth)
		growth = (growth + tabGrowth*(levelWidth-1)) / levelWidth
		added, changesTabs = bytes.Repeat([]byte("\t"), max(0, growth)), true
	}
	var alignment []byte // the spaces after the tabs
	if end := bytes.LastIndexByte(indent, '\t') + 1; changesTabs && end > 0 {
		indent, alignment = indent[:end], indent[end:]
	}
	return slices.Concat(dropLastRunes(indent, -growth), added, alignment, body)
}

func cutIndent(line []byte) (indent, body []byte) {
	body = bytes.TrimLeftFunc(line, isSpace)
	return line[:len(line)-len(body)], body
}

func countTabs(indent []byte) int { return bytes.Count(indent, []byte("\t")) }

func dropLastRunes(indent []byte, count int) []byte {
	runes := bytes.Runes(indent)
	return []byte(string(runes[:max(0, len(runes)-max(0, count))]))
}
