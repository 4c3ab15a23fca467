package txn

import (
	"maps"
	"slices"

	"undofs/fsops"
	"undofs/internal/parallel"
	"undofs/internal/progress"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/action"
)

// displacedFile is a temporary file that holds what an action displaced.
type displacedFile struct{ dir, name string }

// listDisplaced returns the temporary files of the applied steps, at their paths after later moves.
func listDisplaced(s action.TempNames, applied map[int]store.Step) (all []displacedFile) {
	for _, number := range slices.Sorted(maps.Keys(applied)) {
		step := applied[number]
		switch kind := step.Kind(); {
		case kind == store.Move && step.After.Kind == fsops.Directory:
			for i := range all {
				all[i].dir = fsops.Rebase(all[i].dir, step.From, step.Path)
			}
		case kind == store.Delete, kind == store.Replace && !step.NoRename:
			all = append(all, displacedFile{dir: fsops.Parent(step.Path), name: s.Name(number)})
		}
	}
	return all
}

// cleanUp durably removes the files that the applied steps displaced.
func (t *transaction) cleanUp(applied map[int]store.Step) error {
	dirs := &t.workspace.Dirs
	if len(t.batches) > 1 {
		dirs.Close() // a later batch may have moved them
	}
	displaced := listDisplaced(t.workspace.TempNames, applied)
	inBatches := len(displaced) > batchSize()
	for batch := range slices.Chunk(displaced, batchSize()) {
		err := parallel.Each(len(batch), parallel.Disk, func(i int) error {
			_ = progress.Step(t.workspace.Context)
			dir, err := dirs.Open(batch[i].dir)
			if err != nil {
				return fsops.IgnoreNotFound(err) // it is removed with the temporary file of its deleted directory
			}
			return t.workspace.TempNames.Discard(dir, batch[i].name)
		})
		if err == nil && inBatches {
			err = dirs.Sync()
			dirs.Close()
		}
		if err != nil {
			return err
		}
	}
	if t.isSingleAction() && !action.IsInPlace(t.batches[0][0].Step) || len(displaced) > 0 {
		return dirs.Sync()
	}
	return nil
}
