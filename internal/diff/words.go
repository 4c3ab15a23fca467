package diff

import (
	"unicode"
)

// Span is a part of a line that is either all changed or all unchanged. Adjacent spans can both be unchanged.
type Span struct {
	Text    string
	Changed bool
}

// Words compares two lines word by word. Each list of spans adds up to its line.
func Words(before, after string) (oldSpans, newSpans []Span) {
	oldWords, newWords := splitWords(before), splitWords(after)
	var previous Edit
	for _, edit := range computeEdits(oldWords, newWords) {
		oldSpans = appendSpan(oldSpans, oldWords.slice(previous.OldEnd, edit.OldStart), false)
		oldSpans = appendSpan(oldSpans, oldWords.slice(edit.OldStart, edit.OldEnd), true)
		newSpans = appendSpan(newSpans, newWords.slice(previous.NewEnd, edit.NewStart), false)
		newSpans = appendSpan(newSpans, newWords.slice(edit.NewStart, edit.NewEnd), true)
		previous = edit
	}
	rest := oldWords.slice(previous.OldEnd, oldWords.len())
	return appendSpan(oldSpans, rest, false), appendSpan(newSpans, rest, false)
}

func appendSpan(spans []Span, text []byte, changed bool) []Span {
	if len(text) == 0 {
		return spans
	}
	return append(spans, Span{string(text), changed})
}

// splitWords cuts line into words and single other characters.
func splitWords(line string) tokens {
	var bounds []int
	inWord := false
	for offset, r := range line {
		letter := isWordPart(r)
		if offset > 0 && unicode.IsMark(r) {
			continue // a combining mark stays with its base character
		}
		if !letter || !inWord {
			bounds = append(bounds, offset)
		}
		inWord = letter
	}
	return tokens{[]byte(line), append(bounds, len(line))}
}

// isWordPart excludes the scripts that put no spaces between words, in which a
// whole sentence would count as one word.
func isWordPart(r rune) bool {
	if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return false
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}
