package worktree

import (
	"context"
	"time"

	"undofs/fsops"
	"undofs/internal/git"
	"undofs/internal/memo"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Interval is the difference between two scans.
type Interval struct {
	Steps    []store.Step
	From, To []git.HeadState
	Since    time.Time // when the first scan was made
	// Commands are the command lines of the calls that ran.
	Commands []string
	// Read returns the bytes of a file as it was before or after a step.
	Read func(fsops.Content) ([]byte, error)
}

// Attributed is an interval in which the steps that only followed HEAD are marked.
type Attributed struct {
	Steps []store.Step
	Heads []types.Head
	// Blobs are the intermediate contents of split steps, which no scan has saved.
	Blobs []store.Blob
}

// Attribute marks the steps that only followed HEAD, and splits those that partly did.
func Attribute(ctx context.Context, interval Interval) (result Attributed) {
	var histories memo.Map[string, *headHistory] // by root
	splitters := make([]*splitter, len(interval.Steps))
	for i, step := range interval.Steps {
		to := findInnermostState(interval.To, fsops.Parent(step.Path))
		if to.Root == "" || step.IsRef() {
			continue
		}
		history := histories.Get(to.Root, func() *headHistory {
			history := interval.readHeadHistory(ctx, to)
			result.Heads = append(result.Heads, history.head)
			return history
		})
		if history.repo != nil {
			splitters[i] = splitStep(history, step)
		}
	}
	for i, s := range splitters {
		// The reflog does not record the mode of a reset, so some file has to show that it updated the work tree.
		if s == nil || s.isAmbiguous && !s.hasHardReset {
			result.Steps = append(result.Steps, interval.Steps[i])
		} else {
			result.Steps = append(result.Steps, s.parts...)
			result.Blobs = append(result.Blobs, s.listBlobs()...)
		}
	}
	for _, history := range histories {
		if history.repo != nil {
			history.blobs.Close()
		}
	}
	followDirectories(result.Steps)
	return result
}

// findInnermostState returns the state of the innermost work tree that contains dir, or the zero value.
func findInnermostState(states []git.HeadState, dir string) (innermost git.HeadState) {
	for _, state := range states {
		if len(state.Root) > len(innermost.Root) && fsops.Within(dir, state.Root) {
			innermost = state
		}
	}
	return innermost
}

// followDirectories marks the directories that were created or deleted along with followed
// files. A deleted directory that also held an unmarked step stays unmarked, so that undo restores it.
func followDirectories(steps []store.Step) {
	holdsFollowed, holdsOwn := map[string]bool{}, map[string]bool{}
	for _, step := range steps {
		for _, path := range step.Paths() {
			for dir := range fsops.Ancestors(fsops.Parent(path)) {
				if step.FollowedHead {
					holdsFollowed[dir] = true
				} else if !isDirectory(step) {
					holdsOwn[dir] = true
				}
			}
		}
	}
	for i, step := range steps {
		if isDirectory(step) && holdsFollowed[step.Path] && (step.Kind() == store.Create || step.IsDelete() && !holdsOwn[step.Path]) {
			steps[i].FollowedHead = true
		}
	}
}

func isDirectory(step store.Step) bool {
	return step.Before.Kind == fsops.Directory || step.After.Kind == fsops.Directory
}
