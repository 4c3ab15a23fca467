package changes

import (
	"context"
	"iter"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// Diff is the effect of some steps. Contents are read on demand.
type Diff struct {
	Files []*types.FileDiff
	// Skipped lists the paths that a net diff omits.
	Skipped []types.Skipped
	types.SideEffects
	// Effect is what a net diff is built from.
	Effect Effect
	// HasUndone is [Effect.HasUndone].
	HasUndone bool

	journal *txn.Journal
	bodies  plan.Bodies
	sources map[*types.FileDiff]*File
	// unlisted are the steps of the net effect that no file and no skipped path shows.
	unlisted []*history.RecordedStep
}

// newDiff omits the files that end in their initial state.
func newDiff(j *txn.Journal, files []*File) *Diff {
	d := &Diff{journal: j, sources: make(map[*types.FileDiff]*File, len(files))}
	for _, file := range files {
		if !file.IsEmpty() {
			d.Files, d.sources[&file.FileDiff] = append(d.Files, &file.FileDiff), file
		} else if file.Interleaved { // its deletion destroyed what someone else wrote after its creation
			d.unlisted = append(d.unlisted, file.Steps...)
		}
	}
	return d
}

// Source returns the steps and deltas of one of d.Files.
func (d *Diff) Source(file *types.FileDiff) *File { return d.sources[file] }

// DiffOf returns the effect of change.Files.
func DiffOf(j *txn.Journal, change *types.Change) *Diff {
	return newDiff(j, groupByFile(history.StepsOf(change), nil))
}

// DiffOfResult returns the effect of a commit or a dry run.
func DiffOfResult(j *txn.Journal, result *txn.Result) *Diff {
	steps := make([]*history.RecordedStep, len(result.Steps))
	for i, step := range result.Steps {
		steps[i] = &history.RecordedStep{Step: step, Ref: store.Ref{ID: result.ID, Step: i}}
	}
	d := newDiff(j, groupByFile(steps, nil))
	d.bodies = result.Bodies
	return d
}

// CountLines makes the line counts of files exact, and returns those whose steps do not cancel out.
func (d *Diff) CountLines(ctx context.Context, files []*types.FileDiff) ([]*types.FileDiff, error) {
	err := d.journal.Lease(ctx, func(lease *store.Lease) (err error) {
		files, err = d.countLines(d.newContentReader(lease.View), files)
		return err
	})
	return files, err
}

func (d *Diff) countLines(read ContentReader, files []*types.FileDiff) ([]*types.FileDiff, error) {
	for _, file := range files {
		if err := d.sources[file].countLines(read); err != nil {
			return files, err
		}
	}
	return slices.DeleteFunc(files, func(file *types.FileDiff) bool { return d.sources[file].IsEmpty() }), nil
}

func (d *Diff) newContentReader(view store.Viewer) ContentReader {
	return func(content fsops.Content) ([]byte, error) { return d.bodies.Read(view, content) }
}

// Patches yields the patches of files in order, and stops after an error.
func (d *Diff) Patches(ctx context.Context, files []*types.FileDiff) iter.Seq2[types.FilePatch, error] {
	return func(yield func(types.FilePatch, error) bool) {
		err := d.journal.Lease(ctx, func(lease *store.Lease) error {
			for _, file := range files {
				patches, err := d.sources[file].buildPatches(d.newContentReader(lease.View))
				if err != nil {
					return err
				}
				for _, patch := range patches {
					if !yield(patch, nil) {
						return nil
					}
				}
			}
			return nil
		})
		if err != nil {
			yield(types.FilePatch{}, err)
		}
	}
}
