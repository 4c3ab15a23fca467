package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Placeholder replaces a secret.
const Placeholder = "[masked]"

const (
	// minValueLength is the length of the shortest value that is masked wherever it occurs.
	minValueLength = 3
	// minSubstringLength is the length from which a value is also masked inside a longer word.
	minSubstringLength = 8
)

// Masker replaces secrets in text. Add all the inputs of an output first, so that
// a value found in one is masked in the others. The zero value is ready to use.
type Masker struct {
	// values maps each known text to the length of its prefix that stays visible, such as the "PIN=" of "PIN=12".
	values map[string]int
	// lengths lists the lengths of the values that start with some bytes.
	lengths map[string][]int
}

// AddProse collects the secrets in a command or a prompt.
func (m *Masker) AddProse(text string) { m.addRanges(text, findInProse(text)) }

// AddCode collects the secrets in a file that is shown. Tokens need no collecting, since they match in any context.
func (m *Masker) AddCode(content []byte) {
	text := string(content)
	m.addRanges(text, findGroups(text, urlPatterns()))
}

// AddWritingCommand collects the literals of a command that wrote to a withheld file.
func (m *Masker) AddWritingCommand(command string) {
	m.addRanges(command, findGroups(command, literalPatterns()))
}

// Remove stops masking value outside the contexts that identify it as a secret.
func (m *Masker) Remove(value string) { delete(m.values, value) }

func (m *Masker) addRanges(text string, ranges []byteRange) {
	for _, r := range ranges {
		for line := range strings.Lines(text[r.start:r.end]) {
			m.addValue(line)
		}
	}
}

// addValue adds value in each spelling that it may have elsewhere: without quotes, punctuation or escapes.
func (m *Masker) addValue(value string) {
	value = strings.Trim(value, " \t\r\n\"'`\\")
	spellings := []string{value, strings.TrimRight(value, ".,;:!?)")}
	if unescaped, err := strconv.Unquote(`"` + value + `"`); err == nil {
		spellings = append(spellings, unescaped)
	}
	if unescaped, err := url.PathUnescape(value); err == nil {
		spellings = append(spellings, unescaped)
	}
	for _, spelling := range spellings {
		if !isKeyword(spelling) {
			m.insert(spelling, 0)
		}
	}
}

// isKeyword reports whether value is a literal of configuration languages, which discloses nothing.
func isKeyword(value string) bool {
	return slices.Contains([]string{"true", "false", "null", "nil", "none", "yes", "off"}, strings.ToLower(value))
}

func (m *Masker) insert(text string, visibleLength int) {
	if len(text) < minValueLength {
		return
	}
	if m.values == nil {
		m.values, m.lengths = map[string]int{}, map[string][]int{}
	}
	if previous, exists := m.values[text]; exists {
		visibleLength = min(visibleLength, previous)
	}
	m.values[text] = visibleLength
	if prefix := text[:minValueLength]; !slices.Contains(m.lengths[prefix], len(text)) {
		m.lengths[prefix] = append(m.lengths[prefix], len(text))
	}
}

// MaskProse masks a command or a prompt.
func (m *Masker) MaskProse(text string) string { return m.replace(text, findInProse(text)) }

// MaskWritingCommand masks a command that wrote to a withheld file, with all its literals.
func (m *Masker) MaskWritingCommand(command string) string {
	return m.replace(command, append(findInProse(command), findGroups(command, literalPatterns())...))
}

// MaskCode masks a line of a file, or a name.
func (m *Masker) MaskCode(text string) string { return m.replace(text, findInCode(text)) }

// replace puts a placeholder for ranges and for every known value in text. Ranges that overlap share one.
func (m *Masker) replace(text string, ranges []byteRange) string {
	ranges = append(ranges, m.findValues(text)...)
	slices.SortFunc(ranges, func(a, b byteRange) int { return cmp.Compare(a.start, b.start) })
	var result strings.Builder
	offset := 0
	for i, r := range ranges {
		if i == 0 || r.start > offset {
			result.WriteString(text[offset:r.start] + Placeholder)
		}
		offset = max(offset, r.end)
	}
	return result.String() + text[offset:]
}

func (m *Masker) findValues(text string) (ranges []byteRange) {
	for start := 0; start+minValueLength <= len(text); start++ {
		for _, length := range m.lengths[text[start:start+minValueLength]] {
			end := start + length
			if end > len(text) {
				continue
			}
			visibleLength, exists := m.values[text[start:end]]
			if exists && (length-visibleLength >= minSubstringLength || !splitsWord(text, start) && !splitsWord(text, end)) {
				ranges = append(ranges, byteRange{start + visibleLength, end})
			}
		}
	}
	return ranges
}

// splitsWord reports whether offset lies between two ASCII letters or digits.
func splitsWord(text string, offset int) bool {
	isAlphanumeric := func(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
	return offset > 0 && offset < len(text) && isAlphanumeric(text[offset-1]) && isAlphanumeric(text[offset])
}
