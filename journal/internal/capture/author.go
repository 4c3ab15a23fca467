package capture

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// candidate is a call, with what one scan knows about when it ran. All times are on the file system's clock.
type candidate struct {
	*Call
	outcome outcome
	// runStart and runEnd bound the time in which the call can have written. Either is 0 if it is unknown.
	runStart, runEnd int64
	// isOverdue means that runEnd is a deadline which had passed before the scan.
	isOverdue bool
	// isUnopened means that the call's opening event is missing, so its targets may be incomplete.
	isUnopened bool
}

// outcome is what happens to a call with a scan.
type outcome uint8

const (
	continues outcome = iota // the event does not affect it
	returns                  // it ran, and has ended or moved to the background
	abandoned                // it has ended without a closing event, and may not have run
	denied                   // it asked for permission, and never ran
)

// evidence is what a scan knows about one step.
type evidence struct {
	store.Step
	// paths are those that a call can name to be the step's author.
	paths []string
	// time is an upper bound on when the step happened, or 0 if it is unknown.
	time int64
	// isIgnored means that git ignores one of paths.
	isIgnored bool
	// findWorkTree returns the root of the innermost work tree that contains a path, or "".
	findWorkTree func(path string) string
}

// rank is the strength of the evidence that a call is a step's author.
type rank uint8

const (
	rankNone       rank = iota
	rankBackground      // a background command could have written the path, like anyone else
	rankPossible        // a running call could have written it, but is not expected to
	rankEnclosing       // an opaque call ran in a plain directory above the path's work tree
	rankTree            // an opaque call ran in the path's work tree, or a check did and git ignores the path
	rankNamedLate       // a call named the path, and its tool has returned
	rankNamed           // a running call names the path
)

// verdict is the attribution of a step. The zero value is an outside change.
type verdict struct {
	author    *candidate
	uncertain bool
	// rivals are the calls of other turns that could equally be the author.
	rivals []*candidate
	// isProvisional means that the verdict becomes certain if author returns, and no rival turns out to have been running.
	isProvisional bool
}

func (v verdict) equal(other verdict) bool {
	return v.author == other.author && v.uncertain == other.uncertain && v.isProvisional == other.isProvisional &&
		slices.Equal(v.rivals, other.rivals)
}

// decideAuthor attributes a step to the candidate with the highest rank. candidates must be in the order of compareLikelihood.
//
//	the highest rank                   the step is
//	rankNone                           outside
//	rankBackground or rankPossible     uncertain
//	held by calls of several turns     uncertain, until the rivals turn out to have been waiting for permission
//	held by a foreground call          certain, once that call returns
//	held by a call that has returned   certain
func decideAuthor(e *evidence, candidates []*candidate) (v verdict) {
	ranks := make([]rank, len(candidates))
	best := rankNone
	for i, c := range candidates {
		if ranks[i] = c.computeRank(e); ranks[i] > best {
			best, v.author = ranks[i], c
		}
	}
	if v.author == nil {
		return v
	}
	// A call that returns takes precedence within its turn: the other call may have failed or been denied without an event.
	for i, c := range candidates {
		if c.outcome == returns && v.author.outcome != returns && ranks[i] >= rankEnclosing && c.isInSameTurn(v.author.Call) {
			v.author = c
		}
	}
	for i, c := range candidates {
		// A foreground command wins over a background one, except in the files that servers and watchers write.
		isLikelyOutput := ranks[i] == rankBackground && best <= rankTree && (e.isIgnored || slices.Contains(c.Appended, e.Path) && isGrowth(e.Step))
		if (ranks[i] == best || isLikelyOutput) && !c.isInSameTurn(v.author.Call) {
			v.rivals = append(v.rivals, c)
		}
	}
	hasReturned := v.author.outcome == returns || best == rankNamedLate
	v.uncertain = best <= rankPossible || len(v.rivals) > 0 || !hasReturned
	v.isProvisional = v.uncertain && best > rankPossible && best != rankNamedLate
	return v
}

// compareLikelihood orders candidates of equal rank: one that returns, then one that needed no permission, then the newest.
func compareLikelihood(a, b *candidate) int {
	getOrder := func(c *candidate) int {
		switch {
		case c.outcome == returns:
			return 0
		case !c.AskedPermission:
			return 1
		default:
			return 2
		}
	}
	return cmp.Or(getOrder(a)-getOrder(b), cmp.Compare(b.StartTime, a.StartTime))
}

// computeRank returns the rank of c for a step, from the step's time and path.
func (c *candidate) computeRank(e *evidence) rank {
	isAfterEnd := c.runEnd != 0 && e.time > c.runEnd || c.isOverdue && e.time == 0
	switch {
	case c.outcome == denied, c.startedAfter(e.time), isAfterEnd && c.outcome != returns:
		return rankNone
	case isAfterEnd || c.isOverdue && c.isOpen():
		// The call's own write may lie beneath a later one, or the call may have expired without running.
		return min(c.computePathRank(e), rankPossible)
	default:
		return c.computePathRank(e)
	}
}

// startedAfter reports whether changeTime precedes runStart, as when the call was still waiting for permission.
func (c *candidate) startedAfter(changeTime int64) bool {
	// The opening scan would have found a change that is older than Clock, so such a timestamp is wrong.
	return changeTime != 0 && changeTime < c.runStart && changeTime >= c.Clock-int64(eventLatency)
}

// computePathRank returns the rank of c for a step from its path alone, assuming that c was running.
func (c *candidate) computePathRank(e *evidence) rank {
	isDirectoryStep := e.Repository || e.Before.Kind == fsops.Directory || e.After.Kind == fsops.Directory
	isNamed := !e.IsRef() && slices.ContainsFunc(e.paths, func(path string) bool {
		return c.names(path) || isDirectoryStep && c.namesDescendant(path)
	})
	if isNamed && (c.Background || !c.isOpen()) {
		return rankNamedLate
	}
	if isNamed {
		return rankNamed
	}
	treeRank := c.computeTreeRank(e)
	switch {
	case c.Class == types.ReadOnlyCall || c.FileTool || treeRank == rankNone:
		return rankNone
	case c.isUnopened && (c.runStart == 0 || c.Class != types.OpaqueCall):
		treeRank = rankPossible
	case c.Class == types.OpaqueCall, c.RunsGit && (e.IsRef() || e.IsMetadataChange()), c.Class == types.CheckCall && e.isIgnored: // treeRank applies
	case c.Class == types.CheckCall:
		treeRank = rankPossible
	default:
		return rankNone
	}
	if c.Background {
		return rankBackground
	}
	return treeRank
}

// computeTreeRank returns the rank of an opaque command with the roots of c. A work tree nested in another is a tree of its own.
func (c *candidate) computeTreeRank(e *evidence) (best rank) {
	for _, path := range e.Paths() {
		for _, root := range c.Roots {
			if root.Kind.IsNamedByCommand() || !fsops.Within(path, root.Path) {
				continue
			}
			if workTree := e.findWorkTree(path); workTree == "" || fsops.Within(root.Path, workTree) {
				return rankTree
			}
			if e.findWorkTree(root.Path) != root.Path {
				best = rankEnclosing
			}
		}
	}
	return best
}

// isGrowth reports whether step makes an existing or new file larger.
func isGrowth(step store.Step) bool { return step.After.Content.Size > step.Before.Content.Size }
