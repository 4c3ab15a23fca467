package reviewed

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"undofs/journal/internal/history"
	"undofs/journal/internal/history/changes"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// Load returns the review of the changes that query selects.
func Load(ctx context.Context, j *txn.Journal, query types.Query) (*Review, error) {
	if err := migrateFormat2(ctx, j, query.Boundary); err != nil {
		return nil, err
	}
	return load(ctx, j, query)
}

func load(ctx context.Context, j *txn.Journal, query types.Query) (*Review, error) {
	return history.Read(ctx, j, func(reader *history.Reader) (*Review, error) {
		netDiff, err := changes.ReadNetDiff(j, reader, query)
		if err != nil {
			return nil, err
		}
		r := &Review{
			Files:   slices.DeleteFunc(slices.Clone(netDiff.Files), types.MatchImpliedDirectories(netDiff.Files)),
			Skipped: netDiff.Skipped, CurrentPaths: map[*types.FileDiff]string{}, IsUncertain: map[uint64]bool{},
			journal: j, query: query, diff: netDiff, byDiff: map[*types.FileDiff]*file{},
		}
		r.query.Before = cmp.Or(query.Before, reader.LastID+1)
		for entry := range changes.SelectEntries(reader, query) {
			r.changeIDs = append(r.changeIDs, entry.ID)
			r.IsUncertain[entry.ID] = entry.Uncertain && reader.Change(entry, types.Scope{Boundary: query.Boundary}).Uncertain
		}
		if len(r.changeIDs) == 0 {
			return r, nil
		}
		slices.Sort(r.changeIDs)
		r.groupSteps(reader)
		r.findUndos(reader, query.Scope)
		return r, errors.Join(reader.View(r.loadDecisions), reader.View(r.loadComments))
	})
}

func (r *Review) isSelected(changeID uint64) bool {
	_, found := slices.BinarySearch(r.changeIDs, changeID)
	return found
}

// groupSteps creates a file for each file of the net diff, and adds the cancelled steps.
// Those have decisions too, since a narrower selection shows them.
func (r *Review) groupSteps(reader *history.Reader) {
	byPath, isListed := map[string]*file{}, map[store.Ref]bool{}
	addStep := func(f *file, s *step) {
		if len(f.steps) == 0 {
			r.files = append(r.files, f)
		}
		f.insertStep(s)
		isListed[s.Ref] = true
		for _, path := range s.Paths() {
			if !s.isCancelled || byPath[path] == nil {
				byPath[path] = f
			}
		}
	}
	for _, fileDiff := range r.diff.Files {
		steps := r.diff.Source(fileDiff).Steps
		r.byDiff[fileDiff] = &file{diff: fileDiff}
		r.CurrentPaths[fileDiff], _ = reader.LocateStep(steps.Last())
		for _, recorded := range steps {
			addStep(r.byDiff[fileDiff], &step{RecordedStep: recorded})
		}
	}
	for _, recorded := range slices.Concat(r.diff.Effect.Steps(), r.diff.Effect.Cancelled) {
		isNoOp := history.ActionOf(recorded.Step) == types.Unchanged && recorded.Before.Meta.Mode == recorded.After.Meta.Mode
		if !isListed[recorded.Ref] && !isNoOp {
			addStep(cmp.Or(byPath[recorded.Paths()[0]], new(file)), &step{RecordedStep: recorded, isCancelled: true})
		}
	}
	for _, f := range r.files {
		f.markUndos()
	}
}

// findUndos sets Undos, and adds to each file the unselected undos and restores that may have overwritten its work.
func (r *Review) findUndos(reader *history.Reader, scope types.Scope) {
	byCurrentPath := map[string]*file{}
	for _, fileDiff := range r.Files {
		byCurrentPath[r.CurrentPaths[fileDiff]] = r.byDiff[fileDiff]
	}
	term := store.Any
	if len(scope.Paths) == 1 {
		term = store.Under(scope.Paths[0])
	}
	for entry := range reader.Forward(r.changeIDs[0], term) {
		if entry.Kind() != store.KindUndo && entry.Tool != types.RestoreTool {
			continue
		}
		isListed := false
		for index := range entry.Steps {
			undo := reader.StepAt(entry, index)
			if reader.UndoneBy(undo.Ref) != 0 {
				continue
			}
			isListed = isListed || slices.ContainsFunc(undo.Reverts, func(ref store.Ref) bool { return r.isSelected(ref.ID) })
			path, _ := reader.LocateStep(undo)
			f := byCurrentPath[path]
			isUndo := func(s *step) bool { return s.Ref == undo.Ref }
			if f != nil && len(f.listOverwritable(undo)) > 0 && !slices.ContainsFunc(f.steps, isUndo) {
				f.insertStep(&step{RecordedStep: undo, isUndo: true})
				isListed = isListed || entry.Tool == types.RestoreTool
			}
		}
		if change := reader.Change(entry, types.Scope{Boundary: scope.Boundary}); isListed && change != nil {
			r.Undos = append(r.Undos, change)
		}
	}
	slices.Reverse(r.Undos)
}
