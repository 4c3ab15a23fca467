package view

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"undofs/internal/diff"
)

// Options adjust how a [Comparison] shows lines.
type Options struct {
	// Name is the file name, which selects the syntax.
	Name string
	// MaxLineBytes is the maximum number of bytes shown of one line.
	MaxLineBytes int
	// Fragment means that the texts are not files, so a missing final newline is not flagged.
	Fragment bool
	// Mask, if set, rewrites each line before it is shown.
	Mask func(string) string
}

// Comparison is two versions of a text. Lines count from 0, and are styled only when they
// are asked for, so a large file costs little more than its diff. It is safe for concurrent use.
type Comparison struct {
	diff.Diff
	Old, New *Side
}

// Side is one version of a [Comparison].
type Side struct {
	Text  []byte
	Lines [][]byte

	other *Side
	// edits have this side as their old one.
	edits   []diff.Edit
	options Options
}

// Compare compares two texts.
func Compare(before, after []byte, options Options) *Comparison {
	newSide := func(text []byte) *Side {
		return &Side{Text: text, Lines: slices.Collect(diff.SplitLines(text)), options: options}
	}
	c := &Comparison{diff.Lines(before, after), newSide(before), newSide(after)}
	c.Old.other, c.New.other, c.Old.edits = c.New, c.Old, c.Edits()
	for _, e := range c.Old.edits {
		c.New.edits = append(c.New.edits, diff.Edit{OldStart: e.NewStart, OldEnd: e.NewEnd, NewStart: e.OldStart, NewEnd: e.OldEnd})
	}
	return c
}

// StyleLine returns the line with an index.
func (s *Side) StyleLine(index int) []Span {
	text, words := s.getDisplayText(index, false), []diff.Span(nil)
	next := sort.Search(len(s.edits), func(i int) bool { return s.edits[i].OldEnd > index })
	isChanged := next < len(s.edits) && s.edits[next].OldStart <= index
	if isChanged {
		text, words = s.compareWords(index, s.edits[next])
	}
	spans := buildSpans(text, classifyBytes(s.options.Name, text), listChangedBytes(words, len(text)), s.options.MaxLineBytes)
	if isChanged && !s.options.Fragment && s.getLineEnding(index) == "" {
		spans = append(spans, Span{Text: "no final newline", Class: asideClass})
	}
	return spans
}

// getDisplayText returns a line as it is shown: masked, and without its ending.
func (s *Side) getDisplayText(index int, showsCR bool) string {
	line := strings.TrimSuffix(string(s.Lines[index]), "\n")
	if !showsCR {
		line = strings.TrimSuffix(line, "\r")
	}
	if s.options.Mask != nil {
		return s.options.Mask(line)
	}
	return line
}

// getLineEnding returns what ends a line: LF, CRLF, CR or nothing.
func (s *Side) getLineEnding(index int) string {
	return string(s.Lines[index][len(bytes.TrimRight(s.Lines[index], "\r\n")):])
}
