package view

import (
	"slices"
	"strings"

	"undofs/internal/diff"
)

// compareWords returns the display text of a line of edit and, if a line near the same offset
// on the other side is similar, its words with those that differ. The text has its CR if that differs too.
func (s *Side) compareWords(index int, edit diff.Edit) (text string, words []diff.Span) {
	for _, distance := range []int{0, 1, -1, 2, -2} {
		other := edit.NewStart + index - edit.OldStart + distance
		if other < edit.NewStart || other >= edit.NewEnd {
			continue
		}
		ending, otherEnding := s.getLineEnding(index), s.other.getLineEnding(other)
		showsCR := ending != otherEnding && ending != "" && otherEnding != ""
		text, otherText := s.getDisplayText(index, showsCR), s.other.getDisplayText(other, showsCR)
		words, otherWords := diff.Words(text, otherText)
		if strings.TrimSpace(text) == strings.TrimSpace(otherText) || isMostlyUnchanged(words) || isMostlyUnchanged(otherWords) {
			return text, words
		}
	}
	return s.getDisplayText(index, false), nil
}

// isMostlyUnchanged ignores spaces.
func isMostlyUnchanged(words []diff.Span) bool {
	sizes := map[bool]int{}
	for _, word := range words {
		sizes[word.Changed] += len(strings.TrimSpace(word.Text))
	}
	return sizes[false] >= max(sizes[true], 1)
}

// listChangedBytes says for each byte of a line whether it is highlighted. A space between two changed words is.
func listChangedBytes(words []diff.Span, length int) (isChanged []bool) {
	for i, word := range words {
		joins := word.Text == " " && i > 0 && i < len(words)-1
		isChanged = append(isChanged, slices.Repeat([]bool{word.Changed || joins}, len(word.Text))...)
	}
	return append(isChanged, make([]bool, length-len(isChanged))...)
}
