package action

import (
	"maps"
	"slices"
	"sync"

	"undofs/fsops"
	"undofs/internal/parallel"
	"undofs/journal/internal/txn/plan"
)

// Dirs keeps the directories of one batch open, so that the batch is
// applied or rolled back in the same directories even if they are renamed.
type Dirs struct {
	Disk fsops.Disk

	mu   sync.Mutex
	dirs map[string]*fsops.Dir
}

// Open returns a directory, which stays open until Close.
func (o *Dirs) Open(path string) (*fsops.Dir, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if dir := o.dirs[path]; dir != nil {
		return dir, nil
	}
	dir, err := o.Disk.OpenDir(path)
	if err != nil {
		return nil, err
	}
	if o.dirs == nil {
		o.dirs = map[string]*fsops.Dir{}
	}
	o.dirs[path] = dir
	return dir, nil
}

// Each calls do for the open directories, several at once.
func (o *Dirs) Each(do func(*fsops.Dir) error) error {
	dirs := slices.Collect(maps.Values(o.dirs))
	return parallel.Each(len(dirs), parallel.Disk, func(i int) error { return do(dirs[i]) })
}

// CheckNotMoved fails if another program has moved one of the open directories, perhaps out of the boundary.
func (o *Dirs) CheckNotMoved() error {
	for path, dir := range o.dirs {
		if !dir.IsLinkedAtPath() {
			return plan.NewConcurrentModificationError(path)
		}
	}
	return nil
}

// Sync makes the names in the open directories durable.
func (o *Dirs) Sync() error { return o.Each((*fsops.Dir).Sync) }

// Close closes them all. They can be opened again.
func (o *Dirs) Close() {
	for _, dir := range o.dirs {
		dir.Close()
	}
	clear(o.dirs)
}
