package gc

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
)

// change is an entry, with a flag for each step that has lost its contents.
type change struct {
	*store.Entry
	dropped []bool
}

// readChanges yields the changes with IDs above after, newest first. Each is read in its own call of view.
// After the error of a corrupt entry, it can continue with the next one.
func readChanges(view store.Viewer, after uint64) iter.Seq2[change, error] {
	return func(yield func(change, error) bool) {
		for before := uint64(math.MaxUint64); ; {
			var c change
			var id uint64
			err := view(func(tx *store.Tx) (err error) {
				if id, err = tx.Previous(before, store.Any); id > after {
					c, err = readChange(tx, id)
				}
				return err
			})
			if (c.Entry != nil || err != nil) && !yield(c, err) || id <= after {
				return
			}
			before = id
		}
	}
}

func readChange(tx *store.Tx, id uint64) (change, error) {
	entry, err := tx.Entry(id)
	if entry == nil {
		return change{}, err
	}
	c := change{entry, slices.Repeat([]bool{id <= tx.Retention().PrunedThrough}, len(entry.Steps))}
	steps, err := tx.DroppedSteps(id)
	for _, i := range steps {
		c.dropped[i] = true
	}
	return c, err
}

// readTimelines returns each root's snapshots, oldest first, omitting those up to the root's position in known.
func readTimelines(view store.Viewer, known map[string]snapshot.Position) (timelines [][]snapshot.Snapshot, err error) {
	roots, err := store.Get(view, snapshot.ListRoots)
	for _, root := range roots {
		var timeline []snapshot.Snapshot
		for at := snapshot.Latest; ; at.Time-- {
			last, err := store.Get(view, func(tx *store.Tx) (*snapshot.Snapshot, error) { return snapshot.FindLast(tx, root, at) })
			if err != nil {
				return nil, err
			}
			if last == nil || last.Position() == known[root] {
				break
			}
			timeline = append(timeline, *last)
			at = last.Position()
		}
		if len(timeline) > 0 {
			slices.Reverse(timeline)
			timelines = append(timelines, timeline)
		}
	}
	return timelines, err
}

func readRetention(view store.Viewer) (store.Retention, error) {
	return store.Get(view, func(tx *store.Tx) (store.Retention, error) { return tx.Retention(), nil })
}

// version is one occurrence of a path in a step, in a snapshot or on the disk.
type version struct {
	path      string
	content   fsops.Content // zero for a move, an empty file, or a directory in a step
	revision  store.Revision
	step      store.Ref         // zero unless it is from a step
	identity  snapshot.Identity // zero if it is from a step
	isSaved   bool              // the journal has content for this occurrence
	isTree    bool              // content is the tree object of a directory
	movedFrom string            // the source of a move
}

// walker visits the versions in all changes and snapshots. Compaction, forget and verification share it.
type walker struct {
	// filterError is given the result of each change and snapshot. The walk continues if it returns nil.
	filterError func(error) error

	view         store.Viewer // that of the current walk
	trees        *snapshot.Walker
	lastChange   uint64                       // the newest change visited so far
	lastSnapshot map[string]snapshot.Position // the newest snapshot visited so far, by root
}

func newWalker() *walker {
	w := &walker{filterError: func(err error) error { return err }, lastSnapshot: map[string]snapshot.Position{}}
	w.trees = snapshot.NewWalker(func(fn func(*store.Tx) error) error { return w.view(fn) })
	return w
}

// walk visits the versions that have been recorded since its last call.
func (w *walker) walk(view store.Viewer, visit func(version) error) error {
	w.view = view
	for c, err := range readChanges(view, w.lastChange) {
		if err == nil {
			w.lastChange, err = max(w.lastChange, c.ID), c.walk(visit)
		}
		if err := w.filterError(err); err != nil {
			return err
		}
	}
	timelines, err := readTimelines(view, w.lastSnapshot)
	for _, s := range slices.Concat(timelines...) {
		w.lastSnapshot[s.Root] = s.Position()
		revision := store.Step{}.Revision(s.After)
		err := w.trees.Walk(s, func(ref snapshot.Reference) error {
			return visit(version{
				path: ref.Path, content: ref.Content, revision: revision, identity: ref.Identity, isSaved: true, isTree: ref.IsTree,
			})
		})
		if err := w.filterError(err); err != nil {
			return err
		}
	}
	return err
}

// walk visits each content of each step, and once a step that has none.
func (c change) walk(visit func(version) error) (err error) {
	for i, step := range c.Steps {
		v := version{path: step.Path, movedFrom: step.From, revision: step.Revision(c.ID), step: store.Ref{ID: c.ID, Step: i}}
		if len(step.Contents()) == 0 {
			err = cmp.Or(err, visit(v))
		}
		for _, content := range step.Contents() {
			v.content, v.isSaved = content, !c.dropped[i]
			err = cmp.Or(err, visit(v))
		}
	}
	return err
}
