package view

import (
	"slices"
	"strings"
	"unicode/utf8"

	"undofs/internal/message"
)

// Span is a run of text with its CSS classes.
type Span struct {
	Text  string `json:"text"`
	Class string `json:"class,omitempty"`
}

const (
	changedClass = "changed"
	escapeClass  = "escape"
	asideClass   = "aside" // undofs's own remarks within user text
)

// EscapeText returns a user's text as spans.
func EscapeText(text string) []Span { return appendText(nil, text, "") }

func appendText(spans []Span, text, class string) []Span {
	for run, isEscape := range message.SplitEscapes(text) {
		switch {
		case isEscape:
			spans = append(spans, Span{run, joinClasses(class, escapeClass)})
		case run != "":
			spans = append(spans, Span{run, class})
		}
	}
	return spans
}

func joinClasses(class, other string) string { return strings.TrimSpace(class + " " + other) }

// buildSpans splits line into spans that each have one syntax class and are changed or not. It shows about limit bytes.
func buildSpans(line string, classes []string, changed []bool, limit int) []Span {
	spans, offset := []Span{}, 0
	for _, window := range selectWindows(changed, limit) {
		start, end := max(findRuneStart(line, window[0]), offset), findRuneStart(line, window[1])
		spans = appendElision(spans, start-offset)
		for start < end {
			next := start + 1
			for next < end && classes[next] == classes[start] && changed[next] == changed[start] {
				next++
			}
			class := classes[start]
			if changed[start] {
				class = joinClasses(class, changedClass)
			}
			spans = appendText(spans, line[start:next], class)
			start = next
		}
		offset = start
	}
	spans = appendElision(spans, len(line)-offset)
	if slices.Contains(changed[offset:], true) {
		spans[len(spans)-1].Text += ", with more changes"
	}
	return spans
}

// selectWindows returns the byte ranges to show, which add up to at most limit:
// the start of the line or, if it is longer and has changes, each change with some context.
func selectWindows(changed []bool, limit int) (windows [][2]int) {
	if len(changed) <= limit || !slices.Contains(changed, true) {
		return [][2]int{{0, min(len(changed), limit)}}
	}
	context, remaining := max(limit/100, 10), limit
	for offset := 0; offset < len(changed) && remaining > 0; offset++ {
		if !changed[offset] {
			continue
		}
		start := max(offset-context, 0)
		if len(windows) == 0 || start > windows[len(windows)-1][1] {
			windows = append(windows, [2]int{start, start})
		}
		last := &windows[len(windows)-1]
		growth := min(min(offset+1+context, len(changed))-last[1], remaining)
		last[1] += growth
		remaining -= growth
	}
	return windows
}

func appendElision(spans []Span, bytes int) []Span {
	if bytes == 0 {
		return spans
	}
	return append(spans, Span{message.FormatCount(bytes, "byte") + " omitted", asideClass})
}

// findRuneStart returns the start of the character at an offset.
func findRuneStart(text string, offset int) int {
	for lowest := max(offset-utf8.UTFMax+1, 0); offset > lowest && offset < len(text) && !utf8.RuneStart(text[offset]); {
		offset--
	}
	return offset
}
