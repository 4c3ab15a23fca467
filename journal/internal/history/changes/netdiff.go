package changes

import (
	"iter"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn"
	"undofs/journal/types"
)

// SelectEntries yields the entries that can contribute to query's net effect, newest first.
// Outside entries contribute only if query selects their session.
func SelectEntries(reader *history.Reader, query types.Query) iter.Seq[*store.Entry] {
	return func(yield func(*store.Entry) bool) {
		for entry := range reader.Candidates(query) {
			isSelected := query.MatchesAuthor(entry.Session, entry.Turn) && (!entry.Outside || query.Session == types.OutsideSession)
			if isSelected && !yield(entry) {
				return
			}
		}
	}
}

// selectSteps returns the steps of entries that query selects, divided into those inside and beyond query.Dir.
// It includes the moves of the ancestors of query.Paths.
func selectSteps(reader *history.Reader, query types.Query, entries iter.Seq[*store.Entry]) (inside, beyond []*history.RecordedStep) {
	changeCount := 0
	for entry := range entries {
		insideCount := len(inside)
		var others []*history.RecordedStep
		for i, step := range entry.Steps {
			movesPath := func(path string) bool {
				return step.IsMove() && (fsops.Within(path, step.From) || fsops.Within(path, step.Path))
			}
			switch paths := step.Paths(); {
			case !query.MatchesPaths(paths...) && !slices.ContainsFunc(query.Paths, movesPath) || !query.AreVisible(paths...):
			case query.MatchesDir(paths...):
				inside = append(inside, reader.StepAt(entry, i))
			default:
				others = append(others, reader.StepAt(entry, i))
			}
		}
		touchesDir := len(inside) > insideCount
		if touchesDir || len(query.Turns) > 0 || entry.Project != "" && query.MatchesDir(entry.Project) {
			beyond = append(beyond, others...)
		}
		if touchesDir {
			changeCount++
			if changeCount == query.Limit {
				break
			}
		}
	}
	return inside, beyond
}

// ReadNetDiff returns the net effect of the changes that query selects, file by file.
// It reads contents only of the files that several steps wrote.
func ReadNetDiff(j *txn.Journal, reader *history.Reader, query types.Query) (*Diff, error) {
	d, err := buildNetDiff(j, reader, query, SelectEntries(reader, query))
	if err == nil {
		d.Files, err = d.countLines(reader.ReadContent, d.Files)
	}
	return d, err
}

// patchOrder sorts deletions before renames and creations after them, as git requires if a path is reused.
var patchOrder = map[types.Action]int{types.Deleted: -1, types.Created: 1}

// buildNetDiff returns the net diff without exact line counts. entries is the result of [SelectEntries].
func buildNetDiff(j *txn.Journal, reader *history.Reader, query types.Query, entries iter.Seq[*store.Entry]) (*Diff, error) {
	inside, beyond := selectSteps(reader, query, entries)
	computeEffect := NetEffect
	if query.IncludeUndone {
		computeEffect = recordedEffect
	}
	effect, beyondEffect := computeEffect(reader, inside), computeEffect(reader, beyond)
	steps, err := expandDirectoryMoves(reader, fsops.Walk{Boundary: query.Boundary, MaxEntries: j.Limits.WalkEntries}, effect.Steps())
	if err != nil {
		return nil, err
	}
	// The files of moved directories and the partial undos were not selected, so their paths are unchecked.
	steps = slices.DeleteFunc(steps, func(step *history.RecordedStep) bool {
		return !query.AreVisible(step.Paths()...) || step.IsMove() && !query.MatchesPaths(step.Paths()...)
	})
	files := GroupAcrossMoves(reader, query.Scope, steps)
	slices.SortStableFunc(files, func(a, b *File) int { return patchOrder[a.Action] - patchOrder[b.Action] })

	d := newDiff(j, files)
	d.Effect = effect
	d.HasUndone = effect.HasUndone || beyondEffect.HasUndone
	d.addSideEffects(effect)
	d.addSideEffects(beyondEffect)
	for _, step := range effect.Followed {
		d.Skipped = append(d.Skipped, NewSkipped(step, step.Path, types.SkipFollowed))
	}
	for _, step := range append(beyondEffect.Steps(), beyondEffect.Followed...) {
		d.Skipped = append(d.Skipped, NewSkipped(step, step.Path, types.SkipBeyond))
	}
	d.Skipped = NormalizeSkipped(d.Skipped)
	return d, nil
}

func (d *Diff) addSideEffects(effect Effect) {
	for _, run := range effect.Refs {
		if run.Net.Action != types.GitIndexed {
			d.Refs = append(d.Refs, types.RefChange{Root: run.Steps[0].Path, GitUpdate: run.Net})
		}
	}
	for _, step := range effect.Repositories {
		d.RemovedRepositories = append(d.RemovedRepositories, step.RepositoryPath())
	}
	for _, step := range effect.Unsaved {
		d.Unsaved = append(d.Unsaved, step.Path)
	}
	d.unlisted = append(d.unlisted, effect.SideEffectSteps()...)
}
