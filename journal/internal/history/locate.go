package history

import (
	"path/filepath"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// position is a path immediately after a step.
type position struct {
	path  string
	since store.Ref
}

// AddPlanned makes later lookups follow steps, which extend the steps that an undo has planned so far.
// The last of them reverts target.
func (r *Reader) AddPlanned(steps []store.Step, target store.Ref) {
	entry := r.entries[PlannedID]
	indexedCount := len(entry.Steps)
	entry.Steps = steps
	r.Renames.Add(entry, indexedCount)
	r.plannedReverters[target] = store.Ref{ID: PlannedID, Step: len(steps) - 1}
}

// IgnoreRemoval makes later lookups skip step, which has cancelled out with other steps.
func (r *Reader) IgnoreRemoval(step *RecordedStep) {
	r.Renames.Ignore(step.Ref)
	if step.IsMove() {
		r.shortcuts = map[position]position{} // clear would take time proportional to the map's peak size
	}
}

// LocateStep returns the current path of step's file or, if step is a deletion, the path to which it would be restored.
// exists is false if a later step deleted the file.
func (r *Reader) LocateStep(step *RecordedStep) (path string, exists bool) {
	if !step.After.Exists() {
		return r.LocateName(step.Path, step.Ref), true
	}
	return r.Locate(step.Path, step.Ref)
}

// LocateName is Locate for a directory entry's name: it follows only the parent directory of path.
func (r *Reader) LocateName(path string, since store.Ref) string {
	if fsops.Parent(path) == path {
		return path
	}
	dir, _ := r.Locate(fsops.Parent(path), since)
	return fsops.Join(dir, filepath.Base(path))
}

// Locate returns the current path of the file that was at path after the step since. It follows moves of the file and
// its ancestors, and deletions after which the file was recreated. If it is still deleted, exists is false.
func (r *Reader) Locate(path string, since store.Ref) (currentPath string, exists bool) {
	moved, deletion := r.followMoves(position{path, since})
	if deletion.ID == 0 || r.Err != nil {
		return moved.path, true
	}
	if next := r.findRecreation(deletion); next.path != "" {
		return r.Locate(next.path, next.since)
	}
	return r.LocateName(moved.path, deletion), false
}

// followMoves follows the file at start through moves, up to its first deletion, if there is one.
func (r *Reader) followMoves(start position) (end position, deletion store.Ref) {
	next, found := r.shortcuts[start]
	if !found {
		removal, isRemoved := r.Renames.Next(start.path, start.since)
		if !isRemoved || !removal.IsMove() {
			return start, removal.Ref
		}
		next = position{fsops.Rebase(start.path, removal.From, removal.Path), removal.Ref}
	}
	end, deletion = r.followMoves(next)
	r.shortcuts[start] = end
	return end, deletion
}

// findRecreation returns where the file that deletion removed was written again, or the zero position.
func (r *Reader) findRecreation(deletion store.Ref) position {
	// The reverter of a deletion may be a deletion too, which has a reverter of its own.
	for ref := r.findLastReverter(deletion); ref.ID != 0; ref = r.findLastReverter(ref) {
		if step := r.Step(ref); step.After.Exists() {
			return position{step.Path, ref}
		} else if step.Cancelled { // an undo recorded that the deletion had cancelled out
			return position{r.Step(deletion).Path, deletion}
		}
	}
	if deletion.ID == PlannedID {
		return position{}
	}
	return r.copies.Get(deletion, func() position { return r.findCopy(deletion) })
}

// findLastReverter returns the newest recorded or planned step that reverts ref, or the zero Ref.
func (r *Reader) findLastReverter(ref store.Ref) store.Ref {
	if planned, found := r.plannedReverters[ref]; found || ref.ID == PlannedID {
		return planned
	}
	for _, reverter := range slices.Backward(r.Reverters(ref)) {
		if !r.Step(reverter).Partial {
			return reverter
		}
	}
	return store.Ref{}
}

// findCopy returns the file with the bytes that deletion removed: the only one that its own entry created, as a move done by
// copying does, or else the next at the same path, as after a stash or a checkout. It returns the zero position if there is none.
func (r *Reader) findCopy(deletion store.Ref) position {
	const maxEntries = 64
	own, deleted := r.Entry(deletion.ID), r.Step(deletion)
	copies := r.indexSteps(own).createdByHash[deleted.Before.Content.Hash]
	if len(copies) == 1 && own.Steps[copies[0]].Path != deleted.Path && len(deleted.Reverts) == 0 {
		return position{own.Steps[copies[0]].Path, store.Ref{ID: own.ID, Step: max(deletion.Step, copies[0])}}
	}
	entryCount := 0
	for entry := range r.Forward(deletion.ID-1, store.Under(deleted.Path)) {
		for _, index := range r.indexSteps(entry).byPath[deleted.Path] {
			step, ref := entry.Steps[index], store.Ref{ID: entry.ID, Step: index}
			// All directories have equal contents, so one counts as recreated only if git wrote it.
			isSameFile := step.After.SameContent(deleted.Before) && (step.After.Kind != fsops.Directory || step.FollowedHead)
			if ref.After(deletion) && isSameFile {
				return position{deleted.Path, ref}
			}
		}
		entryCount++
		if entryCount == maxEntries {
			break
		}
	}
	return position{}
}
