package fsops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"undofs/internal/memo"
)

// Access is the kind of operation to be performed on a path.
type Access int

// The kinds of access. Copy and Remove include the path's descendants. Both ends of a move need Remove.
const (
	Read Access = iota
	Copy
	Write
	Remove
)

// Rules are the configuration of a [Boundary].
type Rules struct {
	Allowed      []string // entries that are not directories are skipped
	ReadOnlyDirs []string // allowed too; each must exist
	Deny         []string // globs
	Private      string   // a directory that is inaccessible even inside an allowed one
	ReadOnly     bool
	Everywhere   bool // allows every path, instead of Allowed
	// FindRepositoryMetadata, if set, returns the metadata directory that contains path, or "". Writes there are refused.
	FindRepositoryMetadata func(path string) string
}

// Boundary decides which paths may be accessed. It is immutable.
type Boundary struct {
	allowed       []string // each as given and, if that differs, as resolved
	readOnly      []string
	readOnlyForms []string // the read-only directories in both forms, so that a symlink leading to one cannot be removed
	readOnlyDirs  []*Dir   // the same, held open so that their inode numbers identify them after a rename
	private       []string
	deny          []denyPattern
	readOnlyMode  bool
	everywhere    bool
	findMetadata  func(path string) string
}

// NewBoundary resolves the rules' directories.
func NewBoundary(rules Rules) (*Boundary, error) {
	b := &Boundary{readOnlyMode: rules.ReadOnly, everywhere: rules.Everywhere, findMetadata: rules.FindRepositoryMetadata}
	b.allowed, _ = ResolveDirectories(slices.Concat(rules.Allowed, rules.ReadOnlyDirs))
	for _, dir := range rules.ReadOnlyDirs {
		forms, _ := ResolveDirectories([]string{dir})
		if len(forms) == 0 {
			return nil, fmt.Errorf("read-only directory %s is not an existing directory", dir)
		}
		b.readOnly = append(b.readOnly, forms[len(forms)-1])
		b.readOnlyForms = append(b.readOnlyForms, forms...)
		if opened, err := OpenDir(forms[len(forms)-1]); err == nil { // an unreadable one is protected by its path alone
			b.readOnlyDirs = append(b.readOnlyDirs, opened)
		}
	}
	if rules.Private != "" {
		b.private = pathForms(rules.Private)
	}
	for _, glob := range rules.Deny {
		patterns, err := parseDeny(glob)
		if err != nil {
			return nil, err
		}
		b.deny = append(b.deny, patterns...)
	}
	return b, nil
}

// ResolveDirectories returns the absolute and the canonical form of each of dirs, and the entries that are not directories.
func ResolveDirectories(dirs []string) (found, skipped []string) {
	for _, dir := range dirs {
		forms := pathForms(dir)
		// An empty name is more likely an unset variable than the current directory, which may be the root.
		if info, err := os.Stat(forms[0]); dir == "" || err != nil || !info.IsDir() {
			skipped = append(skipped, dir)
			continue
		}
		for _, form := range forms {
			if !slices.Contains(found, form) {
				found = append(found, form)
			}
		}
	}
	return found, skipped
}

// pathForms returns path made absolute and then, if that differs, canonical.
func pathForms(path string) []string {
	path = ExpandHome(path)
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return slices.Compact([]string{path, Canonical(path)})
}

// WithAllowed returns a boundary with the same rules around other directories,
// as [ResolveDirectories] returns them.
func (b *Boundary) WithAllowed(dirs []string) *Boundary {
	other := *b
	other.allowed = dirs
	// A relative pattern must continue to apply to the previous directories.
	other.deny = slices.Concat(b.deny, b.anchoredDeny())
	return &other
}

// WithMetadataCache returns a copy of b that remembers the metadata directory of each path that it has checked.
// A plan checks each path several times, at two system calls for each ancestor. The copy is not safe for concurrent use.
func (b *Boundary) WithMetadataCache() *Boundary {
	if b == nil || b.findMetadata == nil { // a job that only records has no boundary
		return b
	}
	other := *b
	var cache memo.Map[string, string]
	other.findMetadata = func(path string) string { return cache.Get(path, func() string { return b.findMetadata(path) }) }
	return &other
}

// WithWritableMetadata returns a copy of b that permits writes in each metadata directory for which isWritable is true.
func (b *Boundary) WithWritableMetadata(isWritable func(dir string) bool) *Boundary {
	if b.findMetadata == nil {
		return b
	}
	other := *b
	other.findMetadata = func(path string) string {
		if dir := b.findMetadata(path); dir != "" && !isWritable(dir) {
			return dir
		}
		return ""
	}
	return &other
}

// Allowed returns the allowed directories, or none if all are.
func (b *Boundary) Allowed() []string { return b.allowed }

// ReadOnlyDirs returns the directories that cannot be changed.
func (b *Boundary) ReadOnlyDirs() []string { return b.readOnly }

// Check returns an [AccessError] unless access to the canonical path is permitted. A caller that copies
// or moves a whole directory must also check its descendants, if [Boundary.HasDenyPatterns].
func (b *Boundary) Check(path string, access Access) error {
	if !b.everywhere && FindContaining(b.allowed, path) == "" {
		return b.newOutsideError("path", path)
	}
	if err := b.checkHidden(path); err != nil {
		return err
	}
	if (access == Copy || access == Remove) && findContainedAnySpelling(b.private, path) != "" {
		return accessErrorf("%s contains undofs's own journal", path)
	}
	if access < Write {
		return nil
	}
	if b.readOnlyMode {
		return ReadOnlyRule.Errorf("the server is read-only: %s", path)
	}
	const readOnly = "read-only directory: %s %s %s"
	if dir := cmp.Or(findContainingAnySpelling(b.readOnly, path), b.findMovedReadOnlyDir(path)); dir != "" {
		return ReadOnlyDirRule.Errorf(readOnly, path, "is in", dir)
	}
	if b.findMetadata != nil {
		if dir := b.findMetadata(path); dir != "" {
			return RepositoryRule.Errorf("%s is part of the repository metadata %s", path, dir)
		}
	}
	if access < Remove {
		return nil
	}
	if dir := findContainedAnySpelling(b.readOnlyForms, path); dir != "" {
		return ReadOnlyDirRule.Errorf(readOnly, path, "contains", dir)
	}
	if parent := Parent(path); parent == path || !b.everywhere && FindContaining(b.allowed, parent) == "" {
		return accessErrorf("%s is itself an allowed directory, so it cannot be moved or deleted", path)
	}
	return nil
}

// findMovedReadOnlyDir returns the ancestor of path that is a read-only directory by its device and inode, or "".
func (b *Boundary) findMovedReadOnlyDir(path string) string {
	for _, dir := range b.readOnlyDirs {
		expected, err := dir.Info()
		for ancestor := range Ancestors(path) {
			info, _ := lstat(ancestor)
			if err == nil && info.Kind == Directory && info.Inode != 0 && info.Device == expected.Device && info.Inode == expected.Inode {
				return ancestor
			}
		}
	}
	return ""
}

// IsVisible reports whether the canonical path may be read.
func (b *Boundary) IsVisible(path string) bool { return b.Check(path, Read) == nil }

func (b *Boundary) checkHidden(path string) error {
	if findContainingAnySpelling(b.private, path) != "" {
		return accessErrorf("%s is part of undofs's own journal", path)
	}
	if glob := b.deniedBy(path); glob != "" {
		return DenyRule.Errorf("%s matches the deny pattern %s", path, glob)
	}
	return nil
}

// mayHideChildren reports whether anything directly in dir could be hidden.
func (b *Boundary) mayHideChildren(dir string) bool {
	return b.HasDenyPatterns() || slices.ContainsFunc(b.private, func(private string) bool {
		return foldName(Parent(private)) == foldName(dir)
	})
}

// FindContaining returns the first of dirs that equals or contains path, or "".
func FindContaining(dirs []string, path string) string {
	return findFirst(dirs, func(dir string) bool { return Within(path, dir) })
}

// findContainingAnySpelling is [FindContaining] for a filesystem that may ignore case or Unicode normalization.
func findContainingAnySpelling(dirs []string, path string) string {
	return findFirst(dirs, func(dir string) bool { return withinAnySpelling(path, dir) })
}

// findContainedAnySpelling returns the first of dirs that path equals or contains, under any spelling, or "".
func findContainedAnySpelling(dirs []string, path string) string {
	return findFirst(dirs, func(dir string) bool { return withinAnySpelling(dir, path) })
}

func findFirst(dirs []string, matches func(dir string) bool) string {
	if i := slices.IndexFunc(dirs, matches); i >= 0 {
		return dirs[i]
	}
	return ""
}
