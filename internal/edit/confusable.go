package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// describeConfusables returns a paragraph that names the non-ASCII characters which only one of two
// similar texts has, such as a no-break space, a curly quote or a Cyrillic a.
func describeConfusables(file, oldText []byte) []string {
	sentences := describeUniqueRunes("the file's lines have", file, oldText) + describeUniqueRunes("oldText has", oldText, file)
	if sentences == "" {
		return nil
	}
	return []string{"Some characters may look alike and differ." + sentences}
}

// describeUniqueRunes returns a sentence about subject with the non-ASCII characters that text has and other lacks, or "".
func describeUniqueRunes(subject string, text, other []byte) string {
	const maxNamed = 6
	seen := map[rune]bool{unicode.ReplacementChar: true}
	for _, r := range string(other) {
		seen[r] = true
	}
	var missing []rune
	for _, r := range string(text) {
		if r > unicode.MaxASCII && !seen[r] {
			seen[r] = true
			missing = append(missing, r)
		}
	}
	if len(missing) > maxNamed { // many differing letters mean different words, not confusable characters
		missing = slices.DeleteFunc(missing, unicode.IsLetter)
	}
	if len(missing) == 0 {
		return ""
	}
	var names []string
	for _, r := range missing[:min(len(missing), maxNamed)] {
		names = append(names, fmt.Sprintf("%U (%s)", r, describeRune(r)))
	}
	return " Only " + subject + " " + strings.Join(names, ", ") + "."
}

func describeRune(r rune) string {
	switch {
	case r == '\u00a0':
		return "a no-break space"
	case unicode.Is(unicode.Zs, r):
		return "a special space"
	case unicode.Is(unicode.Mn, r):
		return "a combining mark"
	case !unicode.IsPrint(r):
		return "invisible"
	default:
		return string(r)
	}
}

// describeNormalizationMismatch returns a paragraph if oldText would match with its accents composed or decomposed.
func describeNormalizationMismatch(content, oldText []byte) []string {
	for form, description := range map[norm.Form]string{norm.NFD: "decomposed (NFD)", norm.NFC: "composed (NFC)"} {
		if other := form.Bytes(oldText); !bytes.Equal(other, oldText) && bytes.Contains(content, other) {
			return []string{fmt.Sprintf("The file has this text with its accents %s: %+.500q", description, other)}
		}
	}
	return nil
}
