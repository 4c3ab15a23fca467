package plan

import (
	"cmp"
	"fmt"

	"undofs/fsops"
	"undofs/internal/progress"
	"undofs/journal/types"
)

const (
	// MaxBufferedFile is the largest file that is read into memory. Larger ones are streamed.
	MaxBufferedFile = 8 << 20
	// MaxBufferedBytes is how much an overlay reads into memory in all.
	MaxBufferedBytes = 48 << 20
	// MaxEditable is the largest file that is edited or merged, which needs it in memory.
	MaxEditable = 256 << 20
)

func (b *Builder) checkSaveLimit(size int64) error {
	if total, limit := b.savedBytes+size, b.overlay.limits.SavedBytes; total > limit {
		return &types.SaveLimitError{Size: total, Limit: limit}
	}
	return nil
}

func (b *Builder) addSavedBytes(size int64) error {
	err := b.checkSaveLimit(size)
	b.savedBytes += size
	return err
}

// checkNotExcluded rejects a change that would save the contents of path, if the configuration excludes it.
func (b *Builder) checkNotExcluded(path string) error {
	if b.overlay.exclude.Match(path) {
		return fmt.Errorf("%s matches `exclude` in undofs's configuration, so its contents cannot be saved; nothing was changed", path)
	}
	return nil
}

// Load completes a node's state.
func (b *Builder) Load(n *Node) error {
	capacity := max(0, MaxBufferedBytes-b.overlay.bufferedBytes)
	return b.load(n, min(MaxBufferedFile, capacity))
}

// load keeps a file of at most keep bytes in memory.
func (b *Builder) load(n *Node, keep int64) error {
	if err := progress.Step(b.ctx); err != nil || n.Known {
		return err
	}
	if n.Kind == fsops.Special {
		return fmt.Errorf("%s is a device, socket or FIFO, which cannot be saved; nothing was changed", n.Origin)
	}
	if n.Kind == fsops.File {
		if err := cmp.Or(b.checkNotExcluded(n.Origin), b.addSavedBytes(n.Body.Size)); err != nil {
			return err
		}
	}
	if n.resized {
		content, err := n.Body.computeContent(b.ctx)
		n.Content = content
		n.Known = err == nil
		return err
	}
	found, err := fsops.Load(b.ctx, n.Origin, keep)
	if err != nil {
		return err
	}
	if found.Kind != n.Kind {
		return NewConcurrentModificationError(n.Origin)
	}
	n.State = found.State
	n.info = found.Info
	n.Known = true
	n.Body = diskBody(n.Origin, found.Content.Size)
	if found.Data != nil {
		n.Body = MemoryBody(found.Data)
		b.overlay.bufferedBytes += n.Body.Size
	}
	return nil
}

// Bytes returns a file whole.
func (b *Builder) Bytes(path string, n *Node) ([]byte, error) {
	if n.Body.Size > MaxEditable {
		return nil, &fsops.TooLargeError{Path: path, Size: n.Body.Size, Limit: MaxEditable}
	}
	if err := b.load(n, MaxEditable); err != nil {
		return nil, err
	}
	b.overlay.Bodies.add(n.Content, n.Body)
	return b.overlay.Bodies.Read(b.overlay.view, n.Content)
}
