package fsops

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// lookup returns the stored spelling of name in dir or, if name is absent, the only entry equivalent to it.
func lookup(view View, dir, name string) (path string, kind Kind, target string, err error) {
	path = Join(dir, name)
	kind, target, err = view.Lookup(path)
	if err != nil {
		return path, kind, target, err
	}
	var stored string
	if kind == Absent {
		stored, err = findEquivalentName(view, dir, name)
	} else {
		stored, err = storedSpelling(path)
		if IsNotFound(err) {
			return path, kind, target, nil // it exists only in the plan's overlay
		}
	}
	if err != nil || stored == path {
		return path, kind, target, err
	}
	kind, target, err = view.Lookup(stored)
	return stored, kind, target, err
}

// findEquivalentName returns the path of the one entry that looks like name, or else that of name.
func findEquivalentName(view View, dir, name string) (string, error) {
	if isASCII(name) && !strings.Contains(name, " ") {
		return Join(dir, name), nil
	}
	names, err := view.Names(dir)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	expected := normalizeName(name)
	names = slices.DeleteFunc(names, func(other string) bool { return normalizeName(other) != expected })
	if len(names) > 1 {
		return "", fmt.Errorf("Ambiguous Unicode path component: %s could be any of %+q", name, names)
	} else if len(names) == 1 {
		name = names[0]
	}
	return Join(dir, name), nil
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// normalizeName maps visually identical names to one string: it unifies composed and decomposed
// accents, the kinds of space, and invalid UTF-8 bytes, which a client receives as U+FFFD.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

// foldName is [normalizeName] with case folding, so it is equal for names that a filesystem may treat as one.
func foldName(name string) string {
	if isASCII(name) {
		return strings.ToLower(name)
	}
	return normalizeName(cases.Fold().String(normalizeName(name)))
}

// IsSpellingVariant reports whether a and b are different spellings of the same directory entry.
func IsSpellingVariant(a, b string) bool {
	if a == b || foldName(a) != foldName(b) {
		return false
	}
	first, firstErr := lstat(a)
	second, secondErr := lstat(b)
	if firstErr != nil || secondErr != nil {
		return false
	} else if first.Device == second.Device && first.Inode == second.Inode && first.Kind == Directory {
		return true
	}
	// Inode numbers are inconclusive: hard links share one, and some mounts assign one to each spelling.
	for ; a != b && a != Parent(a); a, b = Parent(a), Parent(b) {
		if hasBothNames(Parent(a), Relative(a, Parent(a)), Relative(b, Parent(b))) {
			return false
		}
	}
	return true
}

func hasBothNames(dir, a, b string) bool {
	names, _ := Live{}.Names(dir)
	return a != b && slices.Contains(names, a) && slices.Contains(names, b)
}

// withinAnySpelling is [Within] on a disk that may ignore case or accents' forms.
func withinAnySpelling(path, dir string) bool {
	if Within(path, dir) {
		return true
	} else if !Within(foldName(path), foldName(dir)) {
		return false
	}
	for ancestor := range Ancestors(path) {
		if IsSpellingVariant(ancestor, dir) {
			return true
		}
	}
	return false
}
