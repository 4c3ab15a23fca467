package fsops

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"undofs/internal/glob"
)

// denyPattern is one glob of [Rules.Deny]. It hides what it matches and all below that.
// It ignores case on every system, since any system can mount a disk that does.
type denyPattern struct {
	source string
	glob   string // case-folded and normalized
	base   string // what glob is relative to; if empty, each allowed directory
	byName bool   // glob is matched against single names
}

func parseDeny(given string) ([]denyPattern, error) {
	pattern := strings.TrimRight(filepath.ToSlash(ExpandHome(given)), "/")
	byName := !strings.Contains(pattern, "/")
	pattern = filepath.ToSlash(filepath.Clean(pattern))
	if !doublestar.ValidatePattern(pattern) || pattern == "." {
		return nil, fmt.Errorf("the deny pattern %q is not a valid glob", given)
	} else if strings.HasPrefix(pattern+"/", "../") {
		return nil, fmt.Errorf("the deny pattern %q would match nothing: give an absolute path, or one inside an allowed directory", given)
	}
	if !filepath.IsAbs(pattern) {
		// On Windows a leading slash does not make a path absolute.
		return []denyPattern{{source: given, glob: foldGlob(strings.TrimPrefix(pattern, "/")), byName: byName}}, nil
	}
	// Paths are compared in canonical form, so the fixed part of the glob must be too.
	fixed, rest := doublestar.SplitPattern(pattern)
	base := Canonical(filepath.Clean(fixed + "/"))
	patterns := []denyPattern{{source: given, glob: foldGlob(rest), base: base}}
	// A pattern such as ~/.ssh must also cover the target if it names a symlink.
	if named := filepath.Join(base, rest); Canonical(named) != named {
		patterns = append(patterns, denyPattern{source: given, glob: "**", base: Canonical(named)})
	}
	return patterns, nil
}

func foldGlob(pattern string) string { return glob.OrLiteralBrackets(foldName(pattern)) }

// HasDenyPatterns reports whether any deny pattern is in force.
func (b *Boundary) HasDenyPatterns() bool { return len(b.deny) > 0 }

// deniedBy returns the pattern that hides path, or "".
func (b *Boundary) deniedBy(path string) string {
	if !b.HasDenyPatterns() {
		return ""
	}
	path = foldName(path)
	for _, pattern := range b.deny {
		bases := b.allowed
		if pattern.base != "" {
			bases = []string{pattern.base}
		}
		for _, base := range bases {
			base = foldName(base)
			if Within(path, base) && pattern.matches(Relative(path, base)) {
				return pattern.source
			}
		}
	}
	return ""
}

func (p denyPattern) matches(relative string) bool {
	if p.glob == "**" {
		return true // the base itself too
	}
	for relative != "" {
		subject, slash := relative, strings.LastIndexByte(relative, '/')
		if p.byName {
			subject = relative[slash+1:]
		}
		if doublestar.MatchUnvalidated(p.glob, subject) {
			return true
		}
		relative = relative[:max(0, slash)]
	}
	return false
}

// anchoredDeny returns each relative pattern with each allowed directory as its base.
func (b *Boundary) anchoredDeny() (anchored []denyPattern) {
	for _, pattern := range b.deny {
		if pattern.base != "" {
			continue
		}
		for _, pattern.base = range b.allowed {
			anchored = append(anchored, pattern)
		}
	}
	return anchored
}
