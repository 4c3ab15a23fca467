package edit

import (
	"bytes"
	"iter"
	"unicode"

	"undofs/internal/text"
)

// A search finds the matches of one edit, as substrings of a normalized copy of the content.
type search struct {
	content []byte
	// view is content with LF for each lone CR that counts as a line ending. Offsets are unchanged.
	view             []byte
	oldText, newText []byte // with LF for CRLF
	overlapping      bool   // matches may overlap, which makes the edit ambiguous
	isCRLiteral      bool   // oldText has a lone CR, so an exact match needs that byte
	isTolerant       bool   // whole lines are compared without the whitespace around them
	findMatches      iter.Seq[text.Span]
}

func newSearch(content []byte, e Edit) *search {
	s := &search{content: content, view: content, overlapping: !e.ReplaceAll, isCRLiteral: text.HasLoneCR([]byte(e.OldText))}
	s.oldText, s.newText = text.ReplaceCRLFs([]byte(e.OldText)), text.ReplaceCRLFs([]byte(e.NewText))
	s.findMatches = s.findExactMatches
	if !s.isCRLiteral {
		s.view = text.ReplaceLoneCRs(content)
	}
	return s
}

func (s *search) ignoreWhitespace() {
	s.isTolerant, s.findMatches = true, s.findTolerantMatches
	s.oldText, s.newText = trimBOM(s.oldText), trimBOM(s.newText)
	if s.isCRLiteral {
		s.view, s.oldText, s.newText = text.ReplaceLoneCRs(s.content), text.ReplaceLoneCRs(s.oldText), text.ReplaceLoneCRs(s.newText)
	}
}

// maxListedMatches is the number of matches that an ambiguity error counts.
const maxListedMatches = 20

// findFirstMatches returns up to maxListedMatches+1 matches.
func (s *search) findFirstMatches() (matches []text.Span) {
	for match := range s.findMatches {
		if matches = append(matches, match); len(matches) > maxListedMatches {
			break
		}
	}
	return matches
}

// findExactMatches yields the spans that equal oldText when CRLF is treated as LF.
func (s *search) findExactMatches(yield func(text.Span) bool) {
	if len(s.oldText) == 0 { // the file is empty
		yield(text.Span{Start: len(s.view), End: len(s.view)})
		return
	}
	normalized := text.ReplaceCRLFs(s.view)
	// advance returns the offset in the view that is count bytes of normalized after offset.
	advance := func(offset, count int) int {
		for ; count > 0 && len(normalized) < len(s.view); count-- {
			if bytes.HasPrefix(s.view[offset:], []byte("\r\n")) {
				offset++
			}
			offset++
		}
		return offset + count
	}
	start, previous := 0, 0
	for index := range s.findIndexes(normalized, s.oldText, len(s.oldText)) {
		start, previous = advance(start, index-previous), index
		if !yield(text.Span{Start: start, End: advance(start, len(s.oldText))}) {
			return
		}
	}
}

// findTolerantMatches yields the runs of whole lines that equal those of oldText once trimmed.
// A run includes its last line ending if, and only if, oldText ends with one.
func (s *search) findTolerantMatches(yield func(text.Span) bool) {
	oldText, isTerminated := bytes.CutSuffix(s.oldText, []byte("\n"))
	normalized, pattern := trimLines(s.view), trimLines(oldText)
	// advance returns the offset in the view that is as many lines after offset as skipped has line endings.
	advance := func(offset int, skipped []byte) int {
		for range bytes.Count(skipped, []byte("\n")) {
			offset += len(cutFirstLine(s.view[offset:]))
		}
		return offset
	}
	start, previous := measureBOM(s.view), 0
	for index := range s.findIndexes(normalized, pattern, len(pattern)-len("\n")) {
		start, previous = advance(start, normalized[previous:index]), index
		lastStart := advance(start, oldText)
		lastLine := cutFirstLine(s.view[lastStart:])
		if !isTerminated {
			lastLine, _ = text.CutEnding(lastLine)
		} else if !bytes.HasSuffix(lastLine, []byte("\n")) {
			return
		}
		if !yield(text.Span{Start: start, End: lastStart + len(lastLine)}) {
			return
		}
	}
}

// findIndexes yields the indexes of pattern in data. Unless matches may overlap, they are at least minDistance apart.
func (s *search) findIndexes(data, pattern []byte, minDistance int) iter.Seq[int] {
	if s.overlapping {
		minDistance = 1
	}
	return func(yield func(int) bool) {
		for from := 0; ; from += minDistance {
			skipped := bytes.Index(data[from:], pattern)
			if from += skipped; skipped < 0 || !yield(from) {
				return
			}
		}
	}
}

// trimLines returns the lines of data without their surrounding whitespace, each between two LFs.
func trimLines(data []byte) []byte {
	trimmed := append(make([]byte, 0, len(data)+2), '\n')
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		trimmed = append(append(trimmed, bytes.TrimFunc(line, isSpace)...), '\n')
	}
	return trimmed
}

// cutFirstLine returns the first line of data, with its LF.
func cutFirstLine(data []byte) []byte {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	return data[:min(len(line)+1, len(data))]
}

// isSpace uses JavaScript's definition of whitespace, so that the same edits match as in the reference server.
func isSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }
