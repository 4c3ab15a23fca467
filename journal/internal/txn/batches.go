package txn

import (
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
)

// maxBatchSize is the most actions in a batch. Action numbers, and so the format, depend on it.
const maxBatchSize = 512

// actionNumber is unique within a commit, and increases in the order of application.
func actionNumber(batchIndex, index int) int { return batchIndex*maxBatchSize + index }

// batchSize limits a commit to half of the open-file limit, at three descriptors for each action.
func batchSize() int { return max(1, min(maxBatchSize, fsops.MaxOpenFiles()/6)) }

// scheduleBatches sorts actions into batches. Those of one batch touch unrelated paths,
// and depend only on earlier batches.
func scheduleBatches(actions []plan.Action) (batches [][]plan.Action) {
	if len(actions) == 1 && actions[0].Kind() != store.NoOp {
		return [][]plan.Action{actions}
	}
	var levels [][]plan.Action
	level := plan.NewRanks()
	for _, action := range actions {
		if action.Kind() == store.NoOp {
			continue
		}
		needs := level.Highest(action.Step)
		if needs == len(levels) {
			levels = append(levels, nil)
		}
		levels[needs] = append(levels[needs], action)
		level.Set(action.Step, needs+1)
	}
	for _, actions := range levels {
		batches = slices.AppendSeq(batches, slices.Chunk(actions, batchSize()))
	}
	return batches
}

func toSteps(actions []plan.Action) []store.Step {
	steps := make([]store.Step, len(actions))
	for i, action := range actions {
		steps[i] = action.Step
	}
	return steps
}

func toActions(steps []store.Step) []plan.Action {
	actions := make([]plan.Action, len(steps))
	for i, step := range steps {
		actions[i].Step = step
	}
	return actions
}
