package changes

import (
	"slices"
	"strings"

	"undofs/internal/filegroup"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
)

// A rewind is an outside step that returns a file to exactly an earlier version, as a client's rewind command or an
// editor's undo does. It cancels the steps in between, unless a later step reapplies them, as `git stash pop` does.

func isWrite(step *history.RecordedStep) bool { return !step.IsMove() && step.Kind() != store.NoOp }

// isRewound reports whether a rewind has cancelled step. The sidecars of a SQLite database are never
// rewound: closing the database deletes them, and keeps what was written to them.
func isRewound(reader *history.Reader, step *history.RecordedStep) bool {
	if !isWrite(step) || filegroup.Primary(step.Path) != step.Path || !reader.HasOutsideStepAfter(step.Path, step.Ref.ID) {
		return false
	}
	path, _ := reader.LocateStep(step)
	return reader.Rewound.Get(path, func() map[store.Ref]bool { return findRewoundSteps(reader, path) })[step.Ref]
}

// findRewoundSteps returns the steps of calls that rewinds have cancelled among the newest steps of the file now at path.
func findRewoundSteps(reader *history.Reader, path string) map[store.Ref]bool {
	const maxStepCount = 1000
	var steps Run
	for step := range reader.FileHistory(path) {
		if len(steps) == maxStepCount {
			break
		} else if isWrite(step) {
			steps = append(steps, step)
		}
	}
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	isOutside := func(step *history.RecordedStep) bool { return step.Entry.Outside }
	rewound := map[store.Ref]bool{}
	returns := newReturnIndex()
	for end, rewind := range steps {
		start := returns.findReturn(steps[:end], rewind)
		if start < 0 || !isOutside(rewind) || rewind.FollowedHead || reader.UndoneBy(rewind.Ref) != 0 {
			continue
		}
		cancelled := slices.DeleteFunc(slices.Clone(steps[start:end]), isOutside)
		reappliesEdits := func(later *history.RecordedStep) bool { return containsRewoundEdits(reader, rewind, later) }
		if len(cancelled) > 0 && !slices.ContainsFunc(steps[end+1:], reappliesEdits) {
			for _, step := range cancelled {
				rewound[step.Ref] = true
			}
		}
	}
	return rewound
}

// mayRestoreLines reports whether entry may have brought back earlier lines, as `git stash pop` does, instead of writing them.
func mayRestoreLines(entry *store.Entry) bool {
	return entry.Outside || strings.Contains(entry.Command, "git")
}

// containsRewoundEdits reports whether the step later may have restored any of the edits that rewind removed.
func containsRewoundEdits(reader *history.Reader, rewind, later *history.RecordedStep) bool {
	if !mayRestoreLines(later.Entry) {
		return false
	}
	edits := Delta{Steps: Run{rewind}, Before: rewind.After, After: rewind.Before}
	if merge := edits.revertInState(reader, later, later.After); merge != nil {
		return len(merge.Parts) > len(merge.Conflicts())
	}
	return later.After.SameContent(edits.After) || !edits.Before.Exists() && later.After.Exists()
}
