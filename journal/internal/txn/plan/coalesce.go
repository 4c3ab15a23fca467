package plan

import (
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// Ranks gives each path the highest rank set for it, for an ancestor or for a descendant.
type Ranks struct{ at, within map[string]int }

// NewRanks returns ranks in which every path has 0.
func NewRanks() Ranks { return Ranks{map[string]int{}, map[string]int{}} }

// Highest returns the rank of a step's paths.
func (r Ranks) Highest(step store.Step) (rank int) {
	for _, path := range step.Paths() {
		rank = max(rank, r.within[path])
		for dir := range fsops.Ancestors(path) {
			rank = max(rank, r.at[dir])
		}
	}
	return rank
}

// Set gives a step's paths a rank.
func (r Ranks) Set(step store.Step, rank int) {
	for _, path := range step.Paths() {
		r.at[path] = rank
		for dir := range fsops.Ancestors(path) {
			if r.within[dir] >= rank {
				break
			}
			r.within[dir] = rank
		}
	}
}

// coalesce merges the consecutive steps on one file, if no step on a related path is between them.
// stepOf returns an item's step.
func coalesce[T any](items []T, stepOf func(*T) *store.Step) []T {
	if len(items) < 2 {
		return items
	}
	var joined []T
	position := NewRanks() // counted from 1
	for _, item := range items {
		step := stepOf(&item)
		if last := position.Highest(*step); last > 0 && canJoin(*stepOf(&joined[last-1]), *step) {
			join(stepOf(&joined[last-1]), *step)
			continue
		}
		step.Reverts = slices.Clip(step.Reverts) // joining must not write into the caller's array
		joined = append(joined, item)
		position.Set(*step, len(joined))
	}
	return joined
}

func coalesceSteps(steps []store.Step) []store.Step {
	return coalesce(steps, func(step *store.Step) *store.Step { return step })
}

func coalesceActions(actions []Action) []Action {
	return coalesce(actions, func(action *Action) *store.Step { return &action.Step })
}

// canJoin reports whether first and second can be merged into one step.
func canJoin(first, second store.Step) bool {
	switch {
	case first.Path != second.Path || !isJoinable(first) || !isJoinable(second):
		return false
	case first.FollowedHead != second.FollowedHead || first.Cancelled != second.Cancelled:
		return false
	case first.InPlace && second.InPlace && first.Kind() != second.Kind():
		return false
	}
	return first.After.SameContent(second.Before)
}

func isJoinable(step store.Step) bool {
	isDirectory := step.Repository || step.Before.Kind == fsops.Directory || step.After.Kind == fsops.Directory
	return !isDirectory && !step.IsMove() && !step.IsRef() && step.Offset == 0 && step.PrecedesID == 0 && !step.Partial
}

func join(first *store.Step, second store.Step) {
	first.After = second.After
	first.InPlace = first.InPlace && second.InPlace
	first.Reverts = append(first.Reverts, second.Reverts...)
}
