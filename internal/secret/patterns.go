package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Subexpressions of the patterns below. In each pattern, the first group is the secret.
const (
	secretName = `(?i:[\w.-]*(?:secret|token|passw(?:or)?d|passphrase|credential|cookie|(?:api|access|private|license)[_ -]?key)[\w.-]*` +
		`|\b(?:[\w.-]*[_.-])?(?:key|pass|pwd|pw|auth|pat|sig|signature|dsn))`
	shellValue = `("(?:[^"\\\n]|\\.)+"|'[^'\n]+'|\\?["']?[^\s"'&;|]+)`
)

// compileLazily compiles sources on first use, which keeps the cost out of every other command's startup.
func compileLazily(sources ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, source := range sources {
			compiled = append(compiled, regexp.MustCompile(source))
		}
		return compiled
	})
}

// tokenPatterns match the formats of well-known credentials, which are secrets in any context.
var tokenPatterns = compileLazily(
	`\b((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|ya29\.)[\w-]*\d[\w-]*[\w-]{8}|(?:gh[pousr]_|sk-)[\w-]{24,})`,
	`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`,
	`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
)

// urlPatterns match the password in a URL.
var urlPatterns = compileLazily(`://[^\s/:@]*:([^\s/]+)@`)

// contextPatterns match values that the surrounding words of a command or a prompt identify as secrets.
var contextPatterns = compileLazily(
	`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|\z)`,
	`(?i)\b(?:authorization|cookie)["']?\s*:\s*["']?(?:(?:bearer|basic|token) +)?([^\n"']+)`,
	`(?i)\bbearer +([\w.~+/=-]{8,})`,
	secretName+`\\?["']?[ \t]*[:=][ \t]*`+shellValue,
	`(?:^|\s)--?`+secretName+` +("[^"\n]+"|'[^'\n]+'|[^\s-]\S*)`,
	`(?i)\b(?:password|passphrase|secret|token|api[_ -]?key) +(?:is|was|to) +("[^"\n]+"|'[^'\n]+'|\S*[^\sa-z.,]\S*|[a-z]{8,})`,
	`(?:^|\s)`+secretName+` +(\S*\d\S{5,}|\S{5,}\d\S*)`,
	`(?:^|\s)(?:-u|--user)[ =]?["']?[^\s:]+:([^\s"']+)`,
	`\b(?:mysql\w*|mariadb\S*|7za?)\b[^\n|;&]*? -p`+shellValue,
	`\b(?:sshpass|login|mongo\w*)\b[^\n|;&]*? -p *`+shellValue,
	`\bredis-cli\b[^\n|;&]*? -a +`+shellValue,
	`\b(?:echo|printf) +`+shellValue+` *\|[^\n|;&]*(?:--password-stdin|--with-token|sudo -S)`,
	`(?i)\b([0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b`,
)

// longWordPatterns match the candidates for [isRandomLooking].
var longWordPatterns = compileLazily(`([\w+/-]{20,}=*)`)

// literalPatterns match the text that a command may write to a file: a here-document, a quoted string or an assigned value.
var literalPatterns = compileLazily(`(?s)\n(.+)`, `("[^"]+"|'[^']+')`, `=([^\s"']+)`, `\b(?:echo|printf) +([^\s"'>|][^>|]*?) *[>|]`)

// byteRange is the bytes [start, end) of a text.
type byteRange struct{ start, end int }

// findGroups returns the first group of every match of patterns in text.
func findGroups(text string, patterns []*regexp.Regexp) (ranges []byteRange) {
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			ranges = append(ranges, byteRange{match[2], match[3]})
		}
	}
	return ranges
}

// findInCode returns the secrets in source code, where a name such as "token" is no evidence.
func findInCode(text string) []byteRange {
	return append(findGroups(text, tokenPatterns()), findGroups(text, urlPatterns())...)
}

// findInProse returns the secrets in a command or a prompt.
func findInProse(text string) []byteRange {
	random := slices.DeleteFunc(findGroups(text, longWordPatterns()), func(r byteRange) bool { return !isRandomLooking(text[r.start:r.end]) })
	return slices.Concat(findInCode(text), findGroups(text, contextPatterns()), random)
}

// isRandomLooking reports whether word alternates between digits, upper case and lower case more often than identifiers do.
func isRandomLooking(word string) bool {
	class := func(r rune) [3]bool { return [3]bool{unicode.IsDigit(r), unicode.IsUpper(r), unicode.IsLower(r)} }
	var punctuation, previous [3]bool
	switches := 0
	for _, r := range word {
		if previous != punctuation && class(r) != punctuation && class(r) != previous {
			switches++
		}
		previous = class(r)
	}
	return 3*switches > len(word) && (strings.ContainsAny(word, "0123456789") || 2*switches > len(word))
}
