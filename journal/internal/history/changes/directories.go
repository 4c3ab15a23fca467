package changes

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/renames"
	"undofs/journal/internal/store"
)

// fileSet has the kinds of files and symlinks, by path.
type fileSet struct{ renames.Map[fsops.Kind] }

// expandDirectoryMoves replaces each move of a directory by moves of its files, since a patch has only files.
// The move of a directory without files stays, so that the net effect is not empty.
// The journal does not list the files, so this starts from the directory's current entries and replays the history backward.
func expandDirectoryMoves(reader *history.Reader, walk fsops.Walk, steps []*history.RecordedStep) ([]*history.RecordedStep, error) {
	isOther := func(step *history.RecordedStep) bool { return !step.IsMove() || step.After.Kind != fsops.Directory }
	moves := slices.DeleteFunc(slices.Clone(steps), isOther)
	if len(moves) == 0 {
		return steps, nil
	}
	files, err := listMovedFiles(reader, walk, moves)
	if err != nil {
		return nil, err
	}
	oldest := slices.MinFunc(moves, func(a, b *history.RecordedStep) int { return cmp.Compare(a.Ref.ID, b.Ref.ID) })
	contained := files.rewindTo(reader, walk.Boundary, oldest.Ref.ID-1)
	var expanded []*history.RecordedStep
	for _, step := range steps {
		if len(contained[step.Ref]) == 0 {
			expanded = append(expanded, step)
		}
		for _, move := range contained[step.Ref] {
			expanded = append(expanded, &history.RecordedStep{Step: move, Entry: step.Entry, Ref: step.Ref})
		}
	}
	return expanded, nil
}

// listMovedFiles returns the files in the directories of moves as of reader.LastID. It walks the disk without the lock,
// and returns [store.ErrStale] if a later change touched one of those directories or was rolled back.
func listMovedFiles(reader *history.Reader, walk fsops.Walk, moves []*history.RecordedStep) (*fileSet, error) {
	files, isWalked := &fileSet{}, map[string]bool{}
	var terms []store.Term
	for _, move := range moves {
		directory, _ := reader.Locate(move.Path, move.Ref)
		if isWalked[directory] || !walk.Boundary.IsVisible(directory) {
			continue
		}
		isWalked[directory] = true
		terms = append(terms, history.TermsAround(directory)...)
		root, err := walk.Run(reader.Context, directory)
		if fsops.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for parent, entry := range root.All() {
			if entry.Kind == fsops.File || entry.Kind == fsops.Symlink {
				files.Set(fsops.Join(parent.Path, entry.Name), entry.Kind)
			}
		}
	}
	return files, reader.View(func(tx *store.Tx) error {
		laterID, err := tx.Next(reader.LastID, terms...)
		hasRollback, rollbackErr := tx.HasRollbackAfter(reader.LastID)
		if laterID != 0 || hasRollback {
			return store.ErrStale
		}
		return cmp.Or(err, rollbackErr)
	})
}

// rewindTo changes the set from the state at reader.LastID to the state after change id.
// It returns the file moves that each directory move in between stands for.
func (files *fileSet) rewindTo(reader *history.Reader, boundary *fsops.Boundary, id uint64) map[store.Ref][]store.Step {
	contained := map[store.Ref][]store.Step{}
	for entry := range reader.Backward(history.PlannedID, store.Any) {
		if entry.ID <= id {
			break
		}
		for i, step := range slices.Backward(entry.Steps) {
			if moves := files.rewind(step); len(moves) > 0 {
				contained[store.Ref{ID: entry.ID, Step: i}] = moves
			}
			if source := cmp.Or(step.From, step.Path); !boundary.IsVisible(source) {
				files.Delete(source) // the file may never have been inside the boundary
			}
		}
	}
	return contained
}

// rewind changes the set to the state before step. For the move of a directory, it returns the moves of its files.
func (files *fileSet) rewind(step store.Step) (moves []store.Step) {
	kind := step.Before.Kind
	switch {
	case step.IsMove() && kind == fsops.Directory:
		for path, fileKind := range files.Under(step.Path) {
			state := fsops.State{Kind: fileKind}
			from := fsops.Rebase(path, step.Path, step.From)
			moves = append(moves, store.Step{Path: path, From: from, Before: state, After: state, Ignored: step.Ignored})
		}
		files.Move(step.Path, step.From)
	case step.IsMove():
		files.Delete(step.Path)
		files.Set(step.From, kind)
	case kind == fsops.File || kind == fsops.Symlink:
		files.Set(step.Path, kind)
	case step.After.Exists():
		files.Delete(step.Path)
	}
	return moves
}
