package config

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"undofs/fsops"
)

// Globs matches canonical paths against the patterns of `exclude`. The zero value matches nothing.
type Globs struct{ patterns []string }

// CompileGlobs validates patterns. One that is absolute or starts with ~/ matches at that location only, and any
// other matches at any depth. A pattern that matches a directory also matches everything in it.
func CompileGlobs(patterns []string) (Globs, error) {
	var globs Globs
	for _, source := range patterns {
		pattern := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(source), "./"), "/")
		if pattern == "" || pattern[0] == '!' || !doublestar.ValidatePattern(pattern) {
			return Globs{}, fmt.Errorf("invalid glob %q", source)
		}
		if base, rest := doublestar.SplitPattern(pattern); filepath.IsAbs(fsops.ExpandHome(base + "/")) {
			// Paths are matched in canonical form, so the literal prefix must be canonical too.
			base = filepath.ToSlash(fsops.Canonical(filepath.Clean(fsops.ExpandHome(base + "/"))))
			pattern = metaEscaper.Replace(strings.TrimSuffix(base, "/")) + "/" + rest
		} else {
			pattern = "**/" + pattern
		}
		globs.patterns = append(globs.patterns, foldCase(strings.TrimSuffix(pattern, "/**"))+"/**")
	}
	return globs, nil
}

var metaEscaper = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// foldCase lowers text on the systems whose default filesystems ignore case.
func foldCase(text string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(text)
	}
	return text
}

// String identifies the patterns, so that a cache can detect a change to them.
func (g Globs) String() string { return strings.Join(g.patterns, "\x00") }

// Match reports whether a pattern matches the canonical path or one of its ancestors.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g.patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, foldCase(filepath.ToSlash(path)))
	})
}
