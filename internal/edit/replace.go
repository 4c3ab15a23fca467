package edit

import (
	"bytes"
	"iter"
	"slices"

	"undofs/internal/text"
)

// A renderer gives an edit's new text the indentation and line endings of each match.
type renderer struct {
	*search
	oldLines, newLines [][]byte
	suffixStart        int // the index of the first of the new lines that also end oldLines
	indenter           indenter

	// The end of the line in which the previous match ended, and its ending. Many matches can share one long line.
	lineEnd    int
	lineEnding []byte
}

// renderReplacements yields each match with its new text. firstMatches is the result of [search.findFirstMatches].
func (s *search) renderReplacements(firstMatches []text.Span) iter.Seq2[text.Span, []byte] {
	matches := slices.Values(firstMatches)
	if len(firstMatches) > maxListedMatches {
		matches = s.findMatches
	}
	return func(yield func(text.Span, []byte) bool) {
		r := renderer{search: s, oldLines: bytes.Split(s.oldText, []byte("\n")), newLines: bytes.Split(s.newText, []byte("\n"))}
		r.suffixStart = len(r.newLines) - countCommonSuffix(r.oldLines, r.newLines)
		if s.isTolerant {
			r.indenter = indenter{edit: detectIndentStyle(s.oldText, s.newText), file: detectIndentStyle(trimBOM(s.view))}
		}
		for match := range matches {
			if !yield(match, r.keepBOM(match, r.render(match))) {
				return
			}
		}
	}
}

// countCommonSuffix counts the lines that end both texts, apart from those that start both.
func countCommonSuffix(old, updated [][]byte) (n int) {
	for len(old) > 0 && len(updated) > 0 && bytes.Equal(old[0], updated[0]) {
		old, updated = old[1:], updated[1:]
	}
	for n < min(len(old), len(updated)) && bytes.Equal(old[len(old)-1-n], updated[len(updated)-1-n]) {
		n++
	}
	return n
}

// render pairs each new line with the matched line in its position, or else the last one.
func (r *renderer) render(match text.Span) (rendered []byte) {
	if !r.isTolerant && len(r.newLines) == 1 {
		return r.newText
	}
	matchedLines, endings := r.splitMatch(match)
	for i, line := range r.newLines {
		if paired := min(i, len(matchedLines)-1); r.isTolerant {
			line = r.indenter.reindent(line, r.oldLines[paired], matchedLines[paired])
		}
		if len(rendered) > maxResultSize { // the caller refuses it
			break
		}
		rendered = append(rendered, line...)
		if i == len(r.newLines)-1 {
			break
		}
		if i >= r.suffixStart { // unchanged lines keep their own endings
			i += len(r.oldLines) - len(r.newLines)
		}
		rendered = append(rendered, endings[min(i, len(endings)-1)]...)
	}
	return rendered
}

// splitMatch returns the text and the ending of each matched line. The last ending may lie after the match.
func (r *renderer) splitMatch(match text.Span) (lines, endings [][]byte) {
	offset := match.Start
	for line := range bytes.Lines(r.view[match.Start:match.End]) {
		body, ending := text.CutEnding(r.content[offset:][:len(line)])
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		lines, endings = append(lines, body), append(endings, ending)
		offset += len(line)
	}
	if offset == match.End && len(lines) > 0 && bytes.HasSuffix(r.oldText, []byte("\n")) {
		return lines, endings
	}
	if r.lineEnding == nil || match.End >= r.lineEnd && r.lineEnd < len(r.view) {
		r.lineEnd = match.End + len(cutFirstLine(r.view[match.End:]))
		if _, r.lineEnding = text.CutEnding(r.content[match.End:r.lineEnd]); len(r.lineEnding) == 0 {
			r.lineEnding = []byte(text.FindDominantEnding(r.content))
		}
	}
	return append(lines, r.view[offset:match.End]), append(endings, r.lineEnding)
}

// keepBOM adjusts the new text of a match at the start of the file. A byte order mark is invisible, so it is easily
// copied into one text and not the other. The file keeps exactly one, unless removing it is all that the edit does.
func (r *renderer) keepBOM(match text.Span, newText []byte) []byte {
	bomLength := measureBOM(r.content)
	if bomLength == 0 || match.Start > bomLength || measureBOM(r.oldText) > 0 && bytes.Equal(trimBOM(r.oldText), r.newText) {
		return newText
	}
	return slices.Concat(r.content[match.Start:bomLength], trimBOM(newText))
}
