package message

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/kballard/go-shellquote"
)

// isHidden reports whether r is invisible, controls a terminal, or reorders adjacent text.
// Joiners are exempt, since emoji and several scripts need them.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// SplitEscapes yields the segments of text that can be displayed unchanged (false), and Go's escape sequences (true), such
// as \r or \u202e, for the rest: control characters other than tab, invisible characters, and invalid UTF-8.
func SplitEscapes(text string) iter.Seq2[string, bool] {
	return func(yield func(segment string, isEscape bool) bool) {
		start := 0
		for index, r := range text {
			if !isHidden(r) && (r != utf8.RuneError || strings.HasPrefix(text[index:], "\uFFFD")) {
				continue
			}
			_, size := utf8.DecodeRuneInString(text[index:])
			escape := strings.Trim(strconv.QuoteToASCII(text[index:index+size]), `"`)
			if !yield(text[start:index], false) || !yield(escape, true) {
				return
			}
			start = index + size
		}
		yield(text[start:], false)
	}
}

// Escape joins the [SplitEscapes] of text, and keeps its newlines.
func Escape(text string) string {
	var b strings.Builder
	for segment, isEscape := range SplitEscapes(text) {
		if isEscape && segment == `\n` {
			segment = "\n"
		}
		b.WriteString(segment)
	}
	return b.String()
}

// EscapeLine is like Escape, and also escapes newlines.
func EscapeLine(text string) string { return strings.ReplaceAll(Escape(text), "\n", `\n`) }

// EscapeJSON is Escape for one line of JSON, whose meaning it keeps.
func EscapeJSON(text string) string {
	var b strings.Builder
	for _, r := range text {
		if !isHidden(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// QuoteJSON returns text as a JSON string that has no hidden character and no angle bracket.
func QuoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // strings always encode
	return EscapeJSON(string(quoted))
}

func isPlain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden)
}

// QuoteName returns name as a Go string literal if it has hidden characters, and otherwise unchanged.
func QuoteName(name string) string {
	if isPlain(name) && !strings.Contains(name, "\t") {
		return name
	}
	return strconv.Quote(name)
}

// QuoteCommand quotes and joins a command's words, using only printable characters so that the result can be copied.
func QuoteCommand(command ...string) string {
	quoted := make([]string, len(command))
	for i, word := range command {
		switch {
		case !isPlain(word):
			quoted[i] = "$'" + strings.ReplaceAll(fmt.Sprintf(" % x", word), " ", `\x`) + "'"
		case runtime.GOOS == "windows":
			quoted[i] = QuotePowerShellWord(word)
		default:
			quoted[i] = shellquote.Join(word)
		}
	}
	return strings.Join(quoted, " ")
}

// PowerShellQuote matches every character that PowerShell treats as a single quote.
const PowerShellQuote = `['‘’‚‛]`

// QuotePowerShellWord quotes a word if it needs that. Unless it holds a quote, Git Bash reads it the same way.
func QuotePowerShellWord(word string) string {
	if regexp.MustCompile(`^(--|-\w|(--)?[\w/][\w/:.-]*)$`).MatchString(word) {
		return word
	}
	return "'" + regexp.MustCompile(PowerShellQuote).ReplaceAllString(word, "$0$0") + "'"
}

// Truncate shortens text to maxLength characters, ending in an ellipsis.
func Truncate(text string, maxLength int) string {
	if utf8.RuneCountInString(text) <= maxLength {
		return text
	}
	return string([]rune(text)[:maxLength-1]) + "…"
}

// FormatTitle reduces a prompt or a command to one line that fits in columns.
func FormatTitle(text string, columns int) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		b.WriteString(" " + EscapeLine(word))
		if b.Len() > 2*utf8.UTFMax*columns { // the rest could not be shown
			break
		}
	}
	return displaywidth.TruncateString(strings.TrimPrefix(b.String(), " "), columns, "…")
}
