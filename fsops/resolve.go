package fsops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// View is a tree in which paths are resolved: the filesystem, or a plan's overlay on it.
type View interface {
	// Lookup returns the kind of a path whose parent is canonical, and a symlink's target.
	Lookup(path string) (kind Kind, target string, err error)
	// Names lists a canonical directory.
	Names(dir string) ([]string, error)
}

// Live is the disk as it is now.
type Live struct{}

// Lookup implements [View].
func (Live) Lookup(path string) (Kind, string, error) {
	info, target, err := Lstat(path)
	return info.Kind, target, err
}

// Names implements [View].
func (Live) Names(path string) ([]string, error) {
	entries, err := List(path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names, err
}

// Resolve converts a client's path to a canonical one, and checks access to it. The path need not exist.
// Every symlink is followed, except in the last component when access is Remove.
func (b *Boundary) Resolve(view View, requested string, access Access) (string, error) {
	path, err := b.makeAbsolute(requested)
	if err != nil {
		return "", err
	}
	if !b.everywhere && !b.hasAllowedPrefix(path) {
		return "", b.newOutsideError("path", path)
	}
	if err := b.checkHidden(path); err != nil {
		return "", err
	}
	resolved, err := resolve(guardedView{view, b}, path, access != Remove)
	// The error must not reveal whether a path outside the boundary exists.
	if !b.everywhere && FindContaining(b.allowed, resolved) == "" {
		if FindContaining(b.allowed, path) == "" {
			return "", b.newOutsideError("path", path)
		}
		resolved, _ = resolve(confinedView{view, b}, path, access != Remove)
		return "", b.newOutsideError("symlink target", resolved)
	}
	if refusal := b.Check(resolved, access); refusal != nil {
		return "", refusal
	}
	return resolved, err
}

// guardedView is a View that refuses to look up a hidden path, so that no symlink can resolve through one.
type guardedView struct {
	View
	boundary *Boundary
}

func (g guardedView) Lookup(path string) (Kind, string, error) {
	if err := g.boundary.checkHidden(path); err != nil {
		return Absent, "", err
	}
	return g.View.Lookup(path)
}

// confinedView reports every path outside the boundary as a directory.
// It resolves a symlink's target without revealing what exists there.
type confinedView guardedView

func (v confinedView) Lookup(path string) (Kind, string, error) {
	if !v.boundary.IsVisible(path) {
		return Directory, "", nil
	}
	return v.View.Lookup(path)
}

func (b *Boundary) makeAbsolute(requested string) (string, error) {
	if len(requested) > MaxPath {
		return "", WrapError("open", strings.ToValidUTF8(requested[:200], "")+"...", syscall.ENAMETOOLONG)
	}
	if strings.ContainsRune(requested, 0) {
		return "", accessErrorf("a path cannot contain a NUL character: %q", requested)
	}
	path := ExpandHome(requested)
	if err := checkPathSyntax(path); err != nil {
		return "", err
	}
	if filepath.IsAbs(path) || len(b.allowed) == 0 {
		return filepath.Abs(path)
	}
	for _, dir := range b.allowed {
		if candidate := filepath.Join(dir, path); FindContaining(b.allowed, candidate) != "" {
			return candidate, nil
		}
	}
	return filepath.Join(b.allowed[0], path), nil
}

// hasAllowedPrefix reports whether path starts with some spelling of an allowed directory.
func (b *Boundary) hasAllowedPrefix(path string) bool {
	return FindContaining(b.allowed, path) != "" || slices.ContainsFunc(b.allowed, func(dir string) bool {
		return Within(foldName(path), foldName(dir))
	})
}

// Canonical resolves an absolute path as far as it exists.
func Canonical(path string) string {
	resolved, err := resolve(Live{}, path, true)
	if err != nil && Parent(path) != path {
		return Join(Canonical(Parent(path)), filepath.Base(path))
	}
	return resolved
}

// resolve follows the symlinks in path. With an error, it returns the prefix resolved so far.
func resolve(view View, path string, followLast bool) (string, error) {
	const maxLinks = 40
	current, pending := Split(path)
	// requested counts the pending names that come from path and not from a link's target.
	requested, link := len(pending), ""
	for links := 0; len(pending) > 0; {
		name, fromLink := pending[0], len(pending) > requested
		pending = pending[1:]
		requested = min(requested, len(pending))
		if name == "." || name == ".." {
			current = filepath.Join(current, name)
			continue
		}
		next, kind, target, err := lookup(view, current, name)
		switch {
		case err != nil:
			return next, err
		case kind == Absent && fromLink:
			// Keep the remaining names, or a history query would match the whole deleted directory. They cannot escape next.
			return filepath.Join(next, filepath.Join(Separator, filepath.Join(pending...))), &brokenLinkError{link}
		case kind == Absent:
			return filepath.Join(next, filepath.Join(pending...)), nil
		case kind == Symlink && (followLast || len(pending) > 0):
			links++
			if links > maxLinks {
				return next, WrapError("resolve", path, syscall.ELOOP)
			}
			if !fromLink {
				link = next
			}
			if filepath.IsAbs(target) {
				current, _ = Split(target)
			} else if strings.HasPrefix(target, Separator) {
				current, _ = Split(current) // on Windows, the root of the link's own drive
			}
			pending = append(splitNames(target[len(filepath.VolumeName(target)):]), pending...)
		case kind != Directory && len(pending) > 0:
			return next, WrapError("resolve", path, syscall.ENOTDIR)
		default:
			current = next
		}
	}
	return current, nil
}

type brokenLinkError struct{ link string }

func (e *brokenLinkError) Error() string {
	return fmt.Sprintf("Broken symlink: %s points to a target that does not exist", e.link)
}

func (e *brokenLinkError) Unwrap() error { return syscall.ENOENT }
