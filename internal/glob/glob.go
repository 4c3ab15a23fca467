package glob

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is a glob over a whole relative path.
type Pattern struct {
	glob    string
	negated bool
	byName  bool // glob is matched against the last name alone
	// names is set in place of glob if it has groups that no plain glob can express.
	names []namePattern
}

// Compile accepts *, ?, [set] with ASCII classes such as [:digit:], {a,b}, **, the groups @(a|b), ?(a|b), +(a|b),
// *(a|b) and !(a|b). Any other ! is literal.
func Compile(pattern string) (Pattern, error) {
	var p Pattern
	pattern = strings.NewReplacer("[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z",
		"[:upper:]", "A-Z", "[:xdigit:]", "a-fA-F0-9", "[:blank:]", " \t", "[:space:]", " \t-\r").Replace(pattern)
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*" // what is inside, not the directory itself
	}
	if rest, found := strings.CutPrefix(pattern, "**/"); found && !strings.Contains(rest, "/") {
		pattern = rest
		p.byName = true
	}
	var err error
	p.glob, p.names, err = parseGroups(OrLiteralBrackets(escapeLoneBraces(pattern)))
	if !doublestar.ValidatePattern(p.glob) {
		p.glob = escapeMetacharacters(p.glob)
	}
	return p, err
}

// OrLiteralBrackets makes a set also match its own text, since web frameworks name directories [id].
func OrLiteralBrackets(pattern string) string {
	if !strings.Contains(pattern, "[") {
		return pattern
	}
	// An escape, or brackets that could be part of a name: [id], [...slug] or [[...slug]].
	nameInBrackets := regexp.MustCompile(`\\.|\[\[[\pL\pN_.= -]+\]\]|\[[\pL\pN_.= -]+\]`)
	return nameInBrackets.ReplaceAllStringFunc(pattern, func(set string) string {
		if set[0] != '[' {
			return set
		}
		return "{" + set + "," + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(set) + "}"
	})
}

// escapeLoneBraces makes braces without a comma literal, as in a template's {{name}}.
func escapeLoneBraces(pattern string) string {
	type brace struct {
		at       int
		hasComma bool
	}
	var open []brace
	parts := strings.Split(pattern, "")
	for i := 0; i < len(parts); i++ {
		last := len(open) - 1
		switch {
		case parts[i] == `\`:
			i++
		case parts[i] == "{":
			open = append(open, brace{at: i})
		case parts[i] == "," && last >= 0:
			open[last].hasComma = true
		case parts[i] == "}" && last >= 0:
			if !open[last].hasComma {
				parts[open[last].at], parts[i] = `\{`, `\}`
			}
			open = open[:last]
		}
	}
	return strings.Join(parts, "")
}

// Match reports whether the pattern matches the entry name in the directory prefix, which is empty or ends in a slash.
func (p Pattern) Match(prefix, name string) bool {
	if !p.byName {
		name = prefix + name
	}
	if p.names != nil {
		return matchNames(p.names, strings.Split(name, "/")) != p.negated
	}
	return doublestar.MatchUnvalidated(p.glob, name) != p.negated
}

// CompileAnyDepth compiles a filter in which a pattern without a slash matches at any depth, and a leading ! negates.
func CompileAnyDepth(pattern string) (Pattern, error) {
	pattern, negated := strings.CutPrefix(pattern, "!")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	p, err := Compile(pattern)
	p.negated = negated
	return p, err
}

// Exclusions are the excludePatterns of a walk.
type Exclusions struct{ any, directories []Pattern }

// CompileExclusions compiles exclusions. A pattern with a * is matched as written, and
// also excludes the directory before a final /**. Any other is a literal path, at every depth.
func CompileExclusions(patterns []string) (e Exclusions, err error) {
	add := func(to *[]Pattern, pattern string) {
		compiled, compileErr := Compile(pattern)
		*to = append(*to, compiled)
		err = cmp.Or(err, compileErr)
	}
	for _, pattern := range patterns {
		if directory, found := strings.CutSuffix(pattern, "/**"); found {
			add(&e.directories, directory)
		}
		switch {
		case strings.Contains(pattern, "*"):
			add(&e.any, pattern)
		case strings.HasSuffix(pattern, "/"):
			add(&e.directories, path.Join("**", escapeMetacharacters(pattern)))
		case pattern != "":
			add(&e.any, "**/"+escapeMetacharacters(pattern))
		}
	}
	return e, err
}

func escapeMetacharacters(text string) string {
	return regexp.MustCompile(`[\\*?[\]{}():]`).ReplaceAllString(text, `\$0`)
}

// Match reports whether an entry is excluded.
func (e Exclusions) Match(prefix, name string, directory bool) bool {
	matches := func(p Pattern) bool { return p.Match(prefix, name) }
	return slices.ContainsFunc(e.any, matches) || directory && slices.ContainsFunc(e.directories, matches)
}
