package journal

import (
	"cmp"
	"fmt"
	"syscall"

	"undofs/fsops"
	"undofs/journal/internal/txn/plan"
)

// Plan collects the steps of one change. Each method sees the files as the preceding steps would
// leave them, and resolves its paths against the request's boundary. Nothing is written until the plan is committed.
type Plan struct{ builder *plan.Builder }

// File describes the current state of a path that is about to be written.
type File struct {
	Path   string // canonical
	Exists bool
	Size   int64
	// Head is its first bytes, which must not be modified.
	Head []byte
}

// Peek returns a file that is about to be written, with up to limit of its bytes.
func (p *Plan) Peek(requested string, limit int64) (File, error) {
	path, n, err := p.resolveFile(requested, "write")
	if err != nil || !n.Exists() {
		return File{Path: path}, err
	}
	if n.Body.Size <= limit {
		// The write that follows then replaces exactly these bytes, and need not read them again.
		if err := p.builder.Load(n); err != nil {
			return File{}, err
		}
	}
	head, err := n.Body.Read(0, limit)
	return File{Path: path, Exists: true, Size: n.Body.Size, Head: head}, err
}

// Write gives a file exactly data, creating it and its directories if necessary. It goes through a symlink.
func (p *Plan) Write(requested string, data []byte) error {
	path, n, err := p.resolveFile(requested, "write")
	if err != nil {
		return err
	}
	return p.builder.Write(path, n, data)
}

// Edit replaces a file with what change makes of its bytes, which change must not modify.
func (p *Plan) Edit(requested string, change func(path string, data []byte) ([]byte, error)) error {
	path, n, err := p.builder.Resolve(requested, fsops.Write)
	if err != nil {
		return err
	}
	if err := fsops.CheckRegular("read", path, n.Kind); err != nil {
		return err
	}
	before, err := p.builder.Bytes(path, n)
	if err != nil {
		return err
	}
	after, err := change(path, before)
	if err != nil {
		return err
	}
	return p.builder.Write(path, n, after)
}

// Append adds to a file in place, creating it and its directories if necessary. encode
// gets up to the first 128 KiB of the file and returns the bytes to add.
func (p *Plan) Append(requested string, encode func(head []byte) ([]byte, error)) error {
	path, n, err := p.resolveFile(requested, "append")
	if err != nil {
		return err
	}
	var head []byte
	if n.Exists() {
		head, err = n.Body.Read(0, plan.AppendFullSaveLimit)
		if err != nil {
			return err
		}
	}
	addition, err := encode(head)
	if err != nil {
		return err
	}
	if !n.Exists() {
		return p.builder.Write(path, n, addition)
	}
	return p.builder.Splice(path, n, n.Body.Size, n.Body.Size, addition)
}

// MakeDir creates a directory and any missing parents.
func (p *Plan) MakeDir(requested string) error {
	path, n, err := p.builder.Resolve(requested, fsops.Write)
	switch {
	case err != nil:
		return err
	case n.Kind == fsops.Directory:
		p.builder.RecordNoOp(path)
		return nil
	case n.Exists():
		return fsops.WrapError("mkdir", path, syscall.EEXIST)
	}
	return p.builder.MakeDirs(path)
}

// Delete removes a file, a symlink or a directory, which must be empty unless recursive.
func (p *Plan) Delete(requested string, recursive bool) error {
	path, n, err := p.builder.Resolve(requested, fsops.Remove)
	switch {
	case err != nil:
		return err
	case !n.Exists():
		return fsops.WrapError("delete", path, syscall.ENOENT)
	case n.Kind == fsops.Directory && !recursive:
		if names, err := n.Names(); err != nil || len(names) > 0 {
			return cmp.Or(err, fmt.Errorf("%s is a directory that is not empty; set recursive to delete it with all it holds", path))
		}
	}
	return p.builder.Remove(path, n)
}

// DeleteEmptyDir deletes an empty directory. It refuses a symlink to one.
func (p *Plan) DeleteEmptyDir(requested string) error {
	if path, n, err := p.builder.Resolve(requested, fsops.Remove); err == nil && n.Exists() {
		if n.Kind != fsops.Directory {
			return fsops.WrapError("rmdir", path, syscall.ENOTDIR)
		}
		if names, _ := n.Names(); len(names) > 0 {
			return fsops.WrapError("rmdir", path, syscall.ENOTEMPTY)
		}
	}
	return p.Delete(requested, false) // reports any other error
}

// Copy copies a file or a directory to a path that does not exist.
func (p *Plan) Copy(source, destination string) error {
	from, n, err := p.builder.Resolve(source, fsops.Copy)
	if err != nil {
		return err
	}
	to, err := p.resolveDestination("copy", from, n, destination, fsops.Write)
	if err == nil && n.Kind != fsops.Directory {
		err = fsops.CheckRegular("copy", from, n.Kind)
	}
	if err != nil {
		return err
	}
	return p.builder.CopyTree(from, n, to, fsops.CopyMeta)
}

// Move renames a file, a symlink or a directory to a path that does not exist.
func (p *Plan) Move(source, destination string) error {
	if from, n, to := p.builder.ResolveCaseRename(source, destination); n != nil {
		return p.builder.Move(from, n, to)
	}
	from, n, err := p.builder.Resolve(source, fsops.Remove)
	if err != nil {
		return err
	}
	to, err := p.resolveDestination("move", from, n, destination, fsops.Remove)
	if err != nil {
		return err
	}
	return p.builder.Move(from, n, to)
}

func (p *Plan) resolveFile(requested, verb string) (string, *plan.Node, error) {
	path, n, err := p.builder.Resolve(requested, fsops.Write)
	if err == nil && n.Exists() && n.Kind != fsops.File {
		err = fmt.Errorf("Refusing to %s: %w: %s", verb, fsops.ErrNotRegular, path)
	}
	return path, n, err
}

// resolveDestination returns the canonical path to which the entry n at the path from can be copied or moved.
func (p *Plan) resolveDestination(verb, from string, n *plan.Node, destination string, access fsops.Access) (string, error) {
	to, existing, err := p.builder.Resolve(destination, access)
	switch {
	case err != nil:
		return "", err
	case existing.Exists():
		return "", fmt.Errorf("Destination already exists: %s", to)
	case !n.Exists():
		return "", fsops.WrapError(verb, from, syscall.ENOENT)
	case fsops.Within(to, from):
		return "", fmt.Errorf("Cannot %s a directory into itself: %s is inside %s", verb, to, from)
	}
	return to, p.builder.CheckParent(to)
}
