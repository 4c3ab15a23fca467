package glob

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// namePattern matches one path component as a sequence of segments. nil represents **.
type namePattern []segment

// segment is a plain glob, or a group whose choices are in glob.
type segment struct {
	operator byte // '+', '*', '!', or 0 for a plain glob
	glob     string
}

// parseGroups rewrites the groups that braces can express. If others remain, it also returns the pattern name by name.
func parseGroups(source string) (pattern string, names []namePattern, err error) {
	choices := func(group string) string { return "{" + strings.ReplaceAll(group[2:len(group)-1], "|", ",") + "}" }
	simple, other := regexp.MustCompile(`[@?]\([^()/]*\)`), regexp.MustCompile(`[*+!]\([^()/]*\)`)
	pattern = source
	for simple.MatchString(pattern) {
		pattern = simple.ReplaceAllStringFunc(pattern, func(group string) string {
			if group[0] == '?' {
				return "{" + choices(group) + ",}"
			}
			return choices(group)
		})
	}
	if !other.MatchString(pattern) {
		return pattern, nil, nil
	}
	nested := regexp.MustCompile(`[@?*+!]\([^()/]*\(`).MatchString(pattern)
	for name := range strings.SplitSeq(pattern, "/") {
		var segments namePattern
		plain := other.Split(name, -1)
		for i, group := range other.FindAllString(name, -1) {
			segments = append(segments, segment{0, plain[i]}, segment{group[0], choices(group)})
		}
		if name != "**" {
			segments = append(segments, segment{0, plain[len(plain)-1]})
		}
		if nested || slices.ContainsFunc(segments, func(p segment) bool { return !doublestar.ValidatePattern(p.glob) }) {
			return "", nil, fmt.Errorf("the pattern %q is not supported: +( ), *( ) and !( ) cannot be inside braces "+
				"or another group, or beside braces that hold a slash", source)
		}
		names = append(names, segments)
	}
	return pattern, names, nil
}

// Both matchers keep the set of positions reached so far, so that no pattern takes exponential time.

func matchNames(patterns []namePattern, names []string) bool {
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, pattern := range patterns {
		next := make([]bool, len(reached))
		for i := range next {
			if pattern == nil {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && pattern.match(names[i-1])
			}
		}
		reached = next
	}
	return reached[len(names)]
}

func (pattern namePattern) match(name string) bool {
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, p := range pattern {
		next := make([]bool, len(reached))
		for end := range next {
			if end < len(name) && !utf8.RuneStart(name[end]) {
				continue
			}
			next[end] = p.operator == '*' && reached[end]
			repeats := p.operator == '*' || p.operator == '+'
			for start := 0; start <= end && !next[end]; start++ {
				if reached[start] || repeats && next[start] {
					next[end] = doublestar.MatchUnvalidated(p.glob, name[start:end]) != (p.operator == '!')
				}
			}
		}
		reached = next
	}
	return reached[len(name)]
}
