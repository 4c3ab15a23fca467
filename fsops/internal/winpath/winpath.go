// Package winpath has the rules for Windows paths as plain functions, so that every system tests them.
package winpath

import (
	"fmt"
	"slices"
	"strings"
)

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

func hasDrive(path string) bool {
	return len(path) >= 2 && path[1] == ':' && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z'
}

// StartsAtDrive reports whether path is a drive, or an absolute path on one.
func StartsAtDrive(path string) bool {
	return hasDrive(path) && (len(path) == 2 || isSeparator(rune(path[2])))
}

// Check refuses what Windows would take for another file than it seems to name.
func Check(path string) error {
	rest := strings.ReplaceAll(path, "/", `\`)
	switch {
	case strings.HasPrefix(rest, `\\?\`), strings.HasPrefix(rest, `\\.\`), strings.HasPrefix(rest, `\??\`):
		return fmt.Errorf(`%s is a device path; write it as C:\directory or \\server\share`, path)
	case hasDrive(rest) && !strings.HasPrefix(rest[2:], `\`):
		return fmt.Errorf("%s has no backslash after its drive letter", path)
	case hasDrive(rest):
		rest = rest[2:]
	case strings.HasPrefix(rest, `\`) && !strings.HasPrefix(rest, `\\`):
		return fmt.Errorf("%s starts at a root but has no drive letter", path)
	}
	for name := range strings.FieldsFuncSeq(rest, isSeparator) {
		if problem := nameProblem(name); problem != "" {
			return fmt.Errorf("the name %q %s: %s", name, problem, path)
		}
	}
	return nil
}

func nameProblem(name string) string {
	switch {
	case name == "." || name == "..":
	case strings.Contains(name, ":"):
		return "has a colon, which on Windows selects an alternate data stream"
	case strings.ContainsAny(name, `<>"|?*`) || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }):
		return "has a character that Windows does not allow"
	case strings.TrimRight(name, ". ") != name:
		return "ends in a dot or a space, which Windows drops"
	case isDevice(name):
		return "is reserved by Windows for a device"
	}
	return ""
}

// isDevice ignores an extension, as versions before Windows 11 do.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	if strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT") {
		return slices.Contains(strings.Split("123456789¹²³", ""), stem[3:])
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}
