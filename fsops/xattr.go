package fsops

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// volatileXattrs are the attributes that the system sets automatically when a file is
// written, renamed or opened. They are copied where possible, but never compared.
var volatileXattrs = []string{
	"com.apple.provenance", "com.apple.macl", "com.apple.quarantine", "com.apple.lastuseddate#PS",
	"security.ima", "security.evm",
}

// isSystemManaged reports whether the system, not the user, controls an attribute.
func isSystemManaged(name string) bool {
	return slices.Contains(volatileXattrs, name) || strings.HasPrefix(name, "security.")
}

// SameXattrs reports whether m and other have the same extended attributes, ignoring volatileXattrs.
func (m Meta) SameXattrs(other Meta) bool {
	return slices.Equal(withoutVolatileXattrs(m.Xattrs), withoutVolatileXattrs(other.Xattrs))
}

func withoutVolatileXattrs(attrs []Xattr) []Xattr {
	return slices.DeleteFunc(slices.Clone(attrs), func(attr Xattr) bool { return slices.Contains(volatileXattrs, attr.Name) })
}

func readXattrs(file *os.File) ([]Xattr, error) {
	attrs, err := listXattrs(file)
	slices.SortFunc(attrs, func(a, b Xattr) int { return strings.Compare(a.Name, b.Name) })
	return attrs, err
}

// applyXattrs sets all that it can, and returns the last failure.
func applyXattrs(file *os.File, expected []Xattr) error {
	present, err := readXattrs(file)
	note := func(name string, failure error) {
		if failure != nil && !isSystemManaged(name) {
			err = fmt.Errorf("its extended attribute %s cannot be kept (%w)", name, failure)
		}
	}
	for _, attr := range present {
		// A new file inherits an access list that the one it replaces may not have had.
		if !isSystemManaged(attr.Name) && !slices.ContainsFunc(expected, func(w Xattr) bool { return w.Name == attr.Name }) {
			note(attr.Name, removeXattr(file, attr.Name))
		}
	}
	for _, attr := range expected {
		if !slices.Contains(present, attr) {
			note(attr.Name, setXattr(file, attr))
		}
	}
	return err
}
