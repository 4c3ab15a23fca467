package diff

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// File is one file before and after a change.
//
// Paths use slashes and are relative to the root of the patch. A mode is git's:
// 0o100644, 0o100755, or 0o120000 for a symlink, whose content is its target.
// Mode 0 means that the file is absent on that side, whose path and content
// are then ignored.
type File struct {
	OldPath, NewPath string
	OldMode, NewMode uint32
	Old, New         []byte
	// LineOffset is the number of lines that precede Old and New in the file.
	LineOffset int
}

const (
	modeTypeMask = 0o170000
	patchContext = 3
)

// WritePatch writes f as part of a patch that "git apply" accepts in both
// directions, or nothing if its two sides are equal.
//
// Unless exact is set, the patch is for display: binary contents are only reported
// to differ, a lone CR ends a line, and paths may be absolute.
func WritePatch(w io.Writer, f File, exact bool) error {
	var out bytes.Buffer
	for _, part := range f.splitByType() {
		part.writeTo(&out, exact)
	}
	_, err := out.WriteTo(w)
	return err
}

// splitByType restates f as git would: to git, a file that becomes a symlink, or the
// reverse, is a deletion and a creation.
func (f File) splitByType() []File {
	if f.OldMode&modeTypeMask == f.NewMode&modeTypeMask && f.OldMode != 0 {
		return []File{f}
	}
	var parts []File
	if f.OldMode != 0 {
		parts = append(parts, File{OldPath: f.OldPath, NewPath: f.OldPath, OldMode: f.OldMode, Old: f.Old})
	}
	if f.NewMode != 0 {
		parts = append(parts, File{OldPath: f.NewPath, NewPath: f.NewPath, NewMode: f.NewMode, New: f.New})
	}
	return parts
}

func (f File) writeTo(out *bytes.Buffer, exact bool) {
	sameContent := bytes.Equal(f.Old, f.New)
	if sameContent && f.OldMode == f.NewMode && f.OldPath == f.NewPath {
		return
	}
	oldName, newName := formatSideName("a/", f.OldPath), formatSideName("b/", f.NewPath)
	fmt.Fprintf(out, "diff --git %s %s\n", oldName, newName)
	switch {
	case f.OldMode == 0:
		oldName = "/dev/null"
		fmt.Fprintf(out, "new file mode %06o\n", f.NewMode)
	case f.NewMode == 0:
		newName = "/dev/null"
		fmt.Fprintf(out, "deleted file mode %06o\n", f.OldMode)
	case f.OldMode != f.NewMode:
		fmt.Fprintf(out, "old mode %06o\nnew mode %06o\n", f.OldMode, f.NewMode)
	}
	if f.OldPath != f.NewPath {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quoteName(f.OldPath), quoteName(f.NewPath))
	}

	switch {
	case sameContent:
	case !IsBinary(f.Old) && !IsBinary(f.New):
		fmt.Fprintf(out, "--- %s\n+++ %s\n", delimitName(oldName), delimitName(newName))
		f.writeHunks(out, exact)
	case exact:
		f.writeBinary(out)
	default:
		fmt.Fprintf(out, "Binary files %s and %s differ\n", oldName, newName)
	}
}

func (f File) writeHunks(out *bytes.Buffer, exact bool) {
	formatRange := func(start, count int) string {
		return strings.TrimSuffix(fmt.Sprintf("%d,%d", f.LineOffset+start, count), ",1")
	}
	split := splitLines
	if exact {
		split = splitAtLF
	}
	for _, h := range compare(split(f.Old), split(f.New)).Hunks(patchContext) {
		fmt.Fprintf(out, "@@ -%s +%s @@\n", formatRange(h.OldStart, h.OldLines), formatRange(h.NewStart, h.NewLines))
		h.writeLines(out, exact)
	}
}

func formatSideName(prefix, path string) string {
	return quoteName(prefix + strings.TrimPrefix(path, "/"))
}

// delimitName ends a name that has spaces with a tab, so that no part of it is
// taken for a timestamp.
func delimitName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quoteName puts name in git's C-style quotes if it needs them. Printable UTF-8
// stays readable.
func quoteName(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var escaped []byte
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if i := strings.IndexRune(special, r); i >= 0 {
			escaped = append(escaped, '\\', letters[i])
		} else if unicode.IsPrint(r) && r != utf8.RuneError {
			escaped = append(escaped, rest[:size]...)
		} else {
			for _, b := range []byte(rest[:size]) {
				escaped = fmt.Appendf(escaped, `\%03o`, b)
			}
		}
		rest = rest[size:]
	}
	if len(escaped) == len(name) {
		return name
	}
	return `"` + string(escaped) + `"`
}
