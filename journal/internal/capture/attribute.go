package capture

import (
	"slices"
	"time"

	"undofs/fsops"
	"undofs/internal/filegroup"
	"undofs/journal/internal/snapshot/detect"
	"undofs/journal/internal/store"
	"undofs/journal/internal/txn/plan"
	"undofs/journal/types"
)

// eventLatency is the longest expected delay between the end of a command and the start of its closing hook.
const eventLatency = time.Second

// group is the steps that have one verdict. It becomes one entry.
type group struct {
	verdict
	steps []store.Step
	// firstTime and lastTime are the bounds for a [claim].
	firstTime, lastTime int64
}

func (g *group) add(e *evidence) {
	if len(g.steps) == 0 {
		g.firstTime, g.lastTime = e.time, e.time
	}
	g.steps = append(g.steps, e.Step)
	if !e.IsRef() {
		g.firstTime, g.lastTime = min(g.firstTime, e.time), max(g.lastTime, e.time)
	}
	if g.firstTime == 0 {
		g.lastTime = 0
	}
}

// attribute divides the steps of a scan into entries: the outside change first, and those of the returning calls last.
// Steps on related paths keep their order, so a verdict gets a second group if its steps depend on those of a later one.
func attribute(steps []store.Step, found *detect.Result, candidates []*candidate) []*group {
	candidates = slices.SortedStableFunc(slices.Values(candidates), compareLikelihood)
	evidences := gatherEvidence(steps, found, candidates)
	var groups []*group
	verdicts := make([]verdict, len(evidences))
	for i, e := range evidences {
		verdicts[i] = decideAuthor(e, candidates)
		if !slices.ContainsFunc(groups, func(g *group) bool { return g.equal(verdicts[i]) }) {
			groups = append(groups, &group{verdict: verdicts[i]})
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return a.getCommitOrder() - b.getCommitOrder() })
	lastGroup := plan.NewRanks() // indexes from 1
	for i, e := range evidences {
		if !isRecorded(e.Step, verdicts[i]) {
			continue
		}
		related := lastGroup.Highest(e.Step)
		index := max(related-1, 0)
		// Steps with the same PrecedesID sort newest entry first, so dependent steps must stay in one entry.
		staysTogether := related > 0 && e.PrecedesID != 0
		for !staysTogether && index < len(groups) && !groups[index].equal(verdicts[i]) {
			index++
		}
		if index == len(groups) {
			groups = append(groups, &group{verdict: verdicts[i]})
		}
		groups[index].add(e)
		lastGroup.Set(e.Step, index+1)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.steps) == 0 })
}

func (v verdict) getCommitOrder() int {
	switch {
	case v.author == nil:
		return 0
	case v.author.outcome != returns:
		return 1
	case v.uncertain:
		return 2
	default:
		return 3
	}
}

// isRecorded reports whether step belongs in the history. One that cannot be reverted only tells what a call did,
// so it needs a likely author.
func isRecorded(step store.Step, v verdict) bool {
	isRevertible := !step.Unsaved && (!step.IsRef() || step.Git.IsRevertible())
	return isRevertible || v.author != nil && (!v.uncertain || v.isProvisional)
}

func gatherEvidence(steps []store.Step, found *detect.Result, candidates []*candidate) []*evidence {
	now, needsTimes := time.Now().UnixNano(), false
	clock := changeClock{found: found, since: now, now: now, directories: map[string]int64{}}
	for _, c := range candidates {
		if len(c.Roots) > 0 && !c.isUnopened {
			clock.since = min(clock.since, c.Clock)
		}
		// Each time costs a stat under the lock. They matter unless every call that can write returns, with no bounds on its run.
		needsTimes = needsTimes || len(c.Roots) > 0 && (c.outcome != returns || c.runStart > c.Clock || c.runEnd != 0)
	}
	evidences := make([]*evidence, len(steps))
	for i, step := range steps {
		evidences[i] = &evidence{Step: step, paths: step.Paths(), isIgnored: step.Ignored, findWorkTree: found.FindWorkTree}
		if step.Repository {
			evidences[i].paths = []string{step.RepositoryPath()}
		}
		if needsTimes {
			evidences[i].time = clock.getTime(step, evidences[i].paths[0])
		}
	}
	mergeFileGroups(evidences)
	return evidences
}

// mergeFileGroups gives the steps on one file group, such as a database and its WAL, equal evidence and so one verdict.
func mergeFileGroups(evidences []*evidence) {
	byPrimary := map[string][]*evidence{}
	for _, e := range evidences {
		primary := filegroup.Primary(e.Path)
		byPrimary[primary] = append(byPrimary[primary], e)
	}
	for primary, members := range byPrimary {
		if !slices.ContainsFunc(members, func(e *evidence) bool { return e.Path != primary }) {
			continue
		}
		var merged evidence
		for _, e := range members {
			merged.paths = append(merged.paths, e.paths...)
			merged.time = max(merged.time, e.time)
			merged.isIgnored = merged.isIgnored || e.isIgnored
		}
		for _, e := range members {
			e.paths, e.time, e.isIgnored = merged.paths, merged.time, merged.isIgnored
		}
	}
}

// listUnsavedSteps returns a no-op step for each change that a turn must show, but that cannot be reverted: to a path
// whose old or new state is not saved, and in repository metadata to a setting or to a path that a call names.
func listUnsavedSteps(found *detect.Result, candidates []*candidate) (steps []store.Step) {
	for _, unsaved := range found.Unsaved {
		if unsaved.Kind != types.NotSaved {
			steps = append(steps, store.Step{Path: unsaved.Path, Unsaved: true})
		}
	}
	named := slices.DeleteFunc(found.ChangedMetadata, func(path string) bool {
		return !slices.ContainsFunc(candidates, func(c *candidate) bool { return slices.Contains(c.Paths, path) })
	})
	for _, path := range slices.Concat(found.ChangedSettings, named) {
		steps = append(steps, store.Step{Path: path, Unsaved: true})
	}
	return steps
}

// changeClock dates steps by the status change times of their files.
type changeClock struct {
	found *detect.Result
	// since is the earliest Clock of a candidate, and now is the present time.
	since, now int64
	// directories has the times at which directories were moved into place with their contents.
	directories map[string]int64
}

// getTime returns [evidence.time] for step, whose file is at path. It must be called with the steps in their order.
func (c *changeClock) getTime(step store.Step, path string) (changed int64) {
	switch {
	case step.IsRef():
		return 0
	case step.PrecedesID != 0:
		return c.found.RecordedAt[step.PrecedesID]
	}
	// A removal updates the nearest directory that still exists.
	for existing := range fsops.Ancestors(path) {
		if info, _, _ := fsops.Lstat(existing); info.Kind != fsops.Absent {
			changed = info.Changed
			break
		}
	}
	if changed > c.now+int64(eventLatency) {
		return 0 // the file system has a clock of its own
	}
	for dir := range fsops.Ancestors(path) {
		changed = max(changed, c.directories[dir])
	}
	if step.After.Kind != fsops.Directory || step.Kind() == store.SetMeta {
		return changed
	}
	// A directory's change time advances with every entry in it, but a new one has existed since its creation time.
	if _, created, _ := fsops.Stat(path); created >= c.since && !step.IsMove() && c.directories[fsops.Parent(path)] == 0 {
		return created
	}
	c.directories[path] = changed
	return changed
}
