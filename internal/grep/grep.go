package grep

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"undofs/internal/text"
)

// A Pattern is a compiled search. It is safe for concurrent use.
type Pattern struct {
	re        *regexp.Regexp
	prefilter prefilter
	nonASCII  bool
}

// A Line is a matching line or one of its context.
type Line struct {
	Number int
	Text   []byte // without its terminator; aliases the searched data
	Match  bool   // false for a context line
}

// Compile parses an RE2 pattern, or takes it as plain text if literal is set.
func Compile(pattern string, literal, ignoreCase bool) (*Pattern, error) {
	if literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	flags, prefix := syntax.Perl, ""
	if ignoreCase {
		flags |= syntax.FoldCase
		prefix = "(?i)"
	}
	tree, err := syntax.Parse(pattern, flags)
	if err != nil {
		return nil, wrapSyntaxError(err)
	}
	if needsNewline(tree) {
		return nil, errors.New("the pattern contains a line break, but lines are matched one at a time: search for one line and use `context`")
	}
	re, err := regexp.Compile(prefix + pattern)
	if err != nil {
		return nil, wrapSyntaxError(err)
	}
	return &Pattern{re: re, prefilter: newPrefilter(tree), nonASCII: hasNonASCII(tree)}, nil
}

func wrapSyntaxError(err error) error {
	return fmt.Errorf("%w (patterns are RE2, which has no lookaround or backreferences; set `literal` to search for plain text)", err)
}

func needsNewline(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, needsNewline)
	default:
		return false
	}
}

// HasNonASCII reports whether the pattern requires non-ASCII characters, whose bytes depend on a file's encoding.
func (p *Pattern) HasNonASCII() bool { return p.nonASCII }

func hasNonASCII(re *syntax.Regexp) bool {
	// A class that has U+FFFD, such as [^a], matches any invalid byte too.
	for bounds := range slices.Chunk(re.Rune, 2) {
		if re.Op == syntax.OpCharClass && bounds[0] <= utf8.RuneError && utf8.RuneError <= bounds[1] {
			return false
		}
	}
	isBeyond := func(r rune) bool { return r >= utf8.RuneSelf }
	return slices.ContainsFunc(re.Rune, isBeyond) || slices.ContainsFunc(re.Sub, hasNonASCII)
}

// Search returns the first limit matching lines of data, with up to context lines on each side,
// in order and each once. The last context stops short of a match beyond the limit.
// Line terminators (LF or CRLF) and a byte order mark are no part of a line.
func (p *Pattern) Search(data []byte, context, limit int) (lines []Line) {
	data = bytes.TrimPrefix(data, []byte(text.BOM))
	offset, number, trailing := 0, 1, 0 // of the next line, and the context that the last match still needs
	addLine := func(isMatch bool) {
		var line []byte
		line, offset = readLine(data, offset)
		lines = append(lines, Line{Number: number, Text: line, Match: isMatch})
		number++
	}
	addTrailingContext := func(end int) {
		for ; trailing > 0 && offset < end; trailing-- {
			addLine(false)
		}
	}
	for match := range p.prefilter.findCandidates(data) {
		if line, _ := readLine(data, match); !p.re.Match(line) {
			continue
		}
		addTrailingContext(match)
		if limit == 0 {
			return lines
		}
		start := offset + RewindLines(data[offset:match], context)
		number += bytes.Count(data[offset:start], []byte("\n"))
		for offset = start; offset < match; {
			addLine(false)
		}
		addLine(true)
		trailing, limit = context, limit-1
	}
	addTrailingContext(len(data))
	return lines
}

// RewindLines returns the offset of the last count lines of data, which ends with a complete line.
func RewindLines(data []byte, count int) int {
	for ; count > 0 && len(data) > 0; count-- {
		data = data[:bytes.LastIndexByte(data[:len(data)-1], '\n')+1]
	}
	return len(data)
}

// readLine returns the line that begins at start, and where the next one does.
func readLine(data []byte, start int) (line []byte, next int) {
	line, rest, isTerminated := bytes.Cut(data[start:], []byte("\n"))
	if isTerminated {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	return line, len(data) - len(rest)
}
