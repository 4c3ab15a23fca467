package fsops

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Separator is the system's path separator.
const Separator = string(filepath.Separator)

// Within reports whether the clean path is dir or lies under it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, Separator))
}

// Overlap reports whether either of two clean paths lies within the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// Join adds one name to a clean path.
func Join(dir, name string) string {
	if strings.HasSuffix(dir, Separator) {
		return dir + name
	}
	return dir + Separator + name
}

// MakeAbsolute returns path cleaned and, if it is relative, joined to dir. It resolves no symlink.
func MakeAbsolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether [os.Stat] succeeds for path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Parent returns the directory that contains the clean, absolute path. A root is its own parent.
func Parent(path string) string {
	volume := len(filepath.VolumeName(path))
	return path[:min(len(path), max(strings.LastIndexByte(path, filepath.Separator), volume+1))]
}

// Ancestors yields the clean, absolute path and then each of its ancestors, nearest first.
func Ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && Parent(path) != path {
			path = Parent(path)
		}
	}
}

// Rebase returns the location of path after from is renamed to to.
func Rebase(path, from, to string) string {
	if !Within(path, from) {
		return path
	}
	return to + path[len(from):]
}

// Relative returns path relative to dir, which contains it, with forward slashes.
func Relative(path, dir string) string {
	return filepath.ToSlash(strings.TrimPrefix(path[len(dir):], Separator))
}

// Split returns the root of a clean, absolute path and the names below it. A
// drive or share comes in upper case, so that it has one spelling.
func Split(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return strings.ToUpper(volume) + Separator, splitNames(path[len(volume):])
}

func splitNames(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator })
}

// ExpandHome replaces a leading ~, which no shell expands in a client's configuration file.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+Separator) {
		if home, err := os.UserHomeDir(); err == nil {
			return home + path[1:]
		}
	}
	return path
}
