package changes

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/journal/internal/history"
	"undofs/journal/internal/renames"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// File is a [types.FileDiff] with the steps from which it is computed.
type File struct {
	types.FileDiff
	// Steps includes the moves.
	Steps Run
	// Deltas are the modifications of the contents and metadata.
	Deltas []Delta

	hasExactCounts bool // Added and Removed are exact
}

// GroupAcrossMoves follows each file through the steps of a net effect, which are in order. It also follows a file through the
// unselected moves between steps, and through the undo of an earlier move, so that it appears once and under a path that exists.
func GroupAcrossMoves(reader *history.Reader, scope types.Scope, steps []*history.RecordedStep) []*File {
	isSelected := make(map[store.Ref]bool, len(steps))
	for _, step := range steps {
		isSelected[step.Ref] = true
	}
	movedPaths := map[*history.RecordedStep]string{}
	for _, step := range steps {
		for removal, nextPath := range reader.Renames.Follow(step.Path, step.Ref) {
			if !removal.IsMove() {
				continue
			}
			last := Run(steps).Last().Ref
			revertsEarlierMove := slices.ContainsFunc(removal.Reverts, last.After) && reader.UndoneBy(removal.Ref) == 0
			isInScope := scope.AreVisible(nextPath) && scope.MatchesDir(nextPath) && scope.MatchesPaths(nextPath)
			if isSelected[removal.Ref] || !isInScope || !revertsEarlierMove && !last.After(removal.Ref) {
				break
			}
			movedPaths[step] = nextPath
		}
	}
	return groupByFile(steps, movedPaths)
}

// groupByFile follows each file through steps. movedPaths has the paths to which other steps then moved a step's file.
func groupByFile(steps []*history.RecordedStep, movedPaths map[*history.RecordedStep]string) (files []*File) {
	var byPath renames.Map[*File]
	for _, step := range steps {
		if history.ActionOf(step.Step) == types.Unchanged {
			continue
		}
		path, kind := cmp.Or(movedPaths[step], step.Path), max(step.Before.Kind, step.After.Kind)
		source := cmp.Or(step.From, path)
		file := byPath.Get(source)
		if file == nil || (file.Kind == fsops.Directory) != (kind == fsops.Directory) {
			file = &File{OldPath: source, Kind: kind}
			files = append(files, file)
		}
		if step.IsMove() && kind == fsops.Directory {
			byPath.Move(source, path)
		} else if step.IsMove() {
			byPath.Delete(source)
		}
		byPath.Set(path, file)
		file.Path = path
		file.Ignored = file.Ignored || step.Ignored
		file.Steps = append(file.Steps, step)
	}
	for _, file := range files {
		file.summarize()
	}
	return files
}

// summarize derives the other fields from Steps, without reading contents.
func (f *File) summarize() {
	for _, step := range f.Steps {
		if step.Ref.ID != 0 && !step.Partial {
			f.Changes = append(f.Changes, step.Ref.ID)
		}
	}
	f.Changes = slices.Compact(slices.Sorted(slices.Values(f.Changes)))
	f.Deltas = JoinDeltas(slices.DeleteFunc(slices.Clone(f.Steps), (*history.RecordedStep).IsMove))
	// The moves of a directory may not be among the steps.
	for i := 1; i < len(f.Deltas) && f.Kind != fsops.Directory; i++ {
		f.Interleaved = f.Interleaved || !isAppendedTo(f.Deltas[i-1], f.Deltas[i])
	}
	f.Action = types.Moved
	if f.Path == f.OldPath {
		f.Action = types.Modified
		f.Deltas = slices.DeleteFunc(f.Deltas, Delta.IsEmpty)
	}
	if len(f.Deltas) > 0 && !f.Deltas[0].Before.Exists() {
		f.Action = types.Created
	} else if f.isDeleted() {
		f.Action = types.Deleted
	}
	f.hasExactCounts = len(f.Deltas) <= 1
	for _, delta := range f.Deltas {
		for _, step := range delta.Steps {
			f.Added += step.Added
			f.Removed += step.Removed
			isCounted := step.Ref.ID != 0 && !slices.ContainsFunc(step.Contents(), mayBeWideText)
			f.hasExactCounts = f.hasExactCounts && len(delta.Steps) == 1 && isCounted
		}
	}
}

// mayBeWideText reports whether a content that was recorded as binary could be UTF-16 or UTF-32 text.
func mayBeWideText(content fsops.Content) bool {
	const maxSize = 1 << 20
	return content.Lines == 0 && content.Size <= maxSize && content.Size%2 == 0
}

// isAppendedTo reports whether second starts where first ends, although they hold different windows of a large file.
func isAppendedTo(first, second Delta) bool {
	return first.Offset() != second.Offset() && first.Offset()+first.After.Content.Size == second.Offset()+second.Before.Content.Size
}

func (f *File) isDeleted() bool {
	return len(f.Deltas) > 0 && !f.Deltas[len(f.Deltas)-1].After.Exists()
}

// IsEmpty reports whether the file ends in its initial state.
func (f *File) IsEmpty() bool {
	return len(f.Deltas) == 0 && f.Path == f.OldPath || f.Action == types.Created && f.isDeleted()
}

// countLines makes Added and Removed exact, unless contents are dropped or too large. It then keeps the recorded counts.
func (f *File) countLines(read ContentReader) error {
	if f.hasExactCounts {
		return nil
	}
	patches, err := f.buildPatches(read)
	if err != nil || slices.ContainsFunc(patches, func(patch types.FilePatch) bool { return patch.Omitted != "" }) {
		return err
	}
	if len(patches) == 0 {
		f.Deltas = nil
	}
	f.hasExactCounts, f.Added, f.Removed = true, 0, 0
	for _, patch := range patches {
		if before, after := patch.Text(); f.Kind == fsops.File && !diff.IsBinary(before) && !diff.IsBinary(after) {
			added, removed := diff.Lines(before, after).Stat()
			f.Added, f.Removed = f.Added+added, f.Removed+removed
		}
	}
	return nil
}

func (f *File) buildPatches(read ContentReader) (patches []types.FilePatch, err error) {
	deltas, err := MergeDeltas(read, f.Deltas)
	if f.Path == f.OldPath {
		deltas = slices.DeleteFunc(deltas, Delta.IsEmpty)
	} else if len(deltas) == 0 { // the file was only moved
		deltas = []Delta{NewDelta(f.Steps.Last())}
	}
	oldPath := f.OldPath
	for _, delta := range deltas {
		last := delta.Steps.Last().Ref
		patch := types.FilePatch{
			OldPath: oldPath, Path: f.Path, Before: delta.Before, After: delta.After,
			EndOnly: delta.Offset() > 0, Ignored: f.Ignored, LastStep: types.StepID{Change: last.ID, Index: last.Step},
		}
		switch {
		case delta.isDropped() && delta.Before.Content.Size+delta.After.Content.Size > 0:
			patch.Omitted = types.ContentsDropped
		case delta.isLarge():
			patch.Omitted = types.TooLarge
		default: // a state has either a content or a target
			if patch.Old, patch.New, err = delta.ReadSides(read); err != nil {
				return nil, err
			}
			patch.Old = append(patch.Old, delta.Before.Target...)
			patch.New = append(patch.New, delta.After.Target...)
		}
		patches = append(patches, patch)
		oldPath = f.Path
	}
	return patches, err
}
