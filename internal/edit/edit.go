package edit

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"undofs/internal/text"
)

// An Edit replaces the only occurrence of OldText, or every occurrence if ReplaceAll is set.
type Edit struct {
	OldText, NewText string
	ReplaceAll       bool
}

// A Result is an edited file.
type Result struct {
	Data          []byte // the file's new bytes
	Before, After []byte // UTF-8 views for a diff; for a UTF-8 file, the input and Data themselves
}

// Apply applies edits in order, each to the result of the previous one. It never modifies data.
// label names the file's encoding, as in package text.
//
// Matching ignores line endings. OldText is matched exactly or, failing that, as whole lines
// with any leading and trailing whitespace, in which case NewText is re-indented.
func Apply(data []byte, edits []Edit, label string) (Result, error) {
	codec, err := text.Detect(data, label)
	if err != nil {
		return Result{}, err
	}
	before, notice := codec.Decode(data)
	d := document{codec: codec, data: data, content: before}
	if notice != "" {
		d.ambiguity = codec.FindAmbiguity(data)
	}
	if codec.IsUTF8() {
		d.content = data // including any invalid bytes, so that they are preserved
	}
	for i, e := range edits {
		position := fmt.Sprintf("edit %d of %d", i+1, len(edits))
		if err := d.applyEdit(e); errors.Is(err, errNoMatch) {
			return Result{}, d.newNoMatchError(e.OldText, position)
		} else if err != nil {
			return Result{}, fmt.Errorf("cannot apply %s: %w. No edits were applied", position, err)
		}
		d.lineNumberNote = ", after the earlier edits in this call"
	}
	if codec.IsUTF8() && notice != "" {
		d.content, _ = codec.Decode(d.data)
	}
	return Result{Data: d.data, Before: before, After: d.content}, nil
}

// A document is a file's contents between one edit and the next.
type document struct {
	codec          text.Codec
	data           []byte // in the file's encoding
	content        []byte // in UTF-8; edits are matched against it
	ambiguity      text.Ambiguity
	lineNumberNote string // qualifies the line numbers in an error
}

var (
	errNoMatch      = errors.New("oldText has no match")
	errEmptyOldText = errors.New("oldText is empty, so it identifies no position in the file, even with `replaceAll`: " +
		"quote the text next to the insertion in both oldText and newText")
)

// maxResultSize limits the growth of a file, since replaceAll can multiply a short request.
const maxResultSize = 256 << 20

func (d *document) applyEdit(e Edit) error {
	if e.OldText == "" && len(trimBOM(d.content)) > 0 || e.OldText == text.BOM && measureBOM(d.content) == 0 {
		return errEmptyOldText
	}
	if d.ambiguity != text.Unambiguous && (d.ambiguity != text.NotUTF8 || !text.IsASCII([]byte(e.NewText))) {
		return d.ambiguity.WriteError()
	}
	s := newSearch(d.content, e)
	matches := s.findFirstMatches()
	if len(matches) == 0 {
		s.ignoreWhitespace()
		matches = s.findFirstMatches()
	}
	switch {
	case len(matches) == 0:
		return errNoMatch
	case len(matches) > 1 && !e.ReplaceAll:
		return d.newAmbiguousMatchError(s, matches)
	}
	replacements := s.renderReplacements(matches)
	edited, copied := make([]byte, 0, len(d.content)+len(e.NewText)), 0
	for span, newText := range replacements {
		edited = append(append(edited, d.content[copied:span.Start]...), newText...)
		copied = span.End
		if len(edited) > max(len(d.content), maxResultSize)+len(e.NewText) {
			return fmt.Errorf("the result would exceed the limit of %d MiB", maxResultSize>>20)
		}
	}
	edited = append(edited, d.content[copied:]...)
	if d.codec.IsUTF8() {
		d.data, d.content = edited, edited
		return nil
	}
	patched, err := d.codec.Patch(d.data, d.content, edited, replacements)
	d.data, d.content = patched, edited
	return err
}

func (d *document) newAmbiguousMatchError(s *search, matches []text.Span) error {
	count, condition := strconv.Itoa(len(matches)), ""
	if len(matches) > maxListedMatches {
		count = fmt.Sprintf("more than %d", maxListedMatches)
	}
	if s.isTolerant {
		condition = " when leading and trailing whitespace is ignored"
	}
	var lines []string
	for _, match := range matches {
		lines = append(lines, strconv.Itoa(1+bytes.Count(s.view[:match.Start], []byte("\n"))))
	}
	return fmt.Errorf("oldText matches %s places%s (lines %s%s). Add surrounding text to make it unique, "+
		"or set `replaceAll` to change them all", count, condition, strings.Join(lines, ", "), d.lineNumberNote)
}

// trimBOM drops a byte order mark, which is no part of the first line.
func trimBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte(text.BOM)) }

func measureBOM(content []byte) int { return len(content) - len(trimBOM(content)) }
