package worktree

import (
	"slices"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/git"
	"undofs/journal/internal/store"
)

// splitter divides one step whose path HEAD's moves changed:
//
//	the file was   the command                        parts
//	committed      git switch b                       followed
//	committed      git switch b; edit                 followed, own
//	committed      edit; git commit; git rebase b     own, followed
//	edited         git pull --autostash               followed, which keeps the edit
//	edited         git reset --hard b                 followed, then own, which removes the edit
//	resolved       git merge --abort                  own, which removes the resolution, then followed
//
// If the edit conflicts with HEAD's move, the step is not split and stays the agent's own.
type splitter struct {
	*headHistory
	step  store.Step
	parts []store.Step
	// contents has the bytes of the versions that neither scan has saved.
	contents map[fsops.Hash][]byte
	// isAmbiguous means that the file is closer to its version before a reset than after it.
	isAmbiguous bool
}

// splitStep returns the parts of step, or nil if it is all the agent's own.
func splitStep(history *headHistory, step store.Step) *splitter {
	s := &splitter{headHistory: history, step: step, contents: map[fsops.Hash][]byte{}}
	path, net := fsops.Relative(step.Path, s.repo.Root), s.getNetDelta(step.Path)
	merged, isMerged := s.merged[path]
	isFollowed := false
	switch {
	case isDirectory(step):
		isFollowed = !step.IsMove() && (net.From.Mode == git.Submodule || net.To.Mode == git.Submodule)
	case isMerged && s.isAborted && !step.IsMove():
		s.splitAbort(merged)
	case isMerged:
		isFollowed = true
	case step.IsMove(): // a checkout renames nothing, but a new file often reuses the inode of a deleted one
		source := s.getNetDelta(step.From)
		isFollowed = net.From.Blob == "" && source.To.Blob == "" && source.From.Blob == net.To.Blob && net.To.Blob != ""
	case len(s.transitions[path]) > 0:
		if s.applyTransitions(s.transitions[path]); len(s.parts) != 1 && s.listFiltered()[path] {
			s.parts, s.isAmbiguous = nil, false
			isFollowed = s.followsThroughFilter(path, net)
		}
	}
	if isFollowed {
		s.advance(step.After, true)
	}
	if !slices.ContainsFunc(s.parts, func(part store.Step) bool { return part.FollowedHead }) {
		return nil
	}
	return s
}

// listBlobs returns the contents that a part leads to and that neither scan has saved.
func (s *splitter) listBlobs() (blobs []store.Blob) {
	for _, part := range s.parts {
		if data, isUnsaved := s.contents[part.After.Content.Hash]; isUnsaved {
			blobs = append(blobs, store.Blob{Content: part.After.Content, Data: data})
		}
	}
	return blobs
}

// getState returns the state that the parts so far lead to.
func (s *splitter) getState() fsops.State {
	if len(s.parts) == 0 {
		return s.step.Before
	}
	return s.parts[len(s.parts)-1].After
}

// advance adds the part that leads to next, unless it would change nothing.
func (s *splitter) advance(next fsops.State, isFollowed bool) {
	part := s.step
	part.Before, part.After = s.getState(), next
	part.FollowedHead = isFollowed
	part.MovedIn = s.step.MovedIn && next.Equal(s.step.After)
	if part.IsMove() || !part.Before.Equal(next) {
		s.parts = append(s.parts, part)
	}
}

// applyTransitions adds the parts of the step, or none if the file cannot have followed.
func (s *splitter) applyTransitions(transitions []transition) {
	var previous fsops.State // before the last transition
	for _, t := range transitions {
		from, next, ok := s.loadDelta(t.Delta)
		if t.isAfterCommit {
			s.advance(from, false)
		}
		previous = s.getState()
		if ok && !previous.SameContent(from) {
			next, ok = s.merge(from, previous, next)
		}
		if !ok {
			s.parts = nil
			return
		}
		s.advance(next, true)
	}
	reached := s.getState()
	s.advance(s.step.After, false)
	if hasReset(transitions) {
		s.hasHardReset = s.hasHardReset || len(s.parts) == 1 && s.parts[0].FollowedHead
		s.isAmbiguous = !reached.SameContent(s.step.After) && s.countChangedLines(reached) >= s.countChangedLines(previous)
	}
}

func hasReset(transitions []transition) bool {
	return slices.ContainsFunc(transitions, func(t transition) bool { return t.hasReset })
}

// splitAbort splits a step of an aborted merge in two: the removal of the edits made since
// the merge stopped, which is the agent's own, and the removal of what the merge wrote.
func (s *splitter) splitAbort(delta git.Delta) {
	_, merged, ok := s.loadDelta(delta)
	if ok && merged.SameContent(s.step.Before) {
		s.advance(s.step.After, true)
	} else if ok && !merged.SameContent(s.step.After) {
		s.advance(merged, false)
		s.advance(s.step.After, true)
		s.parts[1].AbortedMerge = true
	}
}

// followsThroughFilter classifies a file whose bytes cannot be derived from its blob
// without running a filter. The index confirms its current content, and git has verified
// that it had no uncommitted edits, unless the move was a reset or was forced.
func (s *splitter) followsThroughFilter(path string, net git.Delta) bool {
	if net == (git.Delta{}) || s.mayBeForced || hasReset(s.transitions[path]) {
		return false
	} else if net.To.Blob == "" {
		return !s.step.After.Exists()
	}
	info, _, _ := fsops.Lstat(s.step.Path)
	return s.index().LookupUnmodifiedBlob(path, info) == net.To.Blob
}

// merge returns the state that file has after HEAD's version changes from from to to, unless they conflict.
func (s *splitter) merge(from, file, to fsops.State) (state fsops.State, ok bool) {
	base, baseOK := s.readText(from)
	ours, oursOK := s.readText(file)
	theirs, theirsOK := s.readText(to)
	merged := diff.Merge(base, ours, theirs)
	return s.addVersion(merged.Bytes(), to.Meta), baseOK && oursOK && theirsOK && len(merged.Conflicts()) == 0
}

// countChangedLines counts the lines by which state differs from the step's result. A version that is not text counts as empty.
func (s *splitter) countChangedLines(state fsops.State) int {
	first, _ := s.readText(state)
	second, _ := s.readText(s.step.After)
	added, removed := diff.Lines(first, second).Stat()
	return added + removed
}
