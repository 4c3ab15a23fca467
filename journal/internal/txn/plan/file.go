package plan

import (
	"bytes"
	"cmp"
	"slices"

	"undofs/fsops"
)

// Write plans to give the file n at path exactly data, creating missing parents.
func (b *Builder) Write(path string, n *Node, data []byte) error {
	if err := b.addSavedBytes(int64(len(data))); err != nil {
		return err
	}
	if err := b.Load(n); err != nil {
		return err
	}
	after := fsops.State{Kind: fsops.File, Content: fsops.ContentOf(data), Meta: n.Meta}
	if !n.Exists() {
		after.Meta = fsops.NewMeta(fsops.File)
		if err := b.MakeDirs(fsops.Parent(path)); err != nil {
			return err
		}
	}
	return b.Set(path, after, MemoryBody(data))
}

const (
	// AppendFullSaveLimit is the largest file that an append saves whole. Of a larger one it saves
	// only the last lines, as context, so its cost does not grow with the file.
	AppendFullSaveLimit = 128 << 10
	appendWindow        = 4 << 10
)

// Splice replaces a file's bytes from start to end with middle: in place
// for an append or a truncation, and otherwise by a new file.
func (b *Builder) Splice(path string, n *Node, start, end int64, middle []byte) error {
	if err := b.addSavedBytes(int64(len(middle))); err != nil {
		return err
	}
	onlyResizes := end == n.Body.Size && (start == end || len(middle) == 0)
	if n.Origin != "" && onlyResizes && !b.overlay.fallbacks.has(path, Shared) {
		return b.resize(path, n, start, middle)
	}
	if err := b.Load(n); err != nil {
		return err
	}
	body := n.Body.splice(start, end, middle)
	if body.Size <= MaxBufferedFile {
		data, err := body.Read(0, body.Size)
		if err != nil {
			return err
		}
		body = MemoryBody(data)
	}
	content, err := body.computeContent(b.ctx)
	if err != nil {
		return err
	}
	return b.Set(path, fsops.State{Kind: fsops.File, Content: content, Meta: n.Meta}, body)
}

// resize plans to truncate a file to keep bytes, or to append addition there, in place.
func (b *Builder) resize(path string, n *Node, keep int64, addition []byte) error {
	if err := b.boundary.Check(path, fsops.Write); err != nil {
		return err
	}
	if err := cmp.Or(b.checkNotExcluded(path), checkWritable(path, n)); err != nil {
		return err
	}
	next := *n
	if !n.Known && !n.resized {
		found, err := fsops.Load(b.ctx, n.Origin, fsops.MetaOnly)
		if err != nil {
			return err
		}
		next.Meta = found.Meta
	}
	offset, before, err := savedWindow(n.Body, keep)
	if err != nil {
		return err
	}
	after := slices.Concat(before[:keep-offset], addition)
	next.Known = false
	next.resized = true
	next.Body = MemoryBody(after)
	if offset > 0 {
		next.Body = n.Body.splice(offset, n.Body.Size, after)
	}
	if err := b.overlay.tree.setNode(path, &next); err != nil {
		return err
	}
	state := func(data []byte) fsops.State {
		content := fsops.ContentOf(data)
		b.overlay.Bodies.add(content, MemoryBody(data))
		return fsops.State{Kind: fsops.File, Content: content, Meta: next.Meta}
	}
	b.add(Action{Path: path, Before: state(before), After: state(after), InPlace: true, Offset: offset})
	return nil
}

// savedWindow returns the end of a file that is saved when it changes in place at keep.
func savedWindow(body *Body, keep int64) (offset int64, data []byte, err error) {
	if keep > AppendFullSaveLimit {
		offset = keep - appendWindow
	}
	data, err = body.Read(offset, body.Size)
	if err != nil || offset == 0 {
		return offset, data, err
	}
	lineStart := bytes.IndexByte(data[:appendWindow-1], '\n') + 1
	return offset + int64(lineStart), data[lineStart:], nil
}
