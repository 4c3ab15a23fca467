package journal

import (
	"context"
	"iter"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/types"
)

// Diff is the effect of some changes, file by file. Contents are read on demand.
type Diff struct {
	// Files may be filtered or reordered by the caller; the methods then cover only those that remain.
	Files []*types.FileDiff
	// Skipped lists the paths that a net diff omits because they only followed git's HEAD or lie beyond Scope.Dir.
	Skipped []types.Skipped
	// SideEffects is set only in a net diff.
	types.SideEffects
	// HasUndone means that a net diff omits selected work that was undone or rewound.
	HasUndone bool

	source *changes.Diff
}

func newDiff(source *changes.Diff) *Diff {
	return &Diff{Files: source.Files, Skipped: source.Skipped, SideEffects: source.SideEffects, HasUndone: source.HasUndone, source: source}
}

// DiffOf returns the effect of the files in change.Files.
func (j *Journal) DiffOf(change *types.Change) *Diff { return newDiff(changes.DiffOf(j.core, change)) }

// NetDiff returns the net effect of the changes that query selects.
func (j *Journal) NetDiff(ctx context.Context, query types.Query) (*Diff, error) {
	source, err := history.Read(ctx, j.core, func(reader *history.Reader) (*changes.Diff, error) {
		return changes.ReadNetDiff(j.core, reader, query)
	})
	if err != nil {
		return nil, err
	}
	return newDiff(source), nil
}

// Totals returns the number of files and changed lines.
func (d *Diff) Totals() types.Totals { return types.SumFiles(d.Files) }

// CountLines makes each file's Added and Removed exact, and removes the files whose steps cancel out.
func (d *Diff) CountLines(ctx context.Context) (err error) {
	d.Files, err = d.source.CountLines(ctx, d.Files)
	return err
}

// Patches yields the patches of all files in order, and stops after an error. A slow loop body blocks no other process.
func (d *Diff) Patches(ctx context.Context) iter.Seq2[types.FilePatch, error] {
	return d.source.Patches(ctx, d.Files)
}

// FilePatches returns the patches of one of the diff's files.
func (d *Diff) FilePatches(ctx context.Context, file *types.FileDiff) ([]types.FilePatch, error) {
	return collect(d.source.Patches(ctx, []*types.FileDiff{file}))
}

// Blame returns the lines of the text file at a canonical path, each with the change that last wrote it.
func (j *Journal) Blame(ctx context.Context, boundary *fsops.Boundary, path string) ([]types.BlamedLine, error) {
	return changes.Blame(ctx, j.core, boundary, path)
}
