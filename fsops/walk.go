package fsops

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"undofs/internal/parallel"
	"undofs/internal/progress"
)

// Listing is one directory of a walk.
type Listing struct {
	Path    string
	Prefix  string // the path from the walk's start, with a final slash; empty at the start
	Entries []Entry
	Err     error // why the directory could not be read
}

// All yields every entry at or below l with the directory that holds it, each directory before its contents.
func (l *Listing) All() iter.Seq2[*Listing, *Entry] {
	return func(yield func(*Listing, *Entry) bool) { l.yieldEntries(yield) }
}

func (l *Listing) yieldEntries(yield func(*Listing, *Entry) bool) bool {
	for i := range l.Entries {
		entry := &l.Entries[i]
		if !yield(l, entry) || entry.Listing != nil && !entry.Listing.yieldEntries(yield) {
			return false
		}
	}
	return true
}

// Walk reads a tree, several directories at once. It follows no symlink and omits
// the paths that the boundary hides. Its functions are called concurrently.
type Walk struct {
	Boundary   *Boundary
	MaxEntries int
	Depth      int // how many levels to read; 0 means all
	// List, if set, replaces [Dir.List].
	List func(dir *Dir, path string) ([]Entry, error)
	// Skip excludes an entry and its descendants.
	Skip func(*Listing, Entry) bool
	// Visit is called for each directory while it is open. An error ends the walk.
	Visit func(*Dir, *Listing) error
}

// WalkLimitError means that a walk exceeded MaxEntries.
type WalkLimitError struct {
	Root  string
	Limit int
}

func (e *WalkLimitError) Error() string {
	return fmt.Sprintf("stopped after visiting %d entries under %s, the limit, without finishing", e.Limit, e.Root)
}

type walker struct {
	Walk
	ctx     context.Context
	root    string
	visited atomic.Int64
}

// Run walks the canonical directory root, a level at a time. Only root's own
// failure to open is an error; that of a directory below is in its [Listing].
func (w Walk) Run(ctx context.Context, root string) (*Listing, error) {
	base := &Listing{Path: root}
	if w.List == nil {
		w.List = func(dir *Dir, _ string) ([]Entry, error) { return dir.List() }
	}
	run := &walker{Walk: w, ctx: ctx, root: root}
	for level, depth := []*Listing{base}, 1; len(level) > 0; depth++ {
		below := make([][]*Listing, len(level))
		err := parallel.Each(len(level), parallel.CPU(), func(i int) error {
			err := run.list(level[i])
			if depth != w.Depth {
				below[i] = level[i].subdirectories()
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		level = slices.Concat(below...)
	}
	return base, base.Err
}

func (l *Listing) subdirectories() (directories []*Listing) {
	for i, entry := range l.Entries {
		if entry.Kind == Directory {
			l.Entries[i].Listing = &Listing{Path: Join(l.Path, entry.Name), Prefix: l.Prefix + entry.Name + "/"}
			directories = append(directories, l.Entries[i].Listing)
		}
	}
	return directories
}

func (w *walker) list(l *Listing) error {
	if err := progress.Step(w.ctx); err != nil {
		return err
	}
	var dir *Dir
	dir, l.Err = OpenDir(l.Path)
	if l.Err != nil {
		return nil
	}
	defer dir.Close()
	l.Entries, l.Err = w.List(dir, l.Path)
	if l.Err != nil {
		l.Entries = nil
		return nil
	}
	hides := w.Boundary.mayHideChildren(l.Path)
	if hides || w.Skip != nil {
		l.Entries = slices.DeleteFunc(l.Entries, func(entry Entry) bool {
			return hides && w.Boundary.checkHidden(dir.Path(entry.Name)) != nil || w.Skip != nil && w.Skip(l, entry)
		})
	}
	if w.visited.Add(int64(len(l.Entries))) > int64(w.MaxEntries) {
		return &WalkLimitError{w.root, w.MaxEntries}
	}
	if w.Visit == nil {
		return nil
	}
	return w.Visit(dir, l)
}
